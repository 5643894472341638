"""From a graph and a table to the effect of one variable on another."""
