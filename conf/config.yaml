defaults:
  - _self_
  - backend: local
  - experiment: null

# The grid: every combination of these lists, `repeats` times.
networks: null                       # names, random-N, files or folders; null is
                                     # [child, alarm, insurance], or none beside `datasets`
mechanisms: [redraw]                 # redraw, mixture, logistic, hide, remove
latents: [3]                         # hidden variables in each model; with remove, also a share
states: [2]                          # states of each added confounder
placements: [apart]                  # apart, path, arc
columns: [labels]                    # labels, linear, skewed, curved, mixed, tangled
errors: [0]                          # the share of the cells that are wrong
blanks: [0]                          # the share of the cells that are blank
copies: [1]                          # how often each row occurs
rows: [1000, 5000, 10000, 20000]
repeats: 2
seed: 0
restricted: true                     # false lifts the conditions on added confounders
simulation: {}                       # constants, such as mixture_weight; a list is a sweep
skip_impossible: false               # true leaves out networks that cannot take the latents

datasets: []                         # folders with data.csv and truth.json, used as they are

methods: [latent, triangle, fci, miic]
method: {}                           # settings; a list is a sweep: method.fci.alpha=[0.01,0.05]
metrics: {}                          # your own: metrics.NAME=FILE.py:FUNCTION
effects: 0                           # score estimated effects too, on this many questions of each kind

parts: {}                            # sub-grids by name, each with its own values of keys above
part: null                           # the parts to run; null is all

jobs: -1                             # runs at a time; -1 is one for each core
timeout: 300                         # seconds a run; null for no limit
memory: 4096                         # megabytes a run; null for no limit

out: null                            # null is outputs/EXPERIMENT, or outputs/default
reuse: []                            # other result folders to copy matching runs from
retry: true                          # false keeps stored failures as well
report: true                         # false stops after runs.csv
