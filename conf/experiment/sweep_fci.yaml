# @package _global_
# FCI's test and level, on the default grid.
methods: [fci]
method:
  fci:
    test: [gsq, chisq]
    alpha: [0.001, 0.01, 0.05, 0.1]
