"""A causal graph with hidden variables: what a method returns, and what a simulation knows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from confoundry.graphs.marks import Marks

type Pair = tuple[int, int]


@dataclass(frozen=True)
class Hidden:
    """A hidden variable. `states` and `evidence` are None where unknown.

    A `continuous` one has no states, and may have a standardised loading for each child.
    `by_knowledge` says that only the user's knowledge ruled out an arc in its place.
    """

    children: tuple[int, ...]
    parents: tuple[int, ...] = ()
    states: int | None = None
    evidence: float | None = None
    continuous: bool = False
    loadings: tuple[float | None, ...] | None = None
    by_knowledge: bool = False


@dataclass(frozen=True)
class Margins:
    """The nats by which an arc beats its absence, and its direction the best model that turns it.

    Each is None where knowledge leaves no choice.
    """

    arc: float | None
    direction: float | None


@dataclass(frozen=True, eq=False)
class CausalGraph:
    """Node v is `variables[v]`; node `len(variables) + k` is `hidden[k]`.

    `arcs` joins observed variables and, with `hidden`, is one DAG of the class; it is None for a
    method that gives no DAG. `undecided` lists pairs that the data cannot settle between an arc
    and a confounder. `margins` holds those of the arcs, if the method gives any.
    """

    variables: tuple[str, ...]
    arcs: tuple[Pair, ...] | None
    hidden: tuple[Hidden, ...]
    pag: Marks
    undecided: tuple[Pair, ...] = ()
    margins: Mapping[Pair, Margins] = field(default_factory=dict)
