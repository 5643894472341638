"""What the hidden variables of a fitted district cost, in nats."""

import numpy as np

from confoundry.kernels.arrays import Floats
from confoundry.kernels.jit import inner, kernel
from confoundry.kernels.vectors import LANES, is_equal, load, padded, spread, store, total
from confoundry.models.families.tables import FULL, SHIFT
from confoundry.models.mixture import COUNTS, TABLES, Mixture, by_lane, shape_of
from confoundry.models.patterns import Patterns
from confoundry.models.structure import District, children_in
from confoundry.scores.prices import SHIFT_COST, price, table_price

_STATE_COST = 2.0  # the prior's, for each state past the second
_LANE_NUMBERS = np.arange(float(LANES))


def price_of(
    district: District, patterns: Patterns, mixture: Mixture, step: int = 1
) -> tuple[float, Floats]:
    """The price of all tables, less the share of parameters that no data can tell apart, and the
    reliability of each table's hidden variables, by every `step`-th pattern."""
    results = np.zeros((3, len(district)))
    _price_tables(patterns, mixture, step, results)
    prices, sizes, _ = results.tolist()
    redundant, prior = 0.0, 0.0
    for family in district[: len(mixture.states)]:
        children = children_in(district, family.node)
        if len(children) == 2 and not family.parents and family.states > 1:
            rank = min(family.states - 1, *(sizes[c] / mixture.causes[c, -1] for c in children))
            redundant += rank * (rank + 1)
        prior += _STATE_COST * (family.states - 2)
    # Two shifts on a hidden cause are the cheapest way to bend any weak arc, and most false pairs.
    prior += SHIFT_COST * sum(family.form == SHIFT for family in district)
    return float(sum(prices) * max(1 - redundant / max(sum(sizes), 1), 0.2) + prior), results[2]


@kernel
def _price_tables(patterns: Patterns, mixture: Mixture, step: int, results: Floats) -> None:
    """For each table: what the hidden variables cost, their parameters, and their reliability."""
    scratch, counts = np.zeros((1, mixture.values.shape[2])), mixture.values[COUNTS]
    for f in range(len(mixture.forms)):
        shape = shape_of(patterns, mixture, f)
        n_others, n_causes = len(shape.bounds) - 1, shape.n_causes
        results[2, f] = reliability = _reliability(patterns, mixture, f, step, scratch)
        if f < len(mixture.states):
            width = mixture.states[f]
            cells = np.zeros(padded(n_others * n_causes))
            sizes = np.zeros(padded(n_others * n_causes // width))
            for cell in range(n_others * n_causes):
                count = counts[shape.bounds[0] + cell // n_causes, cell % n_causes]
                cells[cell] = reliability * count
                sizes[cell // width] += reliability * count
            results[0, f] = table_price(cells, sizes, width)
            results[1, f] = n_others * n_causes // width * (width - 1)
        else:
            results[0, f] = price(mixture.forms[f], shape, counts, reliability)
            n_rows = n_others if mixture.forms[f] == FULL else 1
            results[1, f] = n_rows * (n_causes - 1) * (shape.width - 1)


@inner
def _reliability(patterns: Patterns, mixture: Mixture, f: int, step: int, scratch: Floats) -> float:
    """How much the rest of the district tells of a table's hidden variables, from 0 to 1.

    It is the mean square contingency between their states and the rest of a pattern.
    """
    causes, factors, tables = mixture.causes[f], mixture.factors[0], by_lane(mixture, TABLES)
    is_child, explained = f >= len(mixture.states), -1.0
    for c in range(0, causes[-1] + 1, LANES):
        sums, squares = spread(1e-300), spread(0.0)
        for i in range(0, len(patterns.halves), step):
            size = share = spread(1e-300)
            for lane in range(0, len(causes), LANES):
                share = load(factors, patterns.halves[i, 0], lane)
                share *= load(factors, patterns.halves[i, 1], lane)
                if is_child:
                    share /= load(tables, patterns.slots[i, f], lane) + 1e-300
                store(scratch, 0, lane, share)
                size += share
            if len(mixture.states) > 1:  # the lanes of each cause are pooled
                share = spread(0.0)
                for lane in range(len(causes)):
                    share += (
                        is_equal(load(_LANE_NUMBERS, 0, 0), causes[lane] - c) * scratch[0, lane]
                    )
            share *= 1 / total(size)
            sums += share * patterns.weights[i]
            squares += share * share * patterns.weights[i]
        explained += total(squares / sums)
    return min(max(explained, 0.0), 1.0)
