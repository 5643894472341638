# @package _global_
# Nothing is hidden, so every claimed confounder is false.
networks: [child, alarm, insurance]
mechanisms: [redraw]  # plays no part, nor does states
latents: [0]
states: [2]
rows: [1000, 5000, 10000, 20000]
repeats: 10
methods: [latent, triangle, dag, fci, miic]
