"""Random tables, and slow plain twins of the counting core."""

import math
from collections import Counter

import numpy as np
from scipy.special import gammaln, logsumexp, xlogy

from confoundry.kernels.columns import make_columns
from confoundry.scores import family


def ints(*values):
    return np.array(values, np.int64)


def random_columns(seed, n_states, n_rows, copying=0.5):
    """Each variable copies an earlier one in a share of the rows, and is uniform in the rest."""
    rng = np.random.default_rng(seed)
    codes = np.stack([rng.integers(size, size=n_rows) for size in n_states])
    for v in range(1, len(codes)):
        copied = codes[rng.integers(v)] % n_states[v]
        codes[v] = np.where(rng.random(n_rows) < copying, copied, codes[v])
    return make_columns(codes.astype(np.int16), ints(*n_states))


def contingency(columns, variables):
    counts = np.zeros(columns.n_states[list(variables)], np.int64)
    np.add.at(counts, tuple(columns.codes[list(variables)]), 1)
    return counts


def family_counts(columns, child, parents):
    """One row for each configuration of the parents that occurs."""
    cells = Counter(map(tuple, columns.codes[[*parents, child]].T.tolist()))
    rows = {}
    for cell, count in cells.items():
        rows.setdefault(cell[:-1], np.zeros(columns.n_states[child]))[cell[-1]] = count
    return np.array(list(rows.values()))


def log_likelihood(counts):
    return xlogy(counts, counts / counts.sum(axis=1, keepdims=True)).sum()


def log_marginal(counts, prior):
    row_prior = prior * counts.shape[1]
    rows = gammaln(row_prior) - gammaln(counts.sum(axis=1) + row_prior)
    return rows.sum() + (gammaln(counts + prior) - gammaln(prior)).sum()


def dirichlet(counts):
    marginals = [log_marginal(counts, prior) for prior in family.PSEUDO_COUNTS]
    return logsumexp(marginals) - math.log(len(marginals))


def family_score(columns, name, child, parents, penalty=1.0):
    counts = family_counts(columns, child, parents)
    n_configurations = columns.n_states[list(parents)].prod(dtype=float)
    arcs = len(parents) * math.log(columns.n_variables)
    if name == "bic":
        n_parameters = n_configurations * (counts.shape[1] - 1)
        return log_likelihood(counts) - penalty * n_parameters * math.log(columns.n_rows) / 2
    if name == "bdeu":
        return log_marginal(counts, 1 / n_configurations / counts.shape[1]) - (penalty - 1) * arcs
    return dirichlet(counts) - penalty * arcs
