networks:
- child
- alarm
- insurance
mechanisms:
- redraw
- mixture
latents:
- 3
states:
- 4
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
repeats: 3
seed: 0
restricted: true
simulation: {}
skip_impossible: false
datasets: []
methods:
- latent
- triangle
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
metrics: {}
effects: 0
parts: {}
part: null
jobs: -1
timeout: 300
memory: 4096
out: outputs/four_states
reuse: []
retry: true
report: true
backend:
  name: local
