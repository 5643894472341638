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
- 2
- 3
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
repeats: 5
seed: 0
restricted: true
simulation: {}
skip_impossible: false
datasets: []
methods:
- latent
- latent_no_weak_arcs
- latent_no_many_children
- dag_dirichlet
- dag
- dag_hill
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
  latent_no_weak_arcs:
    base: latent
    weak_arcs: false
  latent_no_many_children:
    base: latent
    many_children: false
  dag_dirichlet:
    base: dag
    score: dirichlet
  dag_hill:
    base: dag
    search: hill
metrics: {}
effects: 0
parts: {}
part: null
jobs: -1
timeout: 300
memory: 4096
out: outputs/ablation
reuse: []
retry: true
report: true
backend:
  name: local
