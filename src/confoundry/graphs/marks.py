"""Graphs whose edges carry a mark at each end.

A graph is a square matrix: `marks[a, b]` is the mark at **b** on the edge between a and b.
So a -> b is `marks[a, b] == ARROW` and `marks[b, a] == TAIL`.
"""

import numpy as np
from numpy.typing import NDArray

type Marks = NDArray[np.int8]

NO_EDGE, CIRCLE, ARROW, TAIL = 0, 1, 2, 3
MARK_NAMES = {CIRCLE: "circle", ARROW: "arrow", TAIL: "tail"}
