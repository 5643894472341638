networks:
- child
- alarm
- insurance
mechanisms:
- redraw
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
- 1000
- 5000
- 10000
- 20000
repeats: 2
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
method: {}
metrics: {}
effects: 0
parts: {}
part: null
jobs: -1
timeout: 300
memory: 4096
out: outputs/default
reuse: []
retry: true
report: true
backend:
  name: local
