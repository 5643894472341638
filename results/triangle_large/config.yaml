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
rows:
- 100000
repeats: 5
seed: 0
restricted: true
simulation: {}
methods:
- triangle
- triangle_paper
- latent
method:
  triangle_paper:
    base: triangle
    both_sides: false
    restore_arcs: false
jobs: -1
timeout: 300
memory: 4096
out: outputs/triangle_large
reuse: []
retry: true
report: true
backend:
  name: local
