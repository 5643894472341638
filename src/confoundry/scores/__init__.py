"""Scores of a family and of a district."""
