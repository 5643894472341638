# @package _global_
# The DAG search and its penalty, on the default grid.
methods: [dag]
method:
  dag:
    search: [order, hill]
    penalty: [0.5, 1, 2]
