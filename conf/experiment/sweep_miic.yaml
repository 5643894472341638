# @package _global_
# MIIC's correction, on the default grid.
methods: [miic]
method:
  miic:
    correction: [nml, mdl]
