"""The formats of network files, each read by the library that reads it right."""
