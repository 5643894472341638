"""Whether the data bear out the independences that a graph implies.

In an order of causes before effects, each variable is independent of the earlier ones given its
blanket among them. What is left of two such variables, once each is predicted from its blanket, is
therefore uncorrelated, and one matrix product screens every pair. Suspects get a test of their own.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from confoundry.data.table import Table
from confoundry.effects.diagram import Diagram, one_dag
from confoundry.effects.residuals import Residuals, dependence, some_rows
from confoundry.effects.terms import normal_scores
from confoundry.graphs.bitsets import members
from confoundry.graphs.causal import CausalGraph
from confoundry.kernels.arrays import Flags

LEVEL = 0.05  # the chance of any objection to a true graph
# The test takes a sample, which is smaller for a wide table, and for numbers, which cost more.
MIN_ROWS, MAX_NUMERIC_ROWS, MAX_ROWS = 2_000, 5_000, 10_000
MAX_CELLS = 2_000_000
MAX_SUSPECTS = 20
_SCREEN_SLACK = 10  # the screen's test is the cruder, so it passes on near misses too


@dataclass(frozen=True)
class Contradiction:
    """The graph makes the two of `pair` independent given `given`, and in the data they are not.

    `correlation` is the strongest that is left between them, from 0 to 1.
    """

    pair: tuple[str, str]
    given: tuple[str, ...]
    p_value: float
    correlation: float

    def __str__(self) -> str:
        given = f" at equal {', '.join(self.given)}" if self.given else ""
        return (
            f"{self.pair[0]} and {self.pair[1]} should be unrelated{given}, but are related "
            f"(correlation {self.correlation:.2f})."
        )


@dataclass(frozen=True)
class FitCheck:
    """`contradictions` are the plainest first. `more` says that some suspects were not tested."""

    n_tests: int
    rows: int
    contradictions: tuple[Contradiction, ...]
    more: bool

    def __str__(self) -> str:
        if not self.n_tests:
            return "The graph implies no independence that can be tested."
        count = f"{'at least ' * self.more}{len(self.contradictions)}"
        return (
            f"The data contradict {count if self.contradictions else 'none'} of the "
            f"{self.n_tests:,} independences that were tested, on {self.rows:,} rows."
        )


def fit_check(graph: CausalGraph, table: Table) -> FitCheck:
    """Test one implied independence for each pair of variables that has one in the order."""
    table = _sampled(table)
    diagram = Diagram.of(one_dag(graph), table.n_variables)
    tested = np.zeros((table.n_variables,) * 2, bool)
    blankets, earlier, order = {}, 0, np.array(diagram.order)
    for place, node in enumerate(diagram.order):
        blankets[node] = tuple(members(diagram.blanket(node, earlier)))
        tested[node, order[:place]] = True
        tested[node, list(blankets[node])] = False
        earlier |= 1 << node
    n_tests = int(tested.sum())
    level = LEVEL / max(n_tests, 1)
    residuals = Residuals(table)
    suspects = _suspects(residuals, blankets, tested, _SCREEN_SLACK * level) if n_tests else []
    found = []
    for later, other in suspects[:MAX_SUSPECTS]:
        p_value, correlation = dependence(residuals, other, later, blankets[later])
        if p_value < level:
            first, second, *given = (graph.variables[v] for v in (other, later, *blankets[later]))
            found.append(Contradiction((first, second), tuple(given), p_value, correlation))
    more = bool(found) and len(suspects) > MAX_SUSPECTS
    return FitCheck(n_tests, table.n_rows, tuple(found), more)


def _sampled(table: Table) -> Table:
    """Few enough rows, with ranks in place of numbers, so that no outlier or skew decides."""
    most = MAX_NUMERIC_ROWS if table.numbers else MAX_ROWS
    most = int(np.clip(MAX_CELLS // table.n_variables, MIN_ROWS, most))
    table = table.take(some_rows(table.n_rows, most))
    return replace(table, numbers={v: normal_scores(x) for v, x in table.numbers.items()})


def _suspects(
    residuals: Residuals, blankets: dict[int, tuple[int, ...]], tested: Flags, level: float
) -> list[tuple[int, int]]:
    """The tested pairs whose residuals correlate, the plainest first."""
    columns, counts = [], []
    for node, blanket in sorted(blankets.items()):
        rows = residuals.usable(node, blanket)
        columns.append(residuals.of(node, blanket, rows, False).T.astype(np.float32))
        counts.append(len(columns[-1]))
    varying = np.flatnonzero(counts)
    if not len(varying):
        return []
    widths = np.array(counts)[varying]
    starts, stacked = np.cumsum(widths) - widths, np.vstack(columns)
    squares = np.square(stacked @ stacked.T)
    statistic = stacked.shape[1] * np.add.reduceat(np.add.reduceat(squares, starts), starts, axis=1)
    freedom = np.outer(widths, widths)
    excess = (statistic - freedom) / np.sqrt(2 * freedom)
    places = np.argwhere(tested[np.ix_(varying, varying)] & (excess > 1))
    places = places[chdtrc(freedom[*places.T], statistic[*places.T]) < level]
    places = places[np.argsort(-excess[*places.T], kind="stable")]
    return [(later, other) for later, other in varying[places].tolist()]
