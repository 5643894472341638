"""The parts of scripts/speed.py. A section takes `quick` and yields rows."""
