"""From a frame to a table of variables."""
