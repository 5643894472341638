networks:
- hepar2
mechanisms:
- hide
latents:
- 2
states:
- 2
rows:
- 5000
- 20000
repeats: 10
seed: 0
restricted: true
simulation: {}
methods:
- latent
- miic
method:
  fci:
    alpha:
    - 0.01
    - 0.05
    - 0.1
  miic:
    correction:
    - nml
    - mdl
jobs: -1
timeout: 60
memory: 4096
out: outputs/hide_hepar2
reuse: []
retry: true
report: true
backend:
  name: local
