# The latent method without its search for weak arcs.
base: latent
weak_arcs: false
