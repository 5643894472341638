# The DAG search under the Dirichlet score.
base: dag
score: dirichlet
