"""What hidden variables with states add to the scores of their children's families."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.kernels.columns import Columns
from confoundry.kernels.jit import inner, kernel
from confoundry.models.families.tables import FULL, SHIFT
from confoundry.models.layout import Layout, lay_out, shape_of
from confoundry.models.mixture import MAX_CYCLES, TOLERANCE, Mixture, climb, start_mixture
from confoundry.models.structure import District, Family, children_in
from confoundry.scores.family import dirichlet_score
from confoundry.scores.prices import SHIFT_COST, log_likelihood, price

MAX_JOINT_STATES = 64
_STARTS = 3
_FIRST_CYCLES = 2
_SETTLED_PRICE = 0.8
_STATE_COST = 2.0  # the prior's, for each state past the second


@dataclass(frozen=True, eq=False)
class MixtureFit:
    """`gain` is the log-likelihood that the hidden variables add, less their parameters' price."""

    district: District
    gain: float
    columns: Columns
    layout: Layout
    mixture: Mixture
    reliabilities: Floats

    @cached_property
    def posteriors(self) -> dict[int, Floats]:
        """For each hidden node, its probabilities in each distinct row."""
        joint = self.mixture.joint[:, : self.layout.n_lanes] / self.mixture.totals[:, None]
        hidden = zip(self.district[: self.layout.n_hidden], self.layout.causes, strict=False)
        return {
            family.node: joint @ np.eye(family.states)[states % family.states]
            for family, states in hidden
        }

    @cached_property
    def misfits(self) -> Floats:
        """The share of each distinct row's count that the fit does not expect."""
        weights, strata = self.layout.weights, self.layout.strata
        expected = self.mixture.totals * np.bincount(strata, weights)[strata]
        return np.maximum(1 - (expected + np.sqrt(expected)) / weights, 0)

    def tables(self) -> Iterator[tuple[Family, Floats]]:
        """Each family's table, with an axis for each parent and last its own.

        A configuration of the observed parents that never occurs gets the mean of the others.
        """
        layout, states = self.layout, {f.node: f.states for f in self.district}
        for place, family in enumerate(self.district):
            (slot, cell, _), (next_slot, next_cell, _) = layout.starts[place : place + 2].tolist()
            hidden = [states[v] for v in family.parents if v < 0]
            fitted = self.mixture.tables[cell:next_cell].reshape(
                -1, *hidden, layout.shapes[place, 2]
            )
            rows = layout.examples[slot:next_slot].reshape(len(fitted), -1).max(axis=1)
            observed = list(family.observed_parents)
            table = np.empty((*self.columns.n_states[observed], *fitted.shape[1:]))
            table[...] = fitted.mean(axis=0)
            table[tuple(self.columns.codes[v, rows] for v in observed)] = (
                fitted if observed else fitted[0]
            )
            yield (
                family,
                np.moveaxis(table, range(len(observed)), range(len(hidden), len(family.parents))),
            )


def fit_mixture(
    district: District, columns: Columns, needed: float, guides: Mapping[int, MixtureFit]
) -> tuple[MixtureFit | None, float]:
    """The fit and its gain or, as soon as that is seen to be under `needed`, only a bound on it.

    EM starts from the posteriors of the hidden nodes in `guides`. Without any, the fit depends on
    the district alone: it grows from that with a state fewer, as random starts often end lower.
    """
    if math.prod(family.states or 1 for family in district) > MAX_JOINT_STATES:
        return None, -math.inf
    layout = lay_out(district, columns.codes, columns.n_states)
    apart, saturated = _likelihood_limits(layout)
    if saturated - apart < needed:
        return None, saturated - apart
    most = max(district, key=lambda family: family.states)
    is_pair = len(district) == 3 and not most.parents
    n_starts = 1 if guides or is_pair else _STARTS
    if n_starts > 1 and most.states > 2:
        fewer = tuple(f._replace(states=f.states - (f is most)) for f in district)
        grown = fit_mixture(fewer, columns, -math.inf, {})[0]
        guides = {family.node: grown for family in district if family.states and grown}
    guess = _guess(district, layout, guides) if guides else None
    starts = [start_mixture(layout, number, guess) for number in range(n_starts)]
    reached = [climb(layout, start, _FIRST_CYCLES, -math.inf) for start in starts]
    (likelihood, outlook), mixture = max(zip(reached, starts, strict=True), key=lambda one: one[0])
    cost, reliabilities = _price(district, layout, mixture)
    # The price still moves a little as EM goes on.
    least = needed + apart + _SETTLED_PRICE * cost
    if outlook >= TOLERANCE and likelihood + outlook >= least:
        likelihood, outlook = climb(layout, mixture, MAX_CYCLES, least)
        if likelihood + outlook >= least:
            cost, reliabilities = _price(district, layout, mixture)
    if likelihood + outlook < least:
        return None, needed + likelihood + outlook - least
    gain = likelihood - apart - cost
    return MixtureFit(district, gain, columns, layout, mixture, reliabilities), gain


