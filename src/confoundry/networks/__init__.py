"""DAGs with probability tables."""
