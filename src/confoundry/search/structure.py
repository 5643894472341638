"""What a search starts from, and what it returns."""

from dataclasses import dataclass

from confoundry.data.constraints import Constraints
from confoundry.graphs.causal import Hidden, Pair
from confoundry.kernels.arrays import Flags
from confoundry.kernels.columns import Columns
from confoundry.search.budget import Budget


@dataclass(frozen=True, eq=False)
class Problem:
    """A complete table in canonical form, with the knowledge in the same order."""

    columns: Columns
    constraints: Constraints
    budget: Budget
    seed: int


@dataclass(frozen=True, eq=False)
class Structure:
    """`arcs[a, b]` is a -> b. `close_calls` are the pairs that just missed being claimed."""

    arcs: Flags
    hidden: tuple[Hidden, ...] = ()
    close_calls: tuple[Pair, ...] = ()
