# @package _global_
# The triangle method on large samples.
networks: [child, alarm, insurance]
mechanisms: [redraw]
latents: [2]
states: [2]
rows: [100000]
repeats: 5
methods: [triangle, triangle_paper, latent]
