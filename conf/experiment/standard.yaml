# @package _global_
# The main comparison, with each baseline at several settings.
networks: [child, alarm, insurance]
mechanisms: [redraw, mixture]
latents: [3]
states: [2, 3]
rows: [1000, 5000, 10000, 20000]
repeats: 5
methods: [latent, triangle, dag, fci, miic]
method:
  fci:
    alpha: [0.01, 0.05, 0.1]
  miic:
    correction: [nml, mdl]
