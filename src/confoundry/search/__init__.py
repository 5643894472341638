"""Searches for DAGs and hidden variables."""
