# The latent method with confounders of two children only.
base: latent
many_children: false
