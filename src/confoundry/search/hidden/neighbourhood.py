"""A model's graph, in the form in which candidates and moves are drawn from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from confoundry.graphs.bitsets import as_set, members, rows_as_sets, transpose
from confoundry.graphs.causal import Pair
from confoundry.graphs.dag import ancestor_sets
from confoundry.kernels.arrays import Floats
from confoundry.scores.requests import requests_of
from confoundry.search.hidden.models import Model, Models

type Parents = tuple[int, ...]
# On a wide table chance alone hints at many pairs, so each variable keeps its strongest few.
_MOST_HINTS = 2


@dataclass(frozen=True)
class Memory:
    """What the neighbourhoods of one search share: each family's hints, and single dependences."""

    hints: dict[tuple[int, int], int] = field(default_factory=dict)
    told: dict[tuple[int, Parents, int], float] = field(default_factory=dict)


class Neighbourhood:
    """Each list holds a set of variables for each variable.

    `spouses` share a hidden parent with it, and `joined` that or an arc. `near` adds those that
    still tell of it given its parents.
    """

    def __init__(self, models: Models, model: Model, memory: Memory) -> None:
        self._memory = memory
        self.model, self.search, arcs = model, models.search, models.arcs(model)
        self.parents, self.children = rows_as_sets(arcs.T), rows_as_sets(arcs)
        self.spouses, self.scores = [0] * len(arcs), model.ordering.scores.tolist()
        self.causes = list(self.parents)
        for node, children in model.children.items():
            for child in children:
                self.spouses[child] |= as_set(children) ^ 1 << child
                self.causes[child] |= as_set(model.families[node].observed_parents)
                self.scores[child] = models.scorer.family(
                    child, model.families[child].observed_parents
                )
        self.descendants = transpose(ancestor_sets(self.causes))
        self.joined = [a | b for a, b in zip(_both_ways(self.causes), self.spouses, strict=True)]
        hinted = _both_ways(self._hints(memory.hints))
        self.near = [a | b for a, b in zip(self.joined, hinted, strict=True)]
        self.best_parents = cache(self.search.best_parents)

    def near_pairs(self) -> list[Pair]:
        return [(a, b) for a, near in enumerate(self.near) for b in members(near >> a << a)]

    def dependence(self, families: Iterable[tuple[int, Sequence[int], Sequence[int]]]) -> Floats:
        """For each child, parents and others: what each of the others tells of the child."""
        return self.search.answer(requests_of(families), self.search.scorer.dependence)[:, 1:]

    def told(self, pairs: list[tuple[int, Parents, int]]) -> list[float]:
        """The same for one other variable each. The answers are remembered."""
        new = [key for key in dict.fromkeys(pairs) if key not in self._memory.told]
        gains = self.dependence((child, given, (other,)) for child, given, other in new)
        self._memory.told.update(zip(new, gains[:, :1].ravel().tolist(), strict=True))
        return [self._memory.told[key] for key in pairs]

    def _hints(self, known: dict[tuple[int, int], int]) -> list[int]:
        everyone, families = (1 << len(self.parents)) - 1, list(enumerate(self.parents))
        asked = [
            (
                v,
                list(members(parents)),
                list(members(everyone & ~self.descendants[v] & ~self.joined[v])),
            )
            for v, parents in families
            if (v, parents) not in known and not self.spouses[v]
        ]
        for (v, _, others), gains in zip(asked, self.dependence(asked), strict=True):
            strongest = np.argsort(-gains[: len(others)])[:_MOST_HINTS].tolist()
            known[v, self.parents[v]] = as_set(
                others[j] for j in strongest if gains[j] > self.search.scorer.arc_cost
            )
        return [0 if self.spouses[v] else known[v, parents] for v, parents in families]


def _both_ways(sets: list[int]) -> list[int]:
    return [a | b for a, b in zip(sets, transpose(sets), strict=True)]
