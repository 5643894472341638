"""EM for the tables of a district whose hidden variables have states."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Floats, Ints
from confoundry.kernels.bits import uniform
from confoundry.kernels.jit import inlined, inner, kernel, macro
from confoundry.kernels.logarithms import weighted_logs
from confoundry.kernels.vectors import (
    LANES,
    add_to,
    aligned,
    larger,
    load,
    padded,
    spread,
    store,
    total,
)
from confoundry.models.families.tables import FULL, SHIFT, SMOOTHING, Shape, refit, tabulate
from confoundry.models.patterns import Patterns
from confoundry.models.structure import District

TOLERANCE = 0.3  # nats that a fit may be short of its maximum
MAX_CYCLES = 30
# All later cycles together are taken to gain at most this many times what the last one did.
_OUTLOOK = 6.0
_SHARE_OF_GAP = 0.1
# The layers of `Mixture.values`. From `_BY_LANE` on, the tables and counts follow again by lane.
PARAMETERS, _SUMS, _FIRST, _SECOND, TABLES, COUNTS, _BY_LANE = range(7)
NO_GUESS = np.zeros((0, LANES))


class Mixture(NamedTuple):
    """The state of EM. A lane is one joint state of the hidden variables, which have `states`.

    In lane k, table f has the cause `causes[f, k]`. That of a hidden variable's table counts its
    own state too, and last. Each layer of `values` is an array `[slot, cause]`, or `[slot, lane]`.
    `factors[0, part]` is the product of a half's tables, and `totals` each pattern's probability.
    """

    states: Ints
    forms: Ints
    causes: Ints
    values: Floats
    factors: Floats
    totals: Floats


def empty_mixture(district: District, patterns: Patterns) -> Mixture:
    hidden = [family.node for family in district if family.node < 0]
    states, causes = _lanes(
        tuple(family.states for family in district[: len(hidden)]),
        tuple(tuple(hidden.index(v) for v in (*f.parents, f.node) if v < 0) for f in district),
    )
    n_rows, width = len(patterns.states) + patterns.first_states[-1], padded(causes.shape[1])
    return Mixture(
        states,
        np.array([family.form for family in district]),
        causes,
        aligned((_BY_LANE + 2 * (len(hidden) > 1), n_rows, width), cleared=False),
        aligned((2, len(patterns.parts), width), cleared=False),
        np.ones(len(patterns.weights)),
    )


@lru_cache(maxsize=1024)
def _lanes(states: tuple[int, ...], tables: tuple[tuple[int, ...], ...]) -> tuple[Ints, Ints]:
    """`tables` lists the hidden variables in each."""
    lanes = np.indices(states).reshape(len(states), -1)
    causes = [np.ravel_multi_index(lanes[[*own]], [states[h] for h in own]) for own in tables]
    return np.array(states), np.array(causes)


@macro
def shape_of(patterns: Patterns, mixture: Mixture, f: int) -> Shape:
    first_effect = len(patterns.states) + patterns.first_states[f]
    width = patterns.first_states[f + 1] - patterns.first_states[f]
    bounds = patterns.bounds[patterns.firsts[f] : patterns.firsts[f + 1] + 1]
    return Shape(bounds, patterns.states, mixture.causes[f, -1] + 1, width, first_effect)


@macro
def by_lane(mixture: Mixture, layer: int) -> Floats:
    """The tables or their counts. With one hidden variable, the lanes are the causes."""
    return mixture.values[layer + (_BY_LANE - TABLES) * (len(mixture.states) > 1)]


@kernel
def lean(patterns: Patterns, mixture: Mixture, number: int) -> None:
    """Start number `number`: the hidden states lean towards those of one child."""
    parameters, n_hidden = mixture.values[PARAMETERS], len(mixture.states)
    for place in range(0, parameters.size, LANES):
        store(parameters, 0, place, 1.0)
        store(by_lane(mixture, TABLES), 0, place, 0.0)
    for f in range(len(mixture.forms)):
        shape, form = shape_of(patterns, mixture, f), mixture.forms[f]
        leads = f >= n_hidden and (
            n_hidden > 1 or f - n_hidden == number % (len(mixture.forms) - n_hidden)
        )
        for c in range(shape.n_causes):
            for x in range(shape.width):
                effect = 1 + 0.5 * uniform((((number << 8) + f << 8) + c << 12) + x)
                effect *= 4.0 if leads and (x - c) % min(shape.n_causes, shape.width) == 0 else 1.0
                parameters[shape.first_effect + x, c] = effect / (
                    1 if form <= SHIFT else 2 * shape.width
                )
        for t in range(len(shape.bounds) - 1):
            size = 0.0
            for slot in range(shape.bounds[t], shape.bounds[t + 1]):
                size += patterns.margins[slot]
            for slot in range(shape.bounds[t], shape.bounds[t + 1]):
                for c in range(shape.n_causes if form == FULL else 1):
                    effect = parameters[shape.first_effect + shape.states[slot], c]
                    parameters[slot, c] = patterns.margins[slot] / size
                    parameters[slot, c] *= effect if form == FULL else 1.0


@kernel
def climb(
    patterns: Patterns, mixture: Mixture, guess: Floats, max_cycles: int, needed: float, goal: float
) -> tuple[float, float]:
    """Go on until the log-likelihood is at its maximum, or `needed` is out of its reach.
    Far short of `goal`, the maximum need not be met so closely.

    Returns it, and what more it might gain. A cycle is one of Varadhan and Roland's SQUAREM: two
    steps, a leap along the curve through them, and a step. In the very first step, each pattern's
    lanes are weighed by its row of `guess`, if there is one.
    """
    values = mixture.values
    parameters, first, second = values[PARAMETERS], values[_FIRST], values[_SECOND]
    likelihood, longest, gain, outlook = -np.inf, 4.0, 0.0, np.inf
    cycle, stage = 0, 2
    while True:
        _expect(patterns, mixture, guess)
        guess = guess[:0]
        if stage == 0:
            reached = weighted_logs(patterns.weights, mixture.totals)
            if reached < likelihood - TOLERANCE and longest > 1:  # the leap went too far
                _copy(second, parameters)
                longest = 1.0
                continue
            if cycle:
                outlook, gain = _OUTLOOK * max(reached - likelihood, gain / 2), reached - likelihood
            likelihood = reached
            is_settled = outlook < max(TOLERANCE, _SHARE_OF_GAP * (goal - likelihood))
            if is_settled or likelihood + outlook < needed or cycle == max_cycles:
                return likelihood, outlook
        if stage < 2:
            _copy(parameters, second if stage else first)
        _maximise(patterns, mixture)
        if stage == 1:
            _leap(first, second, parameters, longest)
            longest, cycle = 3 * longest, cycle + 1
        stage = (stage + 1) % 3


@inner
def _copy(source: Floats, target: Floats) -> None:
    for place in range(0, source.size, LANES):
        store(target, 0, place, load(source, 0, place))


@inner
def _leap(first: Floats, second: Floats, third: Floats, longest: float) -> None:
    """Overwrite `third` with the leap's end, and keep its old value in `second`."""
    speed = bend = spread(1e-300)
    for place in range(0, third.size, LANES):
        a, b, c = load(first, 0, place), load(second, 0, place), load(third, 0, place)
        scale, curve = 1.0 / c, c - 2.0 * b + a
        speed, bend = speed + (b - a) * (b - a) * scale, bend + curve * curve * scale
    stride = min(max(math.sqrt(total(speed) / total(bend)), 1.0), longest)
    for place in range(0, third.size, LANES):
        a, b, c = load(first, 0, place), load(second, 0, place), load(third, 0, place)
        end = a + 2 * stride * (b - a) + stride * stride * (c - 2.0 * b + a)
        store(second, 0, place, c)
        store(third, 0, place, larger(end, 0.25 * c))


