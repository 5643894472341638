"""Knowledge about arcs, resolved to the columns of one table."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Constraints:
    """`forbidden[a, b]` and `required[a, b]` speak of the arc a -> b.

    `tiers[v]` is the time tier of v, or -1. A variable is no cause, direct or indirect, of one in
    an earlier tier; `forbidden` already holds the direct arcs that this rules out.
    """

    forbidden: NDArray[np.bool_]
    required: NDArray[np.bool_]
    tiers: NDArray[np.int64]

    @classmethod
    def none(cls, n_variables: int) -> Constraints:
        shape = (n_variables, n_variables)
        return cls(np.zeros(shape, bool), np.zeros(shape, bool), np.full(n_variables, -1))
