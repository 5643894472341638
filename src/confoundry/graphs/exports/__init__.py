"""A causal graph as a picture, and in the formats of other tools."""
