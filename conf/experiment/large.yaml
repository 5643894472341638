# @package _global_
# Larger networks. A baseline may not finish on them.
defaults: [standard, _self_]

networks: [hepar2, barley, andes]
states: [2]
rows: [10000]
repeats: 2
timeout: 60
