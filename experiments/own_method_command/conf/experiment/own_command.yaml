# @package _global_
networks: [child]
rows: [1000, 5000]
methods: [chow_liu, miic]
method:
  chow_liu:
    command: "{python} chow_liu.py {data} {graph} --threshold {threshold}"
    threshold: [0.01, 0.1]  # a list is a sweep
