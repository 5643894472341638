"""EM for one hidden variable, on the distinct rows of its children and all their parents.

Every array by hidden state has `LANES` columns, of which those past the last state hold zeros.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.kernels.bits import uniform
from confoundry.kernels.jit import inner, kernel
from confoundry.kernels.vectors import LANES, add_scaled, multiply

MAX_HIDDEN_STATES = LANES
_SMOOTHING = 0.02
_CHECK_EVERY = 4
# Bounds one call, so that Ctrl-C is heard.
_CELLS_PER_CALL = 50_000_000


class Factors(NamedTuple):
    """The tables that a hidden variable enters, laid end to end.

    Distinct row i occurs `weights[i]` times. It falls in `cells[i, c]` of child c's table, and has
    the configuration `contexts[i]` of the hidden variable's own parents. The cells of table row j
    run from `row_starts[j]` to `row_starts[j + 1]`.
    """

    weights: Floats
    cells: Ints
    row_starts: Ints
    contexts: Ints
    n_contexts: int


@dataclass(frozen=True, eq=False)
class Mixture:
    """A fit: each distinct row's posterior, and the expected counts of the cells and contexts."""

    n_states: int
    likelihood: float
    posterior: Floats
    counts: Floats
    context_counts: Floats


def lay_out(weights: Floats, tables: list[tuple[Ints, int, int]], contexts: Ints) -> Factors:
    """Each table is given as each row's cell in it, its number of rows, and its width."""
    cells = np.empty((len(weights), len(tables)), np.int64)
    starts, size = [], 0
    for child, (own_cells, n_rows, width) in enumerate(tables):
        np.add(own_cells, size, out=cells[:, child])
        starts.append(np.arange(size, size + n_rows * width, width))
        size += n_rows * width
    return Factors(
        weights, cells, np.concatenate([*starts, [size]]), contexts, int(contexts.max()) + 1
    )


def fit_mixture(
    factors: Factors, posterior: Floats, n_states: int, max_steps: int, tolerance: float
) -> Mixture:
    """Run EM from `posterior`, which it overwrites, until a step gains under `tolerance` nats."""
    stride = max(_CHECK_EVERY, _CELLS_PER_CALL // factors.cells.size)
    for done in range(0, max_steps, stride):
        steps = min(stride, max_steps - done)
        likelihood, counts, contexts, settled = _run(factors, posterior, n_states, steps, tolerance)
        if settled:
            break
    return Mixture(n_states, likelihood, posterior, counts[:, :n_states], contexts[:, :n_states])


@kernel
def random_posterior(factors: Factors, n_states: int, seed: int) -> Floats:
    """A start in which every cell and context leans towards hidden states of its own."""
    n_cells = factors.row_starts[-1]
    leanings = np.zeros((n_cells + factors.n_contexts, LANES))
    for cell in range(len(leanings)):
        for state in range(n_states):
            leanings[cell, state] = 0.05 + uniform((seed << 40) + cell * LANES + state) ** 2
    posterior = np.zeros((len(factors.weights), LANES))
    for row in range(len(posterior)):
        total = _join(factors, leanings, leanings[n_cells:], posterior, row)
        for state in range(n_states):
            posterior[row, state] /= total
    return posterior


@kernel
def _run(
    factors: Factors, posterior: Floats, n_states: int, max_steps: int, tolerance: float
) -> tuple[float, Floats, Floats, bool]:
    n_cells = factors.row_starts[-1]
    counts, tables = np.zeros((n_cells, LANES)), np.zeros((n_cells, LANES))
    contexts, priors = np.zeros((factors.n_contexts, LANES)), np.zeros((factors.n_contexts, LANES))
    totals, row_totals = np.zeros(LANES), np.zeros(len(posterior))
    for row in range(len(posterior)):
        _tally(factors, posterior, row, factors.weights[row], counts, contexts)
    likelihood, settled = -np.inf, False
    for _ in range(0, max_steps, _CHECK_EVERY):
        for _ in range(_CHECK_EVERY):
            _maximise_tables(factors.row_starts, counts, tables, totals)
            _maximise_priors(contexts, priors, n_states)
            _expect(factors, tables, priors, posterior, row_totals, counts, contexts)
        previous, likelihood = likelihood, 0.0
        for row in range(len(posterior)):
            likelihood += factors.weights[row] * math.log(row_totals[row])
        settled = likelihood - previous < tolerance * _CHECK_EVERY
        if settled:
            break
    for row in range(len(posterior)):
        for state in range(LANES):
            posterior[row, state] /= row_totals[row]
    return likelihood, counts, contexts, settled


@inner
def _join(factors: Factors, tables: Floats, priors: Floats, joint: Floats, row: int) -> float:
    """Put the row's probability with each hidden state in `joint`, and return their sum."""
    for state in range(LANES):
        joint[np.uint64(row), state] = 1.0
    multiply(joint, row * LANES, priors, factors.contexts[row] * LANES)
    for child in range(factors.cells.shape[1]):
        multiply(joint, row * LANES, tables, factors.cells[row, child] * LANES)
    total = 1e-300
    for state in range(LANES):
        total += joint[np.uint64(row), state]
    return total


@inner
def _tally(
    factors: Factors, joint: Floats, row: int, scale: float, counts: Floats, contexts: Floats
) -> None:
    add_scaled(contexts, factors.contexts[row] * LANES, joint, row * LANES, scale)
    for child in range(factors.cells.shape[1]):
        add_scaled(counts, factors.cells[row, child] * LANES, joint, row * LANES, scale)


@inner
def _expect(
    factors: Factors,
    tables: Floats,
    priors: Floats,
    joint: Floats,
    row_totals: Floats,
    counts: Floats,
    contexts: Floats,
) -> None:
    for row in range(len(joint)):
        row_totals[row] = _join(factors, tables, priors, joint, row)
    for row in range(len(joint)):
        _tally(factors, joint, row, factors.weights[row] / row_totals[row], counts, contexts)


@inner
def _maximise_tables(starts: Ints, counts: Floats, tables: Floats, totals: Floats) -> None:
    """Turn the counts into probabilities, and clear them."""
    for table_row in range(len(starts) - 1):
        first, last = starts[table_row], starts[table_row + 1]
        for state in range(LANES):
            totals[state] = _SMOOTHING * (last - first)
        for cell in range(first, last):
            add_scaled(totals, 0, counts, cell * LANES, 1.0)
        for state in range(LANES):
            totals[state] = 1 / totals[state]
        for cell in range(first, last):
            for state in range(LANES):
                tables[np.uint64(cell), state] = _SMOOTHING
            add_scaled(tables, cell * LANES, counts, cell * LANES, 1.0)
            multiply(tables, cell * LANES, totals, 0)
            add_scaled(counts, cell * LANES, counts, cell * LANES, -1.0)


@inner
def _maximise_priors(contexts: Floats, priors: Floats, n_states: int) -> None:
    for context in range(len(priors)):
        total = _SMOOTHING * n_states
        for state in range(n_states):
            total += contexts[context, state]
        for state in range(n_states):
            priors[context, state] = (contexts[context, state] + _SMOOTHING) / total
            contexts[context, state] = 0.0
