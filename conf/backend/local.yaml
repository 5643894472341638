# This machine, with `jobs` runs at a time.
name: local
