"""Counting kernels and the scores built on them."""
