"""A graph whose circles are being turned into arrowheads and tails."""

from collections.abc import Sequence

import numpy as np

from confoundry.graphs.bitsets import members, rows_as_sets
from confoundry.graphs.marks import ARROW, CIRCLE, NO_EDGE, TAIL, Marks


class PartialGraph:
    """Each list holds, for a node v, a set of its neighbours u.

    `circles`: u *-o v. `into`: u *-> v. `heads`: v *-> u. `parents`: u -> v. `children`: v -> u.
    Only a circle is ever changed, and a tail always faces an arrowhead (no selection bias).
    """

    def __init__(self, adjacent: Sequence[int]) -> None:
        self.adjacent = list(adjacent)
        self.circles = list(adjacent)
        self.into = [0] * len(adjacent)
        self.heads = [0] * len(adjacent)
        self.parents = [0] * len(adjacent)
        self.children = [0] * len(adjacent)
        self.n_oriented = 0

    @classmethod
    def from_marks(cls, marks: Marks) -> PartialGraph:
        """Read a matrix of marks. A tail that faces no arrowhead becomes a circle."""
        graph = cls(rows_as_sets(marks != NO_EDGE))
        for a, b in np.argwhere(marks == ARROW).tolist():
            if marks[b, a] == TAIL:
                graph.set_arc(a, b)
            else:
                graph.set_arrowhead(a, b)
        return graph

    def set_arrowhead(self, a: int, b: int) -> None:
        """Turn a *-o b into a *-> b."""
        if self.circles[b] >> a & 1:
            self.circles[b] ^= 1 << a
            self.into[b] |= 1 << a
            self.heads[a] |= 1 << b
            self.n_oriented += 1

    def set_arc(self, a: int, b: int) -> None:
        """Turn a o-o b or a o-> b into a -> b."""
        if self.circles[a] >> b & 1:
            self.set_arrowhead(a, b)
            self.circles[a] ^= 1 << b
            self.children[a] |= 1 << b
            self.parents[b] |= 1 << a
            self.n_oriented += 1

    def to_marks(self) -> Marks:
        marks = np.zeros((len(self.adjacent),) * 2, np.int8)
        for mark, sets in ((CIRCLE, self.circles), (ARROW, self.into), (TAIL, self.children)):
            for node, others in enumerate(sets):
                for other in members(others):
                    marks[other, node] = mark
        return marks
