"""Reading and encoding a table, and what the user knows about it."""
