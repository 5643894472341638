# @package _global_
# What each part of the latent method adds, on the standard grid.
defaults: [standard, _self_]

methods: [latent, latent_no_weak_arcs, latent_no_many_children, dag_dirichlet, dag, dag_hill]
