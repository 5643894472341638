"""Small random graphs, and exact answers about them."""

from itertools import combinations, product

import numpy as np

from confoundry.data.bins import bin_of
from confoundry.data.table import Table
from confoundry.graphs.bitsets import members
from confoundry.graphs.causal import Hidden


def random_graph(rng, n_observed, n_hidden, density=0.45):
    """Arcs that run from low to high numbers, and hidden causes of pairs."""
    pairs = list(combinations(range(n_observed), 2))
    hidden = [Hidden(pairs[i]) for i in rng.choice(len(pairs), n_hidden, replace=False)]
    return [pair for pair in pairs if rng.random() < density], hidden


def linear_world(rng, parents):
    """The covariance under random weights, and `effects[outcome, cause]`."""
    weights = np.zeros((len(parents),) * 2)
    for child, nodes in enumerate(parents):
        for parent in members(nodes):
            weights[child, parent] = rng.uniform(0.5, 1) * rng.choice([-1, 1])
    effects = np.linalg.inv(np.eye(len(parents)) - weights)
    return effects @ effects.T, effects


def regression(covariance, cause, outcome, given):
    """The cause's coefficient, and the asymptotic variance of its estimate."""
    used = [cause, *given]
    precision = np.linalg.inv(covariance[np.ix_(used, used)])
    slopes = precision @ covariance[used, outcome]
    noise = covariance[outcome, outcome] - slopes @ covariance[used, outcome]
    return slopes[0], noise * precision[0, 0]


def binary_world(rng, parents, n_observed, cause, outcome):
    """A table that weights each cell by its exact chance, and the true effect."""
    cells = np.array(list(product((0, 1), repeat=len(parents)))).T
    factors = []
    for node, nodes in enumerate(parents):
        chance = rng.uniform(0.1, 0.9, (2,) * nodes.bit_count())[tuple(cells[list(members(nodes))])]
        factors.append(np.where(cells[node], chance, 1 - chance))
    joint = np.prod(factors, axis=0)
    truth = np.sum(joint / factors[cause] * (2 * cells[cause] - 1) * cells[outcome])
    return table_of(*cells[:n_observed], weights=joint), truth


def table_of(*columns, **design):
    """Floats are numbers, and anything else labels, with -1 for a blank."""
    numbers = {v: column for v, column in enumerate(columns) if column.dtype == float}
    codes = np.array([bin_of(c, (0.0,)) if c.dtype == float else c for c in columns], np.int16)
    labels = tuple(tuple(map(str, range(max(2, row.max() + 1)))) for row in codes)
    return Table(tuple(f"v{v}" for v in range(len(columns))), labels, codes, numbers, **design)
