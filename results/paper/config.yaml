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
rows:
- 1000
- 5000
- 10000
- 20000
repeats: 3
seed: 0
restricted: true
simulation: {}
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
jobs: -1
timeout: 300
memory: 4096
out: outputs/paper
reuse: []
retry: true
report: true
backend:
  name: local
