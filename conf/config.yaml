defaults:
  - _self_
  - backend: local
  - experiment: null

# The grid: every combination of these lists, `repeats` times.
networks: [child, alarm, insurance]  # bundled names, or paths of BIF files
mechanisms: [redraw]                 # redraw, mixture, logistic, hide
latents: [3]                         # hidden variables in each model
states: [2]                          # states of each added confounder
rows: [1000, 5000, 10000, 20000]
repeats: 2
seed: 0
restricted: true                     # false lifts the conditions on added confounders
simulation: {}                       # the mechanisms' constants, such as mixture_weight

methods: [latent, triangle, fci, miic]
method: {}                           # settings; a list is a sweep: method.fci.alpha=[0.01,0.05]

jobs: -1                             # runs at a time; -1 is one for each core
timeout: 300                         # seconds a run; null for no limit
memory: 4096                         # megabytes a run; null for no limit

out: null                            # null is outputs/EXPERIMENT, or outputs/default
reuse: []                            # other result folders to copy matching runs from
retry: true                          # false keeps stored failures as well
report: true                         # false stops after runs.csv
