"""Drafts of a DAG with one hidden variable added, and the small changes between them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from confoundry.graphs.bitsets import reach, rows_as_sets
from confoundry.kernels.arrays import Flags
from confoundry.scores.hidden import Blanket

_MAX_PARENTS = 4
_MAX_NEWCOMERS = 12

Family = tuple[int, ...]


@dataclass(frozen=True)
class Draft:
    """A blanket, and the parents left to each variable that was lifted above the children.

    Within a dense patch the DAG's directions mean little, so a true parent of the hidden variable
    or of its children may start below them. All other variables keep their parents in the DAG.
    """

    blanket: Blanket
    lifted: dict[int, Family] = field(default_factory=dict)


class Drafter:
    """Drafts on one DAG. `observed` marks who may be a child or a parent of the hidden variable."""

    def __init__(self, arcs: Flags, joined: Flags, observed: Flags) -> None:
        self._arcs, self._joined, self._observed = arcs, joined, observed
        self._parents = [tuple(column.nonzero()[0].tolist()) for column in arcs.T]
        self._parent_sets, self._child_sets = rows_as_sets(arcs.T), rows_as_sets(arcs)

    def from_patch(self, patch: Family) -> Iterator[Draft]:
        """The patch as children: of a root, then of a variable with the parents that they share."""
        yield self._with_children(patch, ())
        shared = np.flatnonzero((self._arcs[:, patch].sum(axis=1) > 1) & self._observed).tolist()
        if parents := _without(tuple(shared), patch)[:_MAX_PARENTS]:
            yield from self._sound([self._with_children(patch, parents)])

    def region(self, draft: Draft) -> list[int]:
        """The children, then those joined to the most children."""
        children = list(draft.blanket.children)
        links = self._joined[children].sum(axis=0) * self._observed
        links[children] = 0
        newcomers = np.argsort(-links, kind="stable")[
            : min(np.count_nonzero(links), _MAX_NEWCOMERS)
        ]
        return children + newcomers.tolist()

    def changes(self, draft: Draft, v: int) -> Iterator[Draft]:
        """The drafts in which v has another role or, as a child, one parent more or fewer."""
        blanket, options = draft.blanket, []
        if v in blanket.children:
            lifted = [other for other in draft.lifted if self._joined[other, v]]
            for parent in dict.fromkeys([*self._parents[v], *lifted]):
                own = tuple(sorted({*blanket.children[v]} ^ {parent}))
                options.append(
                    Draft(Blanket(blanket.parents, blanket.children | {v: own}), draft.lifted)
                )
        else:
            parents, children, lifted_rest = self._apart(draft, v)
            own = _without(self._parents[v], (*children, *parents))
            options.append(Draft(Blanket(parents, children | {v: own}), lifted_rest))
        yield from self._sound(options)
        yield from self.removals(draft, v)

    def removals(self, draft: Draft, v: int) -> Iterator[Draft]:
        """The drafts in which v is no child: as in the DAG, above the children, or a parent."""
        parents, children, lifted = self._apart(draft, v)

        def with_arcs(into: Flags) -> Blanket:
            families = {
                c: tuple(sorted((*own, v))) if into[c] else own for c, own in children.items()
            }
            return Blanket(parents, families)

        options = [Draft(with_arcs(self._arcs[v]), lifted)]
        below = reach(self._child_sets, _as_set(children), within=~(1 << v))
        above = tuple(parent for parent in self._parents[v] if not below >> parent & 1)
        if above != self._parents[v]:
            lifted = lifted | {v: above}
            options.append(Draft(with_arcs(self._joined[v]), lifted))
        if len(parents) < _MAX_PARENTS:
            options.append(Draft(Blanket(tuple(sorted((*parents, v))), children), lifted))
        return self._sound([option for option in options if option != draft])

    def parent_sets(self, draft: Draft) -> list[int]:
        """The parents of every variable, the hidden one last."""
        sets = [*self._parent_sets, _as_set(draft.blanket.parents)]
        for v, own in draft.lifted.items():
            sets[v] = _as_set(own)
        for v, own in draft.blanket.children.items():
            sets[v] = _as_set(own) | 1 << len(self._parents)
        return sets

    def _with_children(self, patch: Family, parents: Family) -> Draft:
        return Draft(
            Blanket(parents, {v: _without(self._parents[v], patch + parents) for v in patch})
        )

    def _apart(self, draft: Draft, v: int) -> tuple[Family, dict[int, Family], dict[int, Family]]:
        """The draft's parents, children and lifted variables, with no trace of v."""
        children = {c: _without(own, (v,)) for c, own in draft.blanket.children.items() if c != v}
        lifted = {other: own for other, own in draft.lifted.items() if other != v}
        return _without(draft.blanket.parents, (v,)), children, lifted

    def _sound(self, drafts: list[Draft]) -> Iterator[Draft]:
        for draft in drafts:
            sets = self.parent_sets(draft)
            # Every new arc ends at the hidden variable or a child, so a cycle would hold one.
            if draft.blanket.is_identifiable and not any(
                reach(sets, sets[v]) >> v & 1 for v in (len(sets) - 1, *draft.blanket.children)
            ):
                yield draft


def _as_set(variables: Family | dict[int, Family]) -> int:
    return sum(1 << v for v in variables)


def _without(variables: Family, removed: Family) -> Family:
    return tuple(v for v in variables if v not in removed)
