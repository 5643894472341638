# @package _global_
# Each method on clean and on rough data: a small cut of `rough`, which `make bench` has time for.
rows: [2000]
repeats: 1
methods: [latent, fci, miic, pc, ges]
timeout: 15

parts:
  labels: {}
  numbers:
    columns: [linear]
  mixed:
    columns: [mixed]
  errors:
    errors: [0.05]
  blanks:
    blanks: [0.2]
    simulation:
      blank_kind: blocks
  copies:
    copies: [2]
