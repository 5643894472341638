# @package _global_
# The standard grid with confounders that shift their children's log-odds.
defaults: [standard, _self_]

mechanisms: [logistic]
states: [2]
rows: [5000, 20000]
repeats: 3
