# @package _global_
# Nothing is added: two of each network's own variables are left out.
defaults: [standard, _self_]

mechanisms: [hide]
latents: [2]
states: [2]  # plays no part
rows: [5000, 20000]
repeats: 10
