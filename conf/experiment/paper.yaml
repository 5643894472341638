# @package _global_
# The comparison of Gonzales and Valizadeh, on our own generator.
networks: [child, alarm, insurance]
mechanisms: [redraw]
latents: [1, 2, 3]
states: [2, 3, 4]
rows: [1000, 5000, 10000, 20000]
repeats: 3
methods: [triangle, triangle_paper, fci, miic, latent]
