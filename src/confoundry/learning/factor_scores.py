"""Each row's expected value of the continuous hidden variables."""

from dataclasses import replace

import numpy as np

from confoundry.data.table import Table
from confoundry.graphs.bitsets import members
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.dag import parent_sets
from confoundry.kernels.arrays import Floats, Ints
from confoundry.models.factors import Equation, fit_factors
from confoundry.models.sample import Sample, make_sample, numbers_of
from confoundry.models.structure import District, Family, districts_of
from confoundry.scores.continuous import equation_of
from confoundry.scores.regressions import Regressions
from confoundry.scores.scales import find_quantities
from confoundry.search.budget import Budget
from confoundry.search.completion import Completion


def factor_scores(graph: CausalGraph, fitted_on: Table, rows: Table) -> dict[int, Floats]:
    """The scores of `rows`, by the place in `graph.hidden` of each continuous variable.

    The variable has variance 1, and rises with most of its children. A label among them counts
    through one indicator, and a blank through what the row's other cells say of it.
    """
    scales = find_quantities(fitted_on)
    canonical, seen = make_sample(replace(fitted_on, intervened={}), scales)
    regressions = Regressions(Completion(seen, False, Budget(), 0).sample, 1.0)
    n, source = fitted_on.n_variables, canonical.source.tolist()
    node = {v: place for place, v in enumerate(source)} | {
        n + k: -1 - k for k in range(len(graph.hidden))
    }
    families = {
        node[v]: Family(node[v], ()).plus(*(node[parent] for parent in members(parents)))
        for v, parents in enumerate(parent_sets(n, graph.arcs or (), graph.hidden))
        if v >= n or parents >> n
    }
    old, new = numbers_of(fitted_on, scales), numbers_of(rows, scales)
    levels = [
        _nearest(old[v], new[v])
        if place in seen.quantities
        else _states(canonical.states[place], rows, v)
        for place, v in enumerate(source)
    ]
    scores: dict[int, Floats] = {}
    for district in districts_of(families):
        hidden = [-1 - family.node for family in district if family.node < 0]
        if any(graph.hidden[k].continuous for k in hidden):
            found = _scores(district, regressions, replace(seen, levels=np.array(levels)))
            scores |= {
                k: values
                for k, values in zip(hidden, found, strict=True)
                if graph.hidden[k].continuous
            }
    return scores


def _nearest(old: Floats, new: Floats) -> Ints:
    """The place of each new number among the distinct old ones."""
    values = np.unique(old[np.isfinite(old)])
    return np.where(np.isnan(new), -1, np.searchsorted((values[1:] + values[:-1]) / 2, new))


def _states(states: Ints, rows: Table, v: int) -> Ints:
    places = np.full(rows.n_states[v] + 1, -1)
    places[states] = np.arange(len(states))
    return places[rows.codes[v]]


def _scores(district: District, regressions: Regressions, rows: Sample) -> Floats:
    gram = regressions.gram
    equations = [
        equation_of(family, regressions)
        if family.node < 0 or rows.is_numeric[family.node]
        else Equation(
            int(gram.starts[family.node]), equation_of(family._replace(node=-1), regressions).terms
        )
        for family in district
    ]
    factors = fit_factors(gram, equations, sum(family.node < 0 for family in district))
    terms = np.empty((len(factors.terms), rows.n_rows))
    for values, term in zip(terms, factors.terms, strict=True):
        v = int(np.searchsorted(gram.starts, term, "right")) - 1
        own = rows.terms(v, rows.levels[v], term - gram.starts[v] + 1)[term - gram.starts[v]]
        values[:] = np.where(
            rows.levels[v] < 0, np.nan, (own - gram.means[term]) / gram.spreads[term]
        )
    moments = gram.matrix[np.ix_(factors.terms, factors.terms)] + 1e-7 * np.eye(len(terms))
    scores = np.empty((len(factors.weights), rows.n_rows))
    patterns, kinds = np.unique(np.packbits(~np.isnan(terms), axis=0), axis=1, return_inverse=True)
    groups = np.split(
        np.argsort(kinds.ravel(), kind="stable"), np.bincount(kinds.ravel()).cumsum()[:-1]
    )
    for pattern, group in zip(patterns.T, groups, strict=True):
        known = np.flatnonzero(np.unpackbits(pattern))
        weights = np.linalg.solve(moments[np.ix_(known, known)], moments[known] @ factors.weights.T)
        scores[:, group] = weights.T @ terms[np.ix_(known, group)]
    return scores
