networks:
- hepar2
mechanisms:
- hide
latents:
- 2
states:
- 2
placements:
- apart
columns:
- labels
errors:
- 0
blanks:
- 0
copies:
- 1
rows:
- 5000
- 20000
repeats: 10
seed: 0
restricted: true
simulation: {}
skip_impossible: false
datasets: []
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
    correction: nml
metrics: {}
effects: 0
parts: {}
part: null
jobs: -1
timeout: 60
memory: 4096
out: outputs/hide_hepar2
reuse: []
retry: true
report: true
backend:
  name: local
