"""EM for the tables of a district whose hidden variables have states."""

import math
from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.kernels.bits import uniform
from confoundry.kernels.jit import inner, kernel
from confoundry.kernels.vectors import LANES, add_scaled, multiply_rows
from confoundry.models.families.tables import FULL, SHIFT, SMOOTHING, refit, tabulate
from confoundry.models.layout import Layout, shape_of

TOLERANCE = 0.3  # nats that a fit may be short of its maximum
MAX_CYCLES = 30
# All later cycles together are taken to gain at most this many times what the last one did.
_OUTLOOK = 6.0


class Mixture(NamedTuple):
    """The state of EM. `joint[i]` holds row i's probability in each lane, and `totals` its sum.

    `by_slot` holds each slot's probability in each lane, and below that its expected count.
    """

    parameters: Floats
    tables: Floats
    counts: Floats
    by_slot: Floats
    joint: Floats
    totals: Floats
    scratch: Floats


def start_mixture(layout: Layout, number: int, guess: Floats | None = None) -> Mixture:
    """Start number `number`, which depends on the layout alone.

    `guess` has a row for each distinct row, and makes the start lean towards those posteriors.
    """
    n_slots, n_cells, n_parameters = layout.starts[-1].tolist()
    n_rows, width = len(layout.weights), -(-layout.n_lanes // LANES) * LANES
    mixture = Mixture(
        np.empty(n_parameters),
        np.empty(n_cells),
        np.empty(n_cells),
        np.zeros((2 * n_slots, width)),
        np.empty((n_rows, width)),
        np.empty(n_rows),
        np.empty((3, 2 * n_parameters)),
    )
    _start(layout, mixture, number, np.ones((0, 0)) if guess is None else guess)
    return mixture


@kernel
def _start(layout: Layout, mixture: Mixture, number: int, guess: Floats) -> None:
    for table in range(len(layout.forms)):
        _lean(layout, table, number, mixture.parameters[layout.starts[table, 2] :])
    _join(layout, mixture)
    for row in range(len(guess)):
        mixture.totals[row] = 1e-300
        for lane in range(guess.shape[1]):
            mixture.joint[row, lane] *= guess[row, lane]
            mixture.totals[row] += mixture.joint[row, lane]
    _maximise(layout, mixture)


@inner
def _lean(layout: Layout, table: int, number: int, parameters: Floats) -> None:
    """The hidden states lean towards those of one child. The others then learn from it."""
    n_others, n_causes, width = shape_of(layout, table)
    form, child = layout.forms[table], table - layout.n_hidden
    leads = layout.n_hidden > 1 or child == number % (len(layout.forms) - layout.n_hidden)
    for t in range(n_others):
        for c in range(n_causes):
            for x in range(width):
                share = (
                    1.0 if child < 0 else layout.margins[layout.starts[table, 0] + t * width + x]
                )
                lean = 1 + 0.5 * uniform((((number << 8) + table << 8) + c << 12) + x)
                lean *= 4.0 if leads and (x - c) % min(n_causes, width) == 0 else 1.0
                if form == FULL:
                    parameters[(t * n_causes + c) * width + x] = (share + SMOOTHING) * lean
                else:
                    parameters[t * width + x] = share + SMOOTHING
                    parameters[(n_others + c) * width + x] = lean / (
                        1 if form == SHIFT else 2 * width
                    )
    if form != FULL:
        tabulate(FULL, (n_others, 1, width), parameters, parameters)


@kernel
def climb(layout: Layout, mixture: Mixture, max_cycles: int, needed: float) -> tuple[float, float]:
    """Go on until the log-likelihood is at its maximum, or `needed` is out of its reach.

    Returns it, and what more it might gain. A cycle is one of Varadhan and Roland's SQUAREM: two
    steps, then a leap along the curve through them.
    """
    parameters, first, second = mixture.parameters, mixture.scratch[1], mixture.scratch[2]
    likelihood, longest, gain, outlook = -np.inf, 4.0, 0.0, np.inf
    for cycle in range(max_cycles + 1):
        _copy(parameters, first)
        reached = _step(layout, mixture)
        if reached < likelihood - TOLERANCE and longest > 1:  # the leap went too far
            _copy(second[: len(parameters)], parameters)
            reached, longest = _step(layout, mixture), 1.0
            _copy(second[: len(parameters)], first)
        if cycle:
            outlook, gain = _OUTLOOK * max(reached - likelihood, gain / 2), reached - likelihood
        likelihood = reached
        if outlook < TOLERANCE or likelihood + outlook < needed or cycle == max_cycles:
            break
        _copy(parameters, second)
        _join(layout, mixture)
        _maximise(layout, mixture)
        _leap(first, second, parameters, longest)
        _join(layout, mixture)
        _maximise(layout, mixture)
        longest *= 3
    return likelihood, outlook


@inner
def _copy(source: Floats, target: Floats) -> None:
    for place in range(len(source)):
        target[place] = source[place]


@inner
def _leap(first: Floats, second: Floats, third: Floats, longest: float) -> None:
    """Overwrite `third` with the leap's end, and keep its old value in `second`."""
    speed = bend = 1e-300
    for i in range(len(third)):
        speed += (second[i] - first[i]) ** 2 / third[i]
        bend += (third[i] - 2 * second[i] + first[i]) ** 2 / third[i]
    stride = min(max(math.sqrt(speed / bend), 1.0), longest)
    for i in range(len(third)):
        step, curve = second[i] - first[i], third[i] - 2 * second[i] + first[i]
        second[i] = third[i]
        third[i] = max(first[i] + 2 * stride * step + stride**2 * curve, third[i] / 4)


@inner
def _step(layout: Layout, mixture: Mixture) -> float:
    """One step of EM, and the log-likelihood before it."""
    _join(layout, mixture)
    _maximise(layout, mixture)
    likelihood = 0.0
    for row in range(len(layout.weights)):
        likelihood += layout.weights[row] * math.log(mixture.totals[row])
    return likelihood


@kernel
def _join(layout: Layout, mixture: Mixture) -> None:
    """From the parameters to each row's probability in each lane."""
    for table in range(len(layout.forms)):
        parameters = mixture.parameters[layout.starts[table, 2] :]
        cells = mixture.tables[layout.starts[table, 1] :]
        tabulate(layout.forms[table], shape_of(layout, table), parameters, cells)
    _multiply(
        layout.cells, layout.slots, mixture.tables, mixture.by_slot, mixture.joint, mixture.totals
    )


@inner
def _multiply(
    cells: Ints, slots: Ints, tables: Floats, by_slot: Floats, joint: Floats, totals: Floats
) -> None:
    for slot in range(len(cells)):
        for lane in range(cells.shape[1]):
            by_slot[slot, lane] = tables[np.uint64(cells[slot, lane])]
            by_slot[len(cells) + slot, lane] = 0.0
    width = joint.shape[1]
    for row in range(len(slots)):
        total = 1e-300
        for lane in range(0, width, LANES):
            total += multiply_rows(joint, row * width + lane, by_slot, lane, slots[row])
        totals[row] = total


@kernel
def _maximise(layout: Layout, mixture: Mixture) -> None:
    """From those probabilities to expected counts, and to better parameters."""
    _tally(layout, mixture.joint, mixture.totals, mixture.by_slot, mixture.counts)
    for table in range(len(layout.forms)):
        cell, parameter = layout.starts[table, 1], layout.starts[table, 2]
        refit(
            layout.forms[table],
            shape_of(layout, table),
            mixture.counts[cell:],
            mixture.parameters[parameter:],
            mixture.tables[cell:],
            mixture.scratch[0],
        )


@inner
def _tally(layout: Layout, joint: Floats, totals: Floats, by_slot: Floats, counts: Floats) -> None:
    cells, slots, width = layout.cells, layout.slots, joint.shape[1]
    for row in range(len(slots)):
        scale = layout.weights[row] / totals[row]
        for table in range(slots.shape[1]):
            target = (len(cells) + slots[row, table]) * width
            for lane in range(0, width, LANES):
                add_scaled(by_slot, target + lane, joint, row * width + lane, scale)
    for cell in range(len(counts)):
        counts[cell] = 0.0
    for slot in range(len(cells)):
        for lane in range(cells.shape[1]):
            counts[np.uint64(cells[slot, lane])] += by_slot[len(cells) + slot, lane]
