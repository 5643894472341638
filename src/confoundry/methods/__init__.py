"""Our methods and the baselines, behind one protocol."""
