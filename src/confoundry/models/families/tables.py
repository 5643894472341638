"""The three forms of a probability table `[t, c, x]`: of a child x, given a cause c and the
configuration t of its other parents.

`FULL` leaves every row free. The sparing forms give the cause one effect in all configurations:
`SHIFT` multiplies the odds by it, and `BLEND` mixes it into the probabilities. Their parameters
are a row for each t, then a row for each c. All arrays are flat.
"""

import numpy as np

from confoundry.kernels.arrays import Floats
from confoundry.kernels.jit import inner

FULL, SHIFT, BLEND = FORMS = (0, 1, 2)
# Imaginary rows in each cell, which leave nothing impossible.
SMOOTHING = 0.02

Shape = tuple[int, int, int]


@inner
def n_parameters(form: int, shape: Shape) -> int:
    return (shape[0] * shape[1] if form == FULL else shape[0] + shape[1]) * shape[2]


@inner
def tabulate(form: int, shape: Shape, parameters: Floats, table: Floats) -> None:
    """Write the probabilities that the parameters stand for."""
    index, (n_others, n_causes, width) = np.uint64, shape
    for t in range(n_others):
        for c in range(n_causes):
            row, total = (t * n_causes + c) * width, 0.0
            for x in range(width):
                if form == FULL:
                    value = parameters[index(row + x)]
                else:
                    own = parameters[index(t * width + x)]
                    effect = parameters[index((n_others + c) * width + x)]
                    value = own * effect if form == SHIFT else own + effect
                table[index(row + x)] = value
                total += value
            total = 1 / total
            for x in range(width):
                table[index(row + x)] *= total


@inner
def refit(
    form: int, shape: Shape, counts: Floats, parameters: Floats, table: Floats, sums: Floats
) -> None:
    """One step towards the likeliest parameters. `table` is as they were, and `sums` is scratch."""
    if form == FULL:
        for cell in range(shape[0] * shape[1] * shape[2]):
            parameters[cell] = counts[cell] + SMOOTHING
        tabulate(form, shape, parameters, parameters)
    elif form == SHIFT:
        _scale_to_margin(shape, False, counts, parameters, table, sums)
        tabulate(form, shape, parameters, table)
        _scale_to_margin(shape, True, counts, parameters, table, sums)
    else:
        _share_out(shape, counts, parameters, sums)


@inner
def _scale_to_margin(
    shape: Shape, of_cause: bool, counts: Floats, parameters: Floats, table: Floats, sums: Floats
) -> None:
    """Iterative proportional fitting, of the rows for the cause or of those for the others."""
    index, (n_others, n_causes, width) = np.uint64, shape
    first, last = (n_others, n_others + n_causes) if of_cause else (0, n_others)
    for place in range(2 * first * width, 2 * last * width):
        sums[index(place)] = SMOOTHING
    for t in range(n_others):
        for c in range(n_causes):
            row, size = (t * n_causes + c) * width, 0.0
            for x in range(width):
                size += counts[index(row + x)]
            own = 2 * (n_others + c if of_cause else t) * width
            for x in range(width):
                sums[index(own + 2 * x)] += counts[index(row + x)]
                sums[index(own + 2 * x + 1)] += size * table[index(row + x)]
    for place in range(first * width, last * width):
        parameters[index(place)] *= sums[index(2 * place)] / sums[index(2 * place + 1)]


@inner
def _share_out(shape: Shape, counts: Floats, parameters: Floats, sums: Floats) -> None:
    """Split each count between the two parts of a blend, in proportion to what they predict."""
    index, (n_others, n_causes, width) = np.uint64, shape
    for place in range((n_others + n_causes) * width):
        sums[index(place)] = SMOOTHING
    total = by_cause = SMOOTHING
    for t in range(n_others):
        for c in range(n_causes):
            for x in range(width):
                own, effect = index(t * width + x), index((n_others + c) * width + x)
                count = counts[index((t * n_causes + c) * width + x)]
                part = count * parameters[effect] / (parameters[own] + parameters[effect])
                sums[own] += count - part
                sums[effect] += part
                total, by_cause = total + count, by_cause + part
    weight = by_cause / (total + SMOOTHING)
    for row in range(n_others + n_causes):
        size = 0.0
        for x in range(width):
            size += sums[index(row * width + x)]
        scale = (1 - weight if row < n_others else weight) / size
        for x in range(width):
            parameters[index(row * width + x)] = sums[index(row * width + x)] * scale
