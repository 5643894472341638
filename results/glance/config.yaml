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
- 2000
repeats: 1
seed: 0
restricted: true
simulation: {}
skip_impossible: false
datasets: []
methods:
- latent
- fci
- miic
- pc
- ges
method: {}
metrics: {}
effects: 0
parts:
  labels: {}
  numbers:
    columns:
    - linear
  mixed:
    columns:
    - mixed
  errors:
    errors:
    - 0.05
  blanks:
    blanks:
    - 0.2
    simulation:
      blank_kind: blocks
  copies:
    copies:
    - 2
part: null
jobs: -1
timeout: 15
memory: 4096
out: outputs/glance
reuse: []
retry: true
report: true
backend:
  name: local
