"""A DAG with hidden variables and its distributions: fitting, sampling and posteriors."""
