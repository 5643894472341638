networks:
- child
- alarm
- insurance
mechanisms:
- redraw
latents:
- 1
- 2
- 3
states:
- 2
- 3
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
- 1000
- 5000
- 10000
- 20000
repeats: 3
seed: 0
restricted: true
simulation: {}
skip_impossible: false
datasets: []
methods:
- triangle
- triangle_paper
- fci
- miic
- latent
method:
  triangle_paper:
    base: triangle
    both_sides: false
    restore_arcs: false
metrics: {}
effects: 0
parts: {}
part: null
jobs: 1
timeout: 300
memory: 4096
out: null
reuse: []
retry: true
report: false
backend:
  name: local