@inner
def _expect(patterns: Patterns, mixture: Mixture, guess: Floats) -> None:
    """From the parameters to each pattern's probability, and to expected counts."""
    parameters, tables = mixture.values[PARAMETERS], by_lane(mixture, TABLES)
    counts, width = by_lane(mixture, COUNTS), mixture.values.shape[2]
    for f in range(len(mixture.forms)):
        shape = shape_of(patterns, mixture, f)
        if f < len(mixture.states):
            _normalise(shape, mixture.states[f], parameters, 0.0, mixture.values[TABLES])
        else:
            tabulate(mixture.forms[f], shape, parameters, mixture.values[TABLES])
        for slot in range(shape.bounds[0], shape.bounds[-1]):
            for lane in range(mixture.causes.shape[1] * (len(mixture.states) > 1)):
                cause = np.uint64(mixture.causes[f, lane])
                tables[np.uint64(slot), lane] = mixture.values[TABLES, np.uint64(slot), cause]
            for lane in range(0, width, LANES):
                store(mixture.values[COUNTS], slot, lane, 0.0)
                store(counts, slot, lane, 0.0)
    _multiply_halves(patterns, tables, mixture.factors[0], mixture.factors[1], False)
    # With constants for these, the commonest case compiles to a loop without inner ones.
    if width == LANES and len(guess) == 0:
        _join_halves(patterns, mixture, guess, False, LANES)
    else:
        _join_halves(patterns, mixture, guess, len(guess) > 0, width)
    _multiply_halves(patterns, counts, mixture.factors[0], mixture.factors[1], True)
    for f in range(len(mixture.forms) * (len(mixture.states) > 1)):
        shape = shape_of(patterns, mixture, f)
        for lane in range(mixture.causes.shape[1]):
            cause = np.uint64(mixture.causes[f, lane])
            for slot in range(shape.bounds[0], shape.bounds[-1]):
                mixture.values[COUNTS, np.uint64(slot), cause] += counts[np.uint64(slot), lane]


