networks:
- hepar2
- barley
- andes
mechanisms:
- redraw
- mixture
latents:
- 3
states:
- 2
rows:
- 10000
repeats: 2
seed: 0
restricted: true
simulation: {}
methods:
- latent
- triangle
- dag
- fci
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
out: outputs/large
reuse: []
retry: true
report: true
backend:
  name: local
