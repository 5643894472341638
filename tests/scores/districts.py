"""Random districts of labels, rows drawn from them, and plain twins of their likelihood and EM."""

import itertools
from graphlib import TopologicalSorter

import numpy as np

from confoundry.kernels.columns import make_columns
from confoundry.models.families.tables import FORMS, FULL
from confoundry.models.structure import Family, districts_of
from tests.scores.naive import family_counts, log_likelihood


def hidden(node, *parents, states=2):
    return Family(node, parents, FULL, states)


def random_families(rng, n):
    """Up to three hidden nodes, which may share children and have parents. 0 is never a child."""
    families = {}
    for node in range(-1, -1 - rng.integers(1, 4), -1):
        children = rng.choice(range(1, n), rng.integers(2, 5), replace=False).tolist()
        causes = [v for v in (*range(node + 1, 0), 0) if rng.random() < 0.25]
        families[node] = hidden(node, *causes, states=int(rng.integers(2, 4)))
        for child in children:
            own = tuple(v for v in range(child) if rng.random() < 0.25)
            form = int(rng.choice(FORMS)) if own else FULL
            families[child] = families.get(child, Family(child, own, form)).plus(node)
    return families


def random_district(seed, n=6, n_rows=1500):
    """A district and its columns. With an odd seed they come from another model."""
    rng = np.random.default_rng(seed)
    families = random_families(rng, n)
    source = random_families(rng, n) if seed % 2 else families
    columns = draw_columns(rng, source.values(), rng.integers(2, 4, n), n_rows)
    return max(districts_of(families), key=len), columns


def draw_columns(rng, families, n_states, n_rows):
    """Each parent favours one state of its child. A variable without a family is uniform."""
    parents = dict.fromkeys(range(len(n_states)), ()) | {f.node: f.parents for f in families}
    sizes = dict(enumerate(n_states)) | {f.node: f.states for f in families if f.node < 0}
    values = {}
    for v in TopologicalSorter(parents).static_order():
        logits = rng.gumbel(size=(n_rows, sizes[v]))
        for parent in parents[v]:
            logits[np.arange(n_rows), values[parent] % sizes[v]] += rng.uniform(1.5, 2.5)
        values[v] = logits.argmax(axis=1)
    codes = np.array([values[v] for v in range(len(n_states))], np.int16)
    return make_columns(codes, np.array(n_states, np.int64))


def joint(tables, codes):
    """`[row, *hidden states]`: the product of the tables, taken one joint state at a time."""
    states = {family.node: family.states for family in tables if family.node < 0}
    product = np.ones((codes.shape[1], *states.values()))
    for lane in itertools.product(*map(range, states.values())):
        values = dict(enumerate(codes)) | dict(zip(states, lane, strict=True))
        for family, table in tables.items():
            product[:, *lane] *= table[tuple(values[v] for v in (*family.parents, family.node))]
    return product


def summed_likelihood(tables, codes):
    return np.log(joint(tables, codes).reshape(codes.shape[1], -1).sum(axis=1)).sum()


def likelihood_apart(district, columns):
    """The maximum without the hidden nodes."""
    return sum(
        log_likelihood(family_counts(columns, family.node, family.observed_parents))
        for family in district
        if family.node >= 0
    )


def saturated_likelihood(columns, children, given=()):
    """That of free tables, by the chain rule."""
    return sum(
        log_likelihood(family_counts(columns, child, [*given, *children[:place]]))
        for place, child in enumerate(children)
    )


def plain_em(district, columns, rng, n_steps=300):
    """The log-likelihood that EM on full tables reaches from a random start."""
    codes, weights = np.unique(columns.codes, axis=1, return_counts=True)
    states = {family.node: family.states for family in district if family.node < 0}
    sizes = dict(enumerate(columns.n_states)) | states
    grid = np.ix_(range(len(weights)), *map(range, states.values()))
    values = dict(enumerate(codes[:, grid[0]])) | dict(zip(states, grid[1:], strict=True))
    shares = rng.dirichlet(np.ones(np.prod([*states.values()])), len(weights))
    shares = shares.reshape(-1, *states.values())
    cells = {
        f: tuple(np.broadcast_to(values[v], shares.shape) for v in (*f.parents, f.node))
        for f in district
    }
    for _ in range(n_steps):
        product = np.ones(shares.shape)
        for family, cell in cells.items():
            counts = np.full([sizes[v] for v in (*family.parents, family.node)], 1e-12)
            np.add.at(counts, cell, shares * weights[grid[0]])
            product *= (counts / counts.sum(axis=-1, keepdims=True))[cell]
        totals = product.reshape(len(weights), -1).sum(axis=1)
        shares = product / totals[grid[0]]
    return weights @ np.log(totals)