@inlined
def _multiply_halves(
    patterns: Patterns, by_slot: Floats, factors: Floats, shares: Floats, back: bool
) -> None:
    """Multiply the tables of each part or, going back, hand its expected counts to them."""
    slots, n_first = patterns.slots, patterns.halves[0, 1]
    for lane in range(0, factors.shape[1], LANES):
        for part in range(len(factors)):
            i = np.uint64(patterns.parts[part])
            first, last = (
                (0, patterns.middle) if part < n_first else (patterns.middle, slots.shape[1])
            )
            product = load(factors, part, lane) * load(shares, part, lane) if back else spread(1.0)
            for f in range(first, last):
                if back:
                    add_to(by_slot, slots[i, np.uint64(f)], lane, product)
                else:
                    product *= load(by_slot, slots[i, np.uint64(f)], lane)
            if not back:
                store(factors, part, lane, product)
                store(shares, part, lane, 0.0)


@inlined
def _join_halves(
    patterns: Patterns, mixture: Mixture, guess: Floats, guessed: bool, width: int
) -> None:
    """Each part's share is what its factor must be multiplied by to give its expected counts."""
    factors, shares, halves = mixture.factors[0], mixture.factors[1], patterns.halves
    for i in range(len(halves)):
        a, b, sums = halves[i, 0], halves[i, 1], spread(1e-300)
        for lane in range(0, width, LANES):
            product = load(factors, a, lane) * load(factors, b, lane)
            sums += product * load(guess, i, lane) if guessed else product
        mixture.totals[i] = probability = total(sums)
        for lane in range(0, width, LANES):
            scale = spread(patterns.weights[i] / probability)
            scale = scale * load(guess, i, lane) if guessed else scale
            left, right = load(factors, a, lane), load(factors, b, lane)
            add_to(shares, a, lane, scale * right)
            add_to(shares, b, lane, scale * left)


@inner
def _maximise(patterns: Patterns, mixture: Mixture) -> None:
    """From expected counts to better parameters."""
    values = mixture.values
    counts, parameters = values[COUNTS], values[PARAMETERS]
    for f in range(len(mixture.forms)):
        shape = shape_of(patterns, mixture, f)
        if f < len(mixture.states):
            _normalise(shape, mixture.states[f], counts, SMOOTHING, parameters)
        else:
            refit(mixture.forms[f], shape, counts, parameters, values[TABLES], values[_SUMS])


@inner
def _normalise(shape: Shape, n_states: int, source: Floats, extra: float, target: Floats) -> None:
    """A hidden variable's table, whose own states lie along the causes."""
    for slot in range(shape.bounds[0], shape.bounds[-1]):
        for first in range(0, shape.n_causes, n_states):
            size = 0.0
            for c in range(first, first + n_states):
                size += source[slot, np.uint64(c)] + extra
            for c in range(first, first + n_states):
                target[slot, np.uint64(c)] = (source[slot, np.uint64(c)] + extra) / size
