# @package _global_
# The latent method's penalty, on the default grid.
methods: [latent]
method:
  latent:
    penalty: [0.5, 0.75, 1, 1.5, 2]
