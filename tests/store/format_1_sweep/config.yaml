networks: asia
mechanisms: hide
latents: 1
states:
- 2
- 3
rows: 500
repeats: 1
seed: 0
restricted: true
simulation: {}
methods:
- fci
- miic
method:
  fci:
    alpha:
    - 0.01
    - 0.05
jobs: 1
timeout: 300
memory: 4096
out: format_1_sweep
reuse: []
retry: true
report: false
backend:
  name: local
