# @package _global_
# The standard grid without the conditions on confounders, which favour our methods.
defaults: [standard, _self_]

restricted: false
states: [2]
rows: [5000, 20000]
