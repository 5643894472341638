"""The table of two variables and their parents, and what it says without any iterative fit."""

import math
from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Codes, Floats, Ints
from confoundry.kernels.counting import group_rows
from confoundry.kernels.jit import kernel

# Half a nat for each degree of freedom, and a little more because the tables are sparse.
_CHANCE_GAIN = 0.55


class Side(NamedTuple):
    """One variable of the pair: its state and its parents' configuration in each non-empty cell.

    `counts[j, x]` counts its state x under configuration j.
    """

    states: Ints
    configurations: Ints
    counts: Floats


class PairTable(NamedTuple):
    """The non-empty cells. A stratum is one configuration of the parents of both variables."""

    weights: Floats
    strata: Ints
    n_strata: int
    first: Side
    second: Side


@kernel
def pair_table(codes: Codes, n_states: Ints, first_family: Ints, second_family: Ints) -> PairTable:
    """Each family lists a variable's parents, then the variable."""
    split, total = len(first_family), len(first_family) + len(second_family)
    variables, positions = np.zeros(total, np.int64), np.zeros(total, np.int64)
    parents, sizes = np.zeros(total - 2, np.int64), np.zeros(total, np.int64)
    for i in range(total):
        variables[i] = first_family[i] if i < split else second_family[i - split]
        positions[i], sizes[i] = i, n_states[variables[i]]
    for i in range(total - 2):
        parents[i] = i + (i >= split - 1)
    _, rows, counts = group_rows(codes, n_states, variables)
    cells, weights = np.zeros((total, len(rows)), np.int16), np.zeros(len(rows))
    for cell in range(len(rows)):
        weights[cell] = counts[cell]
        for i in range(total):
            cells[i, cell] = codes[variables[i], rows[cell]]
    strata, stratum_cells, _ = group_rows(cells, sizes, parents)
    first = _side(cells, sizes, positions[:split], weights)
    second = _side(cells, sizes, positions[split:], weights)
    return PairTable(weights, strata, len(stratum_cells), first, second)


@kernel
def _side(cells: Codes, sizes: Ints, family: Ints, weights: Floats) -> Side:
    configurations, firsts, _ = group_rows(cells, sizes, family[:-1])
    states, counts = np.zeros(len(weights), np.int64), np.zeros((len(firsts), sizes[family[-1]]))
    for cell in range(len(weights)):
        states[cell] = cells[family[-1], cell]
        counts[configurations[cell], states[cell]] += weights[cell]
    return Side(states, configurations, counts)


@kernel
def row_shares(counts: Floats) -> Floats:
    """Each row divided by its sum."""
    shares = np.zeros(counts.shape)
    for row in range(len(counts)):
        total = 1e-300
        for count in counts[row]:
            total += count
        for state in range(counts.shape[1]):
            shares[row, state] = counts[row, state] / total
    return shares


@kernel
def log_likelihood(counts: Floats) -> float:
    """The log-likelihood of a conditional table at its maximum."""
    result = 0.0
    for row in counts:
        total = 0.0
        for count in row:
            if count > 0:
                result += count * math.log(count)
                total += count
        if total > 0:
            result -= total * math.log(total)
    return result


@kernel
def saturated_gain(table: PairTable) -> float:
    """What a free table in each stratum gains over the two margins: a bound on any pair model."""
    totals = np.zeros(table.n_strata)
    for cell in range(len(table.weights)):
        totals[table.strata[cell]] += table.weights[cell]
    gain = -log_likelihood(table.first.counts) - log_likelihood(table.second.counts)
    for cell in range(len(table.weights)):
        gain += table.weights[cell] * math.log(table.weights[cell] / totals[table.strata[cell]])
    return gain


@kernel
def evidence_against_arc(weights: Floats, cause: Side, effect: Side) -> float:
    """How much better the effect is predicted if the cause's parents do not reach it.

    Were the arc true, they would reach it through the cause, by an amount that the arc's own
    tables fix. This is the log-likelihood ratio of no reach to that reach.
    """
    n_causes, n_effects = cause.counts.shape[1], effect.counts.shape[1]
    joint = np.zeros((len(effect.counts) * n_causes, n_effects))
    causes, margins = row_shares(cause.counts), row_shares(effect.counts)
    for cell in range(len(weights)):
        row = effect.configurations[cell] * n_causes + cause.states[cell]
        joint[row, effect.states[cell]] += weights[cell]
    # A state of the cause that never met this configuration falls back on the margin.
    for row in range(len(joint)):
        for state in range(n_effects):
            joint[row, state] += 1e-6 * margins[row // n_causes, state]
    through = row_shares(joint)
    evidence = 0.0
    for cell in range(len(weights)):
        configuration, state = effect.configurations[cell], effect.states[cell]
        implied = 0.0
        for value in range(n_causes):
            share = causes[cause.configurations[cell], value]
            implied += share * through[configuration * n_causes + value, state]
        evidence += weights[cell] * math.log(margins[configuration, state] / implied)
    return evidence


@kernel
def conditional_information(table: PairTable) -> float:
    """Rows times the information between the two given all parents, less what chance gives."""
    first, second = table.first, table.second
    a_counts = np.zeros((table.n_strata, first.counts.shape[1]))
    b_counts = np.zeros((table.n_strata, second.counts.shape[1]))
    sizes = np.zeros(table.n_strata)
    for cell in range(len(table.weights)):
        stratum, weight = table.strata[cell], table.weights[cell]
        a_counts[stratum, first.states[cell]] += weight
        b_counts[stratum, second.states[cell]] += weight
        sizes[stratum] += weight
    gain = 0.0
    for cell in range(len(table.weights)):
        stratum, weight = table.strata[cell], table.weights[cell]
        product = a_counts[stratum, first.states[cell]] * b_counts[stratum, second.states[cell]]
        gain += weight * math.log(weight * sizes[stratum] / product)
    for stratum in range(table.n_strata):
        a_seen = b_seen = -1
        for count in a_counts[stratum]:
            a_seen += count > 0
        for count in b_counts[stratum]:
            b_seen += count > 0
        gain -= _CHANCE_GAIN * a_seen * b_seen
    return gain
