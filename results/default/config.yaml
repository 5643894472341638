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
rows:
- 1000
- 5000
- 10000
- 20000
repeats: 2
seed: 0
restricted: true
simulation: {}
methods:
- latent
- triangle
- fci
- miic
method: {}
jobs: -1
timeout: 300
memory: 4096
out: outputs/default
reuse: []
retry: true
report: true
backend:
  name: local
