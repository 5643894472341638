# @package _global_
# The standard grid with confounders of four states.
defaults: [standard, _self_]

states: [4]
rows: [5000, 20000]
repeats: 3
