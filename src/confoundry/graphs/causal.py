"""A causal graph with hidden variables: what a method returns, and what a simulation knows."""

from dataclasses import dataclass

from confoundry.graphs.marks import Marks

Pair = tuple[int, int]


@dataclass(frozen=True)
class Hidden:
    """A hidden variable. `states` and `evidence` are None where unknown."""

    children: tuple[int, ...]
    parents: tuple[int, ...] = ()
    states: int | None = None
    evidence: float | None = None


@dataclass(frozen=True, eq=False)
class CausalGraph:
    """Node v is `variables[v]`; node `len(variables) + k` is `hidden[k]`.

    `arcs` joins observed variables and, with `hidden`, is one DAG of the class; it is None for a
    method that gives no DAG. `undecided` lists pairs that the data cannot settle between an arc
    and a confounder.
    """

    variables: tuple[str, ...]
    arcs: tuple[Pair, ...] | None
    hidden: tuple[Hidden, ...]
    pag: Marks
    undecided: tuple[Pair, ...] = ()
