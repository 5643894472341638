"""How often the parts of a graph come back when the rows are resampled."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from confoundry.graphs.causal import CausalGraph, Hidden, Pair
from confoundry.graphs.exports.edges import adjacent_pairs


@dataclass(frozen=True)
class Stability:
    """Shares of the `finished` resamples. Pairs have their smaller index first.

    `edges` covers the graph's edges, and any other pair that at least half of the resamples join.
    `marks` counts only an edge with the graph's own two marks. `hidden` follows the graph's order.
    """

    requested: int
    finished: int
    edges: Mapping[Pair, float]
    marks: Mapping[Pair, float]
    hidden: tuple[float, ...]

    @property
    def rare(self) -> frozenset[Pair]:
        """The graph's edges that most resamples lack."""
        return frozenset(pair for pair, frequency in self.edges.items() if frequency < 0.5)


def measure_stability(
    graph: CausalGraph, resampled: Iterable[CausalGraph], requested: int
) -> Stability | None:
    """Compare `graph` with the graphs of the resamples. None if there are none."""
    finished = 0
    joined: Counter[Pair] = Counter()
    marked: Counter[Pair] = Counter()
    found: Counter[int] = Counter()
    for other in resampled:
        finished += 1
        same = other.pag == graph.pag
        pairs = adjacent_pairs(other)
        joined.update(pairs)
        marked.update((a, b) for a, b in pairs if same[a, b] and same[b, a])
        found.update(
            index for index, hidden in enumerate(graph.hidden) if comes_back(hidden, other)
        )
    if not finished:
        return None
    frequent = {pair for pair, count in joined.items() if 2 * count >= finished}
    listed = sorted(frequent.union(adjacent_pairs(graph)))
    return Stability(
        requested,
        finished,
        {pair: joined[pair] / finished for pair in listed},
        {pair: marked[pair] / finished for pair in listed},
        tuple(found[index] / finished for index in range(len(graph.hidden))),
    )


def comes_back(hidden: Hidden, other: CausalGraph) -> bool:
    return any(_matches(hidden, candidate) for candidate in other.hidden)


def _matches(hidden: Hidden, candidate: Hidden) -> bool:
    """A pair needs both children under one cause; a larger family, half of the union."""
    children, others = set(hidden.children), set(candidate.children)
    if len(children) == 2:
        return children <= others
    return 2 * len(children & others) >= len(children | others)
