"""The other DAGs with a model's independences, and the turns that lead to them."""

from confoundry.graphs.bitsets import members, rows_as_sets
from confoundry.graphs.causal import Pair
from confoundry.graphs.cpdag import compelled
from confoundry.search.hidden.models import Model, Models


class Equivalents:
    """`reversible[v]` holds the parents of v whose arcs some such DAG has the other way."""

    def __init__(self, models: Models, model: Model) -> None:
        self._ranks, incoming = model.ordering.ranks, models.arcs(model).T
        parents = rows_as_sets(incoming)
        n_observed = len(parents)
        for children in model.children.values():
            for child in children:
                parents[child] |= 1 << len(parents)
            parents.append(0)
        known = rows_as_sets(incoming & ~models.search.allowed)
        circles = compelled(parents, known + [0] * len(model.children)).circles
        self.reversible = [
            0 if v in model.families else parents[v] & circles[v] for v in range(n_observed)
        ]

    def turns_above(self, v: int) -> list[Pair]:
        """The arcs, as they become, that put v before all that it is reversibly joined to."""
        above, waiting = {v}, [v]
        while waiting:
            new = set(members(self.reversible[waiting.pop()])) - above
            above |= new
            waiting += new
        turns = [(child, parent) for child in above for parent in members(self.reversible[child])]
        return sorted(turns, key=lambda turn: (self._ranks[turn[0]], -self._ranks[turn[1]]))
