"""Bayesian networks: reading them, fitting their tables, and handing them to pyAgrum."""
