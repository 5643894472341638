"""The search for hidden variables: try each candidate, and keep those with enough evidence."""

import math
from collections.abc import Iterable, Mapping
from itertools import count

from confoundry.graphs.bitsets import as_set, members
from confoundry.graphs.causal import Pair
from confoundry.models.families.tables import FULL
from confoundry.models.structure import Family
from confoundry.search.hidden.cliques import (
    cliques,
    common_causes,
    dependent_neighbours,
)
from confoundry.search.hidden.equivalents import Equivalents
from confoundry.search.hidden.evidence import best_without, gain_beyond_form
from confoundry.search.hidden.models import CLOSE, TIE, Model, Models
from confoundry.search.hidden.moves import Climb
from confoundry.search.hidden.neighbourhood import Memory, Neighbourhood, Parents
from confoundry.search.hidden.pairs import candidate_pairs

# A triangle is climbed from only if it starts at most this many nats behind.
_REACH = 30.0
_MAX_PASSES = 4


class HiddenSearch:
    """`model` is the best so far. `evidence` holds the latest for each of its hidden nodes, and
    `refused` that for the children of each one that was turned down."""

    def __init__(
        self, models: Models, model: Model, min_evidence: float, many_children: bool
    ) -> None:
        self.model, self.models, self._budget = model, models, models.search.budget
        self.evidence: dict[int, float] = {}
        self.refused: dict[Parents, float] = {}
        self._min_evidence, self._many_children = min_evidence, many_children
        self._nodes, self._tried = count(-1, -1), set[object]()
        self._items = 0
        self._memory = Memory()
        self._around = Neighbourhood(models, model, self._memory)

    def run(self) -> Model:
        # A hidden variable leaves triangles, whose arcs may point any way.
        parents, joined = self.around.parents, self.around.joined
        arcs = [
            (a, b) for b, own in enumerate(parents) for a in members(own) if joined[a] & joined[b]
        ]
        self.models.search.score_turns(
            self.model.ordering, [a for a in arcs if not self._is_settled(a)]
        )
        for done in range(_MAX_PASSES):
            before = self.model
            self._budget.report("looking for hidden variables", done / _MAX_PASSES)
            self._try_pairs(self.around.near_pairs())
            self._try_equivalents()
            self._try_cliques()
            for node, children in self.model.children.items():
                is_open = node in self.model.families and not self._is_settled(children)
                if is_open and self._is_new("hidden", children):
                    self._judge(self._climb(self.model, node).run(), node)
            if self.model.fits:
                n_kicks = len(self.around.parents)
                self.model = (
                    self.models.changed(self.model, [], self.model.score + TIE, n_kicks=n_kicks)
                    or self.model
                )
            if self.model is before or self._budget.spent():
                break
        return self.model

    @property
    def around(self) -> Neighbourhood:
        if self._around.model is not self.model:
            self._around = Neighbourhood(self.models, self.model, self._memory)
        return self._around

    def try_traits(self) -> None:
        """Before all else. Each has at most the evidence that all have together."""
        if not (self._many_children and self.models.scorer.sample.quantities):
            return
        from confoundry.search.hidden.traits import with_traits  # compiled only for numbers

        dag, model = self.model, with_traits(self.models, self.around, self._nodes)
        if model is None or model.score - dag.score < self._min_evidence:
            return
        self.model = model
        for node in model.children:
            if node in self.model.families:
                self.evidence[node] = self.model.score - dag.score
                self._judge(self.model, node)
        if self._budget.spent() or self.model.score - dag.score < self._min_evidence:
            self.model = dag
        self._items = as_set({v for children in self.model.children.values() for v in children})

    def _is_settled(self, variables: Iterable[int]) -> bool:
        """Whether any is an item of a trait. Each move there would refit them all."""
        return bool(as_set(variables) & self._items)

    def _try_equivalents(self) -> None:
        """A hidden variable shows by its children's parents, whose arcs this DAG may happen to have
        the wrong way. So each corner of a triangle is also put first, in an equivalent DAG."""
        model, around = self.model, self.around
        equivalents = Equivalents(self.models, model)
        for v, joined in enumerate(around.joined):
            pairs = [
                (min(a, b), max(a, b))
                for a in members(equivalents.reversible[v])
                for b in members(around.joined[a] & joined)
            ]
            if pairs and self._is_new("first", (v,)):
                turns = equivalents.turns_above(v)
                banned = [(child, parent) for parent, child in turns]
                if other := self.models.changed(model, [], turns=turns, banned=banned):
                    self.model = other
                    self._try_pairs(dict.fromkeys(pairs))
                    if self.models.scorer.sample.quantities:  # among labels it finds no more
                        self._try_cliques(corner=v)
                    if self.model.score > model.score + TIE and self.model.fits != other.fits:
                        return
                    self.model, self._around = model, around

    def _try_pairs(self, pairs: Iterable[Pair]) -> None:
        around, required = self.around, self.models.search.required
        pairs = [
            (a, b)
            for a, b in pairs
            if not (required[a, b] or required[b, a] or around.spouses[a] >> b & 1)
            and not self._is_settled((a, b))
            and self._is_new("pair", (a, b))
        ]
        for one in candidate_pairs(around, pairs):
            if _edges(around, one.pair) != _edges(self.around, one.pair):
                continue  # the next pass finds its parents anew
            node, children = next(self._nodes), dict(zip(one.pair, one.parents, strict=True))
            if start := self.models.changed(
                self.model, self._with_hidden(node, (), children), goal=self.model.score
            ):
                climb = self._climb(start, node)
                climb.forms()
                best = climb.states(self.model.score)
                if (
                    best.score > self.model.score - CLOSE
                    and gain_beyond_form(self.models, best, node) > -CLOSE
                ):
                    self._judge(climb.run(), node)

    def _try_cliques(self, corner: int | None = None) -> None:
        """All of them, or the triangles at one corner."""
        if not self._many_children:
            return
        around = self.around
        near = dependent_neighbours(around)
        for clique in cliques(around.joined, near):
            explained = any(
                len({*clique} - {*children, *self.model.families[node].parents})
                <= (len(children) > 2)
                for node, children in self.model.children.items()
                if not self.model.is_pair(node)
            )
            if (
                (corner is None or (len(clique) == 3 and corner in clique))
                and not (explained or self._is_settled(clique))
                and _edges(around, clique) == _edges(self.around, clique)
                and self._is_new("clique", clique)
            ):
                self._try_clique(clique, near)

    def _try_clique(self, clique: Parents, near: list[int]) -> None:
        node, goal, starts = next(self._nodes), self.model.score, []
        is_triangle = len(clique) == 3
        least = goal - _REACH if is_triangle else -math.inf
        inside = [
            other for other, children in self.model.children.items() if {*children} <= {*clique}
        ]
        for parents, children in common_causes(self.around, near, clique):
            changes = self._with_hidden(node, parents, children, inside)
            if start := self.models.changed(self.model, changes, goal=goal):
                starts.append(self._climb(start, node).states(least))
        starts = [start for start in starts if start.score > least]
        # A hidden variable that explains little loses little, but leads nowhere.
        starts.sort(key=lambda start: -start.score - start.fit_of(node).gain / 10)
        climbed = [
            self._climb(start, node).run(goal) for start in starts[: 1 if is_triangle else 2]
        ]
        best = max(climbed, key=lambda model: model.score, default=None)
        if best and best.score > goal - _REACH / 3:
            self._judge(self._climb(best, node).run(), node)

    def _judge(self, model: Model, node: int) -> None:
        """Go on from the model or from its best rival without the node, as the evidence says."""
        model, is_new = self.models.refitted(model, node), node not in self.model.families
        children, beyond = model.children[node], gain_beyond_form(self.models, model, node)
        rivals = [self.model] * is_new
        if not is_new or min(beyond, model.score - self.model.score) > -CLOSE:
            rivals += filter(None, [best_without(self.models, model, node)])
        if self._budget.spent():  # a rival search that was stopped would flatter the node
            return
        rival = max(rivals, key=lambda one: one.score - TIE * (one is not self.model), default=None)
        evidence = min(model.score - rival.score if rival else math.inf, beyond)
        if not is_new and not model.is_pair(node):
            # The dense graph that it replaced is seldom found again.
            evidence = min(evidence, self.evidence[node] + model.score - self.model.score)
        if evidence >= self._min_evidence or rival is None:
            self.model, self.evidence[node] = model, float(evidence)
            self._is_new("hidden", children)
        else:
            self.model, self.refused[children] = rival, float(evidence)

    def _with_hidden(
        self,
        node: int,
        parents: Parents,
        children: Mapping[int, Parents],
        replaced: Iterable[int] = (),
    ) -> list[Family]:
        """The families that add a hidden node, itself first. Children keep other hidden parents."""
        freed = {v: family.less(*replaced) for v, family in self.model.families.items() if v >= 0}
        for child, own in children.items():
            hidden = [p for p in freed[child].parents if p < 0] if child in freed else []
            freed[child] = Family(child, own).plus(node, *hidden)
        return [Family(node, parents, FULL, 2), *freed.values()]

    def _climb(self, model: Model, node: int) -> Climb:
        return Climb(self.models, self.around, model, node, self.model.score)

    def _is_new(self, kind: str, variables: Parents) -> bool:
        """Whether they have not been tried with the edges that they now have. Now they have."""
        key = kind, _edges(self.around, variables)
        is_new = key not in self._tried
        self._tried.add(key)
        return is_new


def _edges(around: Neighbourhood, variables: Iterable[int]) -> tuple[object, ...]:
    return tuple((v, around.causes[v], around.joined[v]) for v in variables)
