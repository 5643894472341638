networks:
- child
- alarm
- insurance
mechanisms:
- redraw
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
- 100000
repeats: 5
seed: 0
restricted: true
simulation: {}
skip_impossible: false
datasets: []
methods:
- triangle
- triangle_paper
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
jobs: -1
timeout: 300
memory: 4096
out: outputs/triangle_large
reuse: []
retry: true
report: true
backend:
  name: local
