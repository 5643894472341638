"""Causal networks with hidden confounders, learnt from discrete data."""

__version__ = "0.1.0"
