"""The sign and the shape of each arc, from the rows."""
