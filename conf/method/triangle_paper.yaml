# The triangle method exactly as its authors state it, without our two additions.
base: triangle
both_sides: false
restore_arcs: false
