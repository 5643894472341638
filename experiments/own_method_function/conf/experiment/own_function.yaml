# @package _global_
networks: [child]
rows: [1000, 5000]
methods: [hill_climbing, miic]
method:
  hill_climbing:
    function: hill_climbing.py:learn
    score: [BIC, BDeu]  # a list is a sweep
