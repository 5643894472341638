"""`learn`, its result and the bootstrap."""
