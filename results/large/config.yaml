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
- 10000
repeats: 2
seed: 0
restricted: true
simulation: {}
skip_impossible: false
datasets: []
methods:
- latent
- triangle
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
timeout: 300
memory: 4096
out: outputs/large
reuse: []
retry: true
report: true
backend:
  name: local
