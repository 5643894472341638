"""Models with hidden variables, and samples from them."""
