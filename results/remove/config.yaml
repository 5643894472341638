networks:
- child
- alarm
- insurance
mechanisms:
- redraw
latents:
- 0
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
- 10000
repeats: 10
seed: 0
restricted: true
simulation: {}
skip_impossible: false
datasets: []
methods:
- latent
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
parts:
  labels: {}
  numbers:
    columns:
    - linear
    - skewed
    - curved
  mixed:
    columns:
    - mixed
  errors:
    errors:
    - 0.05
    simulation:
      error_kind:
      - even
      - uneven
  blanks:
    blanks:
    - 0.2
    simulation:
      blank_kind: blocks
  copies:
    copies:
    - 2
  path:
    placements:
    - path
    latents:
    - 3
    rows:
    - 10000
  remove:
    networks:
    - alarm
    - insurance
    mechanisms:
    - remove
    latents:
    - 0.2
    rows:
    - 10000
  random:
    networks:
    - random-40
part: remove
jobs: -1
timeout: 60
memory: 4096
out: outputs/remove
reuse: []
retry: true
report: true
backend:
  name: local
