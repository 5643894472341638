"""Marked graphs, their equivalence classes and their exports."""
