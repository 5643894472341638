# @package _global_
# Each part leaves the standard grid's clean, independent labels in one way.
defaults: [standard, _self_]

mechanisms: [redraw]
latents: [0, 3]
states: [2]
rows: [2000, 10000]
repeats: 3
methods: [latent, fci, miic, pc, ges]
timeout: 60

parts:
  labels: {}
  numbers:
    columns: [linear, skewed, curved]
  mixed:
    columns: [mixed]
  errors:
    errors: [0.05]
    simulation:
      error_kind: [even, uneven]
  blanks:
    blanks: [0.2]
    simulation:
      blank_kind: blocks
  copies:
    copies: [2]
  path:
    placements: [path]
    latents: [3]
    rows: [10000]
  remove:
    networks: [alarm, insurance]
    mechanisms: [remove]
    latents: [0.2]
    rows: [10000]
  random:
    networks: [random-40]
