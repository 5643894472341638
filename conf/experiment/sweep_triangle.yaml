# @package _global_
# The triangle method's penalty, on the default grid.
methods: [triangle]
method:
  triangle:
    penalty: [0.25, 0.5, 1, 2]
