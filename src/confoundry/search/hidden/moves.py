"""The moves on one hidden variable, and a climb by them."""

import math
from collections.abc import Iterable, Iterator

from confoundry.graphs.bitsets import as_set, members, union
from confoundry.kernels.vectors import LANES
from confoundry.models.families.tables import FORMS, SHIFT
from confoundry.models.structure import Family
from confoundry.search.hidden.models import CLOSE, TIE, Model, Models
from confoundry.search.hidden.neighbourhood import Neighbourhood

MAX_STATES = LANES
_MAX_SWEEPS = 4

type Move = list[Family]  # the families that change


class Climb:
    """`model` is the best so far. `around` is the graph from before the hidden `node` came,
    and `goal` the score that it must pass to be of use."""

    def __init__(
        self, models: Models, around: Neighbourhood, model: Model, node: int, goal: float
    ) -> None:
        self._goal = goal
        self._models, self._around, self.model, self._node = models, around, model, node

    def run(self, goal: float = -math.inf) -> Model:
        """Sweep through all moves until they stop gaining, or gain too slowly to reach `goal`.

        Short of the goal no arc is put between children: the easiest way up from a poor start is
        to give the arcs back, and to end with the DAG again.
        """
        for _ in range(_MAX_SWEEPS):
            start, is_ahead = self.model, self.model.score > goal
            if not self.model.is_pair(self._node):
                self._try_roles(is_ahead)
            for child in self._children:
                self._try_arcs(child, is_ahead)
            self.forms()
            self.states()
            gain = self.model.score - start.score
            if gain < CLOSE or self.model.score + gain / 2 < goal:
                break
        return self.model

    def states(self, goal: float = -math.inf) -> Model:
        """Add states while that gains fast enough to reach `goal`, or else take them away."""
        start = self.model
        for step in (1, -1) if self._has_states else ():
            while 2 <= self._own.states + step <= MAX_STATES:
                before = self.model.score
                if not self._try([[self._own._replace(states=self._own.states + step)]]):
                    break
                if 2 * self.model.score - before < goal:
                    break
            if self.model is not start:
                break
        return self.model

    def forms(self) -> Model:
        """Give one form to all children and, if they are many, another to each alone."""
        groups = [self._children] + [(child,) for child in self._children] * (
            len(self._children) > 2
        )
        for group in groups if self._has_states else ():
            families = [self._family(child) for child in group]
            changes = ([family._replace(form=form) for family in families] for form in FORMS)
            self._try(changed for changed in changes if changed != families)
        return self.model

    @property
    def _own(self) -> Family:
        return self.model.families[self._node]

    @property
    def _children(self) -> tuple[int, ...]:
        return self.model.children[self._node]

    @property
    def _has_states(self) -> bool:
        return not self._models.scorer.is_continuous(self.model.fit_of(self._node).district)

    def _family(self, v: int) -> Family:
        return self._models.family(self.model, v)

    def _try(self, moves: Iterable[Move]) -> bool:
        """Make the best of the moves, if it gains."""
        start = best = self.model
        for changes in moves:
            best = self._models.changed(start, changes, best.score + TIE, goal=self._goal) or best
        self.model = best
        return best is not start

    def _try_roles(self, thorough: bool) -> None:
        inside, near = as_set(self._children), self._around.near
        own = inside | as_set(self._own.observed_parents)
        for v in members(union(near, inside) | own):
            # Until the hidden variable pays, it tries only those that are near two of its children.
            if not (thorough or own >> v & 1 or (near[v] & inside).bit_count() > 1):
                continue
            if self._try(self._roles(v)):
                self.states()
        if not self._has_states:
            self._try(self._links())
        elif thorough:
            for v in (*self._own.parents, *self._children):
                self._try_with_fewer_states(v)

    def _try_with_fewer_states(self, v: int) -> None:
        """With states to spare, the hidden variable can carry another cause of its children as
        well. Taking that out gains only if the states go with it."""
        start = best = self.model
        if self._own.states > 3 and v in (*self._own.parents, *self._children):
            for changes in list(self._roles(v))[-2:]:
                halved = [
                    f._replace(states=f.states // 2) if f.node == self._node else f for f in changes
                ]
                if other := self._models.changed(start, halved, goal=self._goal):
                    self.model = other
                    best = max(best, self.states(best.score), key=lambda model: model.score)
        self.model = best

    def _try_arcs(self, child: int, between_children: bool) -> None:
        """Add or drop an arc into a child."""
        around, is_pair = self._around, self.model.is_pair(self._node)
        # A pair was chosen with its arcs turned as they pay, unless it needed no witness.
        is_turned = is_pair and self._family(child).observed_parents
        near = around.near[child] & ~(around.children[child] if is_turned else 0)
        for v in members(near | as_set(self._family(child).observed_parents)):
            family, other = self._family(child), self._family(v)
            if v in self._children and (is_pair or not between_children):
                continue
            if v not in family.parents:
                self._try([[family.plus(v), other.less(child)]])
            elif not self._models.search.required[v, child]:
                self._try([[family.less(v)]])

    def _roles(self, v: int) -> Iterator[Move]:
        """Make v a child of the hidden variable, a parent of it, or only a parent of children."""
        node, own, family = self._node, self._own, self._family(v)
        siblings = [self._family(child) for child in self._children if child != v]
        if len(siblings) < 2:
            return
        freed, alone = [sibling.less(v) for sibling in siblings], family.less(*self._children, node)
        if v not in self._children:
            for child in dict.fromkeys([alone.less(*own.observed_parents), alone]):
                yield [*freed, own.less(v), child.plus(node)]
                if child.parents and self._has_states:
                    yield [*freed, own.less(v), child.plus(node)._replace(form=SHIFT)]
        if v in self._children or v in own.parents:
            yield [own.less(v), family.less(node)]
        if v not in own.parents:
            yield [*freed, own.plus(v), alone]
        if v in self._children or v in own.parents:
            yield [
                own.less(v),
                alone,
                *(s.plus(v) for s in siblings if self._around.near[v] >> s.node & 1),
            ]

    def _links(self) -> Iterator[Move]:
        """Add or drop an arc from another factor, in place of those between their children."""
        for other, theirs in self.model.children.items():
            if other in self._own.parents:
                yield [self._own.less(other)]
            elif other != self._node and union(self._around.near, as_set(theirs)) & as_set(
                self._children
            ):
                freed = [self._family(v).less(*theirs) for v in self._children]
                freed += [
                    self._family(v).less(*self._children) for v in theirs if v not in self._children
                ]
                for changes in ([], freed):
                    yield [*changes, self._own.plus(other)]
