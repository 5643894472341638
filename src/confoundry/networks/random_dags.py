"""Random discrete networks, with 1.5 arcs for each variable."""

from collections.abc import Callable
from string import ascii_lowercase

import numpy as np

from confoundry.models.cells import Array
from confoundry.models.network import Network

MIN_VARIABLES = 4  # fewer have no room for the arcs
MAX_VARIABLES = 2_000


def flat(shape: list[int], rng: np.random.Generator) -> Array:
    """Every distribution is as likely as any other for each row."""
    return rng.dirichlet(np.ones(shape[-1]), shape[:-1])


def sharp(shape: list[int], rng: np.random.Generator) -> Array:
    """Most rows put most of their weight on one state."""
    return rng.dirichlet(np.full(shape[-1], 0.3), shape[:-1])


def additive(shape: list[int], rng: np.random.Generator) -> Array:
    """Each parent shifts the log-odds, whatever the states of the others."""
    logits = rng.normal(0, 0.5, shape[-1])
    for states in reversed(shape[:-1]):
        shifts = rng.normal(0, 1.5, (states, *[1] * (logits.ndim - 1), shape[-1]))
        logits = logits + shifts - shifts.mean(axis=0)
    odds = np.exp(logits)
    return odds / odds.sum(axis=-1, keepdims=True)


TABLES: tuple[Callable[[list[int], np.random.Generator], Array], ...] = (flat, sharp, additive)


def random_network(size: int, rng: np.random.Generator) -> Network:
    """Arcs between pairs drawn uniformly, along a random order that the names do not give away.

    Examples
    --------
    >>> len(random_network(40, np.random.default_rng(0)).arcs)
    60
    """
    order = rng.permutation(size)
    earlier, later = np.triu_indices(size, 1)
    chosen = rng.choice(len(earlier), 3 * size // 2, replace=False)
    tails, heads = order[earlier[chosen]], order[later[chosen]]
    parents = tuple(tuple(sorted(tails[heads == node].tolist())) for node in range(size))
    states = rng.integers(2, 5, size).tolist()
    tables = tuple(
        TABLES[rng.integers(len(TABLES))]([states[v] for v in (*nodes, node)], rng)
        for node, nodes in enumerate(parents)
    )
    names = tuple(f"X{number}" for number in range(1, size + 1))
    return Network(names, tuple(tuple(ascii_lowercase[:n]) for n in states), parents, tables)
