"""What a search starts from, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from confoundry.data.constraints import Constraints
from confoundry.graphs.causal import Hidden, Margins, Pair
from confoundry.kernels.arrays import Flags
from confoundry.models.sample import Sample
from confoundry.scores.mixtures import MixtureFit
from confoundry.search.budget import Budget


@dataclass(frozen=True, eq=False)
class Problem:
    """A complete sample in canonical form, with the knowledge in the same order."""

    sample: Sample
    constraints: Constraints
    budget: Budget
    seed: int


@dataclass(frozen=True, eq=False)
class Structure:
    """`arcs[a, b]` is a -> b. `close_calls` are the pairs that just missed being claimed.

    `fits` are those that won, in which hidden variable k is the node `nodes[k]`.
    `dispersion` is the factor by which a poor fit raised the penalty, and `outliers` the share of
    the numbers that were drawn again.
    """

    arcs: Flags
    hidden: tuple[Hidden, ...] = ()
    close_calls: tuple[Pair, ...] = ()
    margins: Mapping[Pair, Margins] = field(default_factory=dict)
    fits: tuple[MixtureFit, ...] = ()
    nodes: tuple[int, ...] = ()
    uses_interventions: bool = False
    dispersion: float = 1.0
    outliers: float = 0.0
