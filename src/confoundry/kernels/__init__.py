"""Compiling and its cache, and the compiled counting that the scores rest on."""
