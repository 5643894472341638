networks: asia
mechanisms: hide
latents: 1
states:
- 2
rows: 500
repeats: 1
seed: 0
restricted: true
simulation: {}
methods: miic
method: {}
jobs: 1
timeout: 300
memory: 4096
out: format_1
reuse: []
retry: true
report: false
backend:
  name: local