def _guess(district: District, layout: Layout, guides: Mapping[int, MixtureFit]) -> Floats:
    guess = np.ones((len(layout.weights), layout.n_lanes))
    for family, states in zip(district[: layout.n_hidden], layout.causes, strict=False):
        if guide := guides.get(family.node):
            known = guide.posteriors[family.node]
            if family.states > known.shape[1]:  # a new state starts with the rows that fit worst
                misfits = guide.misfits[:, None]
                known = np.hstack([known * (1 - misfits), misfits])
            shares = np.zeros((len(guess), max(family.states, known.shape[1])))
            _regroup(known, guide.layout.groups, layout.groups, shares)
            # A state too many gives way, the rarest first.
            shares = shares[:, np.argsort(-shares.sum(axis=0))] / layout.weights[:, None]
            guess *= (shares + 0.01)[:, states % family.states]
    return guess


@kernel
def _regroup(values: Floats, old: Ints, new: Ints, sums: Floats) -> None:
    for row in range(len(old)):
        source, target = values[np.uint64(old[row])], sums[np.uint64(new[row])]
        for state in range(len(source)):
            target[state] += source[state]


def _price(district: District, layout: Layout, mixture: Mixture) -> tuple[float, Floats]:
    """The price of all tables, less the share of parameters that no data can tell apart."""
    prices, sizes, reliabilities = _price_tables(layout, mixture)
    redundant = 0
    for family in district[: layout.n_hidden]:
        children = children_in(district, family.node)
        if len(children) == 2 and not family.parents and family.states > 1:
            rank = min(family.states - 1, *(sizes[children] / (layout.shapes[children, 1] - 1)))
            redundant += rank * (rank + 1)
    kept = max(1 - redundant / max(sizes.sum(), 1), 0.2)
    prior = _STATE_COST * sum(family.states - 2 for family in district if family.states)
    # Two shifts on a hidden cause are the cheapest way to bend any weak arc, and most false pairs.
    prior += SHIFT_COST * sum(family.form == SHIFT for family in district)
    return float(prices.sum() * kept + prior), reliabilities


@kernel
def _likelihood_limits(layout: Layout) -> tuple[float, float]:
    """The children's log-likelihood without the hidden variables, and under free joint tables."""
    apart, saturated, sizes = 0.0, 0.0, np.zeros(len(layout.weights))
    for row in range(len(sizes)):
        saturated += layout.weights[row] * math.log(layout.weights[row])
        sizes[layout.strata[row]] += layout.weights[row]
    for size in sizes:
        saturated -= size * math.log(max(size, 1.0))
    for table in range(layout.n_hidden, len(layout.forms)):
        own = layout.margins[layout.starts[table, 0] : layout.starts[table + 1, 0]]
        apart += log_likelihood(own.reshape(-1, layout.shapes[table, 2]))
    return apart, saturated


@kernel
def _price_tables(layout: Layout, mixture: Mixture) -> tuple[Floats, Floats, Floats]:
    """For each table: what the hidden variables cost, their parameters, and their reliability."""
    n_tables, scratch = len(layout.forms), np.zeros((3, layout.cells.shape[1]))
    prices, sizes, reliabilities = np.zeros(n_tables), np.zeros(n_tables), np.zeros(n_tables)
    for table in range(n_tables):
        n_others, n_causes, width = shape = shape_of(layout, table)
        counts = mixture.counts[layout.starts[table, 1] : layout.starts[table + 1, 1]]
        reliabilities[table] = _reliability(layout, mixture, table, scratch)
        if table < layout.n_hidden:
            seen = np.zeros((n_others, width))
            for cell in range(len(counts)):
                seen[cell // width, cell % width] = counts[cell] * reliabilities[table]
            prices[table] = log_likelihood(seen) - dirichlet_score(seen)
            sizes[table] = n_others * (width - 1)
        else:
            prices[table] = price(layout.forms[table], shape, counts, reliabilities[table])
            rows = n_others if layout.forms[table] == FULL else 1
            sizes[table] = rows * (n_causes - 1) * (width - 1)
    return prices, sizes, reliabilities


@inner
def _reliability(layout: Layout, mixture: Mixture, table: int, scratch: Floats) -> float:
    """How much the rest of the district tells of a table's hidden variables, from 0 to 1.

    It is the mean square contingency between their states and the rest of a row.
    """
    posterior, sums, squares = scratch[0], scratch[1], scratch[2]
    causes = layout.causes[table]
    n_causes = causes[-1] + 1
    for c in range(n_causes):
        sums[c], squares[c] = 1e-300, 0.0
    for row in range(len(layout.weights)):
        own, total = mixture.by_slot[layout.slots[row, table]], 1e-300
        for c in range(n_causes):
            posterior[c] = 0.0
        for lane in range(len(causes)):
            share = mixture.joint[row, lane] / (own[lane] if table >= layout.n_hidden else 1.0)
            posterior[np.uint64(causes[lane])] += share
            total += share
        total = 1 / total
        for c in range(n_causes):
            share = posterior[c] * total
            sums[c] += layout.weights[row] * share
            squares[c] += layout.weights[row] * share**2
    explained = -1.0
    for c in range(n_causes):
        explained += squares[c] / sums[c]
    return min(max(explained, 0.0), 1.0)
