"""The three forms of a probability table: of a child, given a cause and the other parents.

`FULL` leaves every row free. The sparing forms give the cause one effect in all configurations of
the others: `SHIFT` multiplies the odds by it, and `BLEND` mixes it into the probabilities.

A slot is a state of the child in one configuration, and only those that occur are kept. Counts,
probabilities and parameters are all arrays `[slot, cause]`, padded to whole vectors. A sparing form
has one parameter a slot, in column 0, and its effects in a further row for each state.
"""

from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.kernels.jit import inlined, inner
from confoundry.kernels.vectors import LANES, Vector, add_to, load, spread, store, total

FULL, SHIFT, BLEND = FORMS = (0, 1, 2)
# Imaginary rows in each cell, which leave nothing impossible.
SMOOTHING = 0.02


class Shape(NamedTuple):
    """Configuration t has the slots from `bounds[t]` to `bounds[t + 1]`. The child has `width`
    states, and `states[slot]` is a slot's. The effects' rows begin at `first_effect`."""

    bounds: Ints
    states: Ints
    n_causes: int
    width: int
    first_effect: int


@inlined
def sizes_of(shape: Shape, counts: Floats, t: int, c: int) -> Vector:
    """The rows of configuration t, for the causes from c on."""
    sizes = spread(0.0)
    for slot in range(shape.bounds[t], shape.bounds[t + 1]):
        sizes += load(counts, slot, c)
    return sizes


@inlined
def pooled_count(shape: Shape, counts: Floats, slot: int) -> float:
    """A slot's rows, whatever the cause."""
    sums = spread(0.0)
    for c in range(0, shape.n_causes, LANES):
        sums += load(counts, slot, c)
    return float(total(sums))


@inner
def tabulate(form: int, shape: Shape, parameters: Floats, table: Floats) -> None:
    """Write the probabilities that the parameters stand for."""
    bounds, states, index = shape.bounds, shape.states, np.uint64
    for c in range(0, shape.n_causes, LANES):
        blended = spread(0.0)
        for x in range(shape.width * (form == BLEND)):
            blended += load(parameters, shape.first_effect + x, c)
        for t in range(len(bounds) - 1):
            size = blended
            for slot in range(bounds[t], bounds[t + 1]):
                if form == FULL:
                    value = load(parameters, slot, c)
                    size += value
                else:
                    own = parameters[index(slot), 0]
                    effect = load(parameters, shape.first_effect + states[index(slot)], c)
                    value = own * effect if form == SHIFT else own + effect
                    size += value if form == SHIFT else spread(own)
                store(table, slot, c, value)
            scale = 1.0 / size
            for slot in range(bounds[t], bounds[t + 1]):
                store(table, slot, c, load(table, slot, c) * scale)


@inner
def refit(
    form: int, shape: Shape, counts: Floats, parameters: Floats, table: Floats, sums: Floats
) -> None:
    """One step towards the likeliest parameters. `table` is as they were, and is spent.

    `sums` is scratch of the parameters' size.
    """
    if form == FULL:
        for c in range(0, shape.n_causes, LANES):
            for slot in range(shape.bounds[0], shape.bounds[-1]):
                store(parameters, slot, c, load(counts, slot, c) + SMOOTHING)
        tabulate(form, shape, parameters, parameters)
        return
    for slot in range(shape.bounds[0], shape.bounds[-1]):
        sums[np.uint64(slot), 0] = sums[np.uint64(slot), 1] = SMOOTHING
    for c in range(0, shape.n_causes, LANES):
        for x in range(shape.first_effect, shape.first_effect + shape.width):
            store(sums, x, c, SMOOTHING)
    if form == SHIFT:
        _scale_slots(shape, counts, parameters, table, sums)
        tabulate(form, shape, parameters, table)
        _scale_effects(shape, counts, parameters, table, sums)
    else:
        _share_out(shape, counts, parameters, sums)


@inner
def _scale_slots(
    shape: Shape, counts: Floats, parameters: Floats, table: Floats, sums: Floats
) -> None:
    """Half a step of iterative proportional fitting."""
    bounds, index = shape.bounds, np.uint64
    for c in range(0, shape.n_causes, LANES):
        for t in range(len(bounds) - 1):
            size = sizes_of(shape, counts, t, c)
            for slot in range(bounds[t], bounds[t + 1]):
                sums[index(slot), 0] += total(load(counts, slot, c))
                sums[index(slot), 1] += total(size * load(table, slot, c))
    for slot in range(bounds[0], bounds[-1]):
        parameters[index(slot), 0] *= sums[index(slot), 0] / sums[index(slot), 1]


@inner
def _scale_effects(
    shape: Shape, counts: Floats, parameters: Floats, table: Floats, sums: Floats
) -> None:
    """The other half."""
    bounds, states, first = shape.bounds, shape.states, shape.first_effect
    for c in range(0, shape.n_causes, LANES):
        for t in range(len(bounds) - 1):
            size = sizes_of(shape, counts, t, c)
            for slot in range(bounds[t], bounds[t + 1]):
                add_to(sums, first + states[np.uint64(slot)], c, size * load(table, slot, c))
        for x in range(first, first + shape.width):
            store(parameters, x, c, load(parameters, x, c) / load(sums, x, c))
            store(sums, x, c, SMOOTHING)
        for slot in range(bounds[0], bounds[-1]):
            add_to(sums, first + states[np.uint64(slot)], c, load(counts, slot, c))
        for x in range(first, first + shape.width):
            store(parameters, x, c, load(parameters, x, c) * load(sums, x, c))


@inner
def _share_out(shape: Shape, counts: Floats, parameters: Floats, sums: Floats) -> None:
    """Split each count between the two parts of a blend, in proportion to what they predict."""
    bounds, first, index = shape.bounds, shape.first_effect, np.uint64
    seen = by_cause = spread(SMOOTHING / LANES)
    for c in range(0, shape.n_causes, LANES):
        for slot in range(bounds[0], bounds[-1]):
            x, count = first + shape.states[index(slot)], load(counts, slot, c)
            effect = load(parameters, x, c)
            part = count * effect / (parameters[index(slot), 0] + effect)
            sums[index(slot), 0] += total(count - part)
            add_to(sums, x, c, part)
            seen, by_cause = seen + count, by_cause + part
    weight = total(by_cause) / (total(seen) + SMOOTHING)
    for t in range(len(bounds) - 1):
        size = 0.0
        for slot in range(bounds[t], bounds[t + 1]):
            size += sums[index(slot), 0]
        for slot in range(bounds[t], bounds[t + 1]):
            parameters[index(slot), 0] = sums[index(slot), 0] * ((1 - weight) / size)
    for c in range(0, shape.n_causes, LANES):
        sizes = spread(0.0)
        for x in range(first, first + shape.width):
            sizes += load(sums, x, c)
        for x in range(first, first + shape.width):
            store(parameters, x, c, load(sums, x, c) * (weight / sizes))
