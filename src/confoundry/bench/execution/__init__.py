"""Making runs: in limited processes, on this machine or a cluster."""
