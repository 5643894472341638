"""A DAG with hidden variables, and its score.

The search sets the families of the hidden variables and of their children. All other variables
take their best parents under an order that those families allow.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from confoundry.graphs.causal import Pair
from confoundry.kernels.arrays import Flags
from confoundry.models.structure import District, Families, Family, children_of, districts_of
from confoundry.scores.scorer import DistrictFit
from confoundry.search.order.search import Ordering, OrderSearch

# Nats within which two models tie, and within which one is a close call.
TIE, CLOSE = 0.5, 3.0
# Any dense part of a graph can be read as a hub in many ways, and in more with states. So a hub
# costs this many more arcs, once if it is continuous and twice if not.
_HUB_ARCS = 2
# Confounders are rarer than arcs. Among numbers nothing else says so, as both have one parameter.
_NUMERIC_PAIR_ARCS = 1.5


@dataclass(frozen=True, eq=False)
class Model:
    """`fits` holds the fit of each district, and `score` is that of the whole, in nats."""

    families: Families
    fits: Mapping[District, DistrictFit]
    ordering: Ordering
    score: float

    @cached_property
    def children(self) -> dict[int, tuple[int, ...]]:
        """The observed children of each hidden node."""
        return children_of(self.families)

    @cached_property
    def outline(self) -> set[tuple[int, tuple[int, ...]]]:
        """Each family's node and parents."""
        return {family[:2] for family in self.families.values()}

    def fit_of(self, node: int) -> DistrictFit:
        return next(fit for district, fit in self.fits.items() if self.families[node] in district)

    def is_pair(self, node: int) -> bool:
        return len(self.children[node]) == 2 and not self.families[node].parents


class Models:
    """Makes models from one another."""

    def __init__(self, search: OrderSearch) -> None:
        self.search, self.scorer = search, search.scorer
        self._links: dict[District, float] = {}

    def arcs(self, model: Model) -> Flags:
        """Those between observed variables."""
        arcs = self.search.arcs(model.ordering)
        for node, family in model.families.items():
            if node >= 0:
                arcs[family.observed_parents, node] = True
        return arcs

    def family(self, model: Model, v: int) -> Family:
        return model.families.get(v) or Family(v, self.search.parents(v, model.ordering.masks[v]))

    def changed(
        self,
        model: Model,
        changes: Sequence[Family],
        needed: float = -math.inf,
        turns: Sequence[Pair] = (),
        banned: Sequence[Pair] = (),
        n_kicks: int = 0,
        goal: float = -math.inf,
    ) -> Model | None:
        """The model with these families, unless that is not allowed or scores under `needed`.

        A family without a hidden node is left to the order search. That may not use the `banned`
        arcs, and starts by bringing the first of each of `turns` before the second. A model far
        short of `goal` is fitted only roughly.
        """
        families = model.families
        if changes:
            families = _pruned({**families, **{family.node: family for family in changes}})
        ordering = self._reordered(model, families, turns, banned, n_kicks)
        if ordering is None or self.search.budget.spent():
            return None
        children = [node for node in families if node >= 0]
        score = ordering.total
        for child in children:
            score += self.scorer.family(child, families[child].observed_parents)
            score -= ordering.scores.item(child)
        districts = districts_of(families) if changes else list(model.fits)
        score -= self.scorer.arc_cost * sum(map(self._n_links, districts))
        fits = {district: model.fits[district] for district in districts if district in model.fits}
        score += sum(fit.gain for fit in fits.values())
        new = [district for district in districts if district not in fits]
        for district in new:
            guides = {f.node: model.fit_of(f.node) for f in district if f.node in model.children}
            rest = score if district is new[-1] else math.inf
            fit = self.scorer.district(district, needed - rest, ordering.ranks, guides, goal - rest)
            if fit is None:
                return None
            fits[district], score = fit, score + fit.gain
        return Model(families, fits, ordering, score) if score > needed else None

    def refitted(self, model: Model, node: int) -> Model:
        """The model with a fit of the node's district that owes nothing to earlier fits."""
        old = model.fit_of(node)
        if len(old.district) == 3 and model.is_pair(node):  # EM seldom strays on a lone pair
            return model
        fit = self.scorer.district(old.district, -math.inf, model.ordering.ranks, {}) or old
        return replace(
            model, fits={**model.fits, old.district: fit}, score=model.score + fit.gain - old.gain
        )

    def _n_links(self, district: District) -> float:
        """The arcs to pay for at the hidden nodes. A confounded pair costs about one.

        A factor pays for the choice of its set of children, and nothing for a correlation.
        """
        if district not in self._links:
            families, n = {f.node: f for f in district}, len(self.search.variables)
            self._links[district], is_continuous = 0.0, self.scorer.is_continuous(district)
            for node, children in children_of(families).items():
                own = families[node]
                if len(children) == 2 and not own.parents:
                    links = _NUMERIC_PAIR_ARCS if is_continuous else 1.0
                elif is_continuous:
                    choice = math.log(math.comb(n, min(len(children), n // 2)), n)
                    links = _HUB_ARCS + choice + 2 * len(own.observed_parents)
                else:
                    links = 2 * _HUB_ARCS + len(children) + 2 * len(own.parents)
                self._links[district] += links
        return self._links[district]

    def _reordered(
        self,
        model: Model,
        families: Families,
        turns: Sequence[Pair],
        banned: Sequence[Pair],
        n_kicks: int,
    ) -> Ordering | None:
        outline = (
            model.outline if families is model.families else {f[:2] for f in families.values()}
        )
        changed = outline ^ model.outline
        if not (changed or turns or banned or n_kicks):
            return model.ordering
        search, children = self.search, [node for node in families if node >= 0]
        arcs = _fixed_arcs(tuple(outline))
        if arcs is None or not all(map(search.allowed.item, arcs)):
            return None
        focus = {v for node, parents in changed for v in (node, *parents) if v >= 0}.union(
            *turns, *banned
        )
        # An arc between two hidden nodes names no observed one, yet may order some.
        rank = model.ordering.ranks.item
        focus.update([b for a, b in arcs if rank(a) > rank(b)])
        if not focus and not n_kicks:
            return model.ordering
        listed = sorted(focus) if focus else None
        ordering = search.rearranged(model.ordering, listed, children, arcs, turns, banned, n_kicks)
        rank = ordering.ranks.item
        return ordering if all(rank(a) < rank(b) for a, b in arcs) else None


def _pruned(families: Families) -> Families:
    """Without the hidden nodes that have no observed child, and the families that need none."""
    used = {parent for node, family in families.items() if node >= 0 for parent in family.parents}
    gone = [node for node in families if node < 0 and node not in used]
    return {
        node: family.less(*gone) if gone else family
        for node, family in families.items()
        if (node in used if node < 0 else family.parents and family.parents[0] < 0)
    }


@lru_cache(maxsize=256)
def _fixed_arcs(outline: tuple[tuple[int, tuple[int, ...]], ...]) -> list[Pair] | None:
    """Into each observed node: from its parents, and from those that reach it through hidden
    variables. None if the hidden variables form a cycle."""
    parents_of, causes = dict(outline), dict[int, set[int]]()
    waiting = sorted(parents_of)
    while waiting:
        for node in waiting:
            parents = parents_of[node]
            if all(parent >= 0 or parent in causes for parent in parents):
                causes[node] = {v for p in parents for v in (causes[p] if p < 0 else (p,))}
        if causes.keys().isdisjoint(waiting):
            return None
        waiting = [node for node in waiting if node not in causes]
    return [(cause, node) for node in sorted(causes) if node >= 0 for cause in causes[node]]
