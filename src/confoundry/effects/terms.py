"""The columns through which variables enter a regression."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.special import ndtr, ndtri

from confoundry.data.table import MISSING, Table
from confoundry.kernels.arrays import Flags, Floats, Ints

# Whole numbers with so few values cost little as free categories, which assume nothing.
FEW_VALUES = 8
MAX_INDICATORS = 60
_SPLINE_ROWS = 2_000
_GRID = np.linspace(-2.5, 2.5, 25)  # the normal scores between which ranks are interpolated


def seen(table: Table, variable: int) -> Flags:
    return table.codes[variable] != MISSING


def numbers_of(table: Table, variable: int) -> Floats:
    """The values of a numeric variable, or of one with a scale. A blank is NaN."""
    if variable in table.numbers:
        return table.numbers[variable]
    return np.append(table.scales[variable], np.nan)[table.codes[variable]]


def is_quantity(table: Table, variable: int) -> bool:
    many = len(table.labels[variable]) > FEW_VALUES
    return variable in table.numbers or (many and variable in table.scales)


def main_terms(table: Table, variable: int, most: int = MAX_INDICATORS) -> Floats:
    """A quantity itself, or at most `most` indicators of labels. Centred, with 0 for a blank."""
    if not is_quantity(table, variable):
        return indicators(table.codes[variable], most)
    values = numbers_of(table, variable)
    return standardised(values, values)[:, None]


def bent_terms(table: Table, variable: int) -> Floats:
    """What a quantity's curve adds to its line. Labels have no such terms."""
    if not is_quantity(table, variable):
        return np.empty((table.n_rows, 0))
    values = numbers_of(table, variable)
    return spline(values, values)


def indicators(codes: np.ndarray, most: int = MAX_INDICATORS) -> Floats:
    """One column for each of the commonest labels but the first."""
    known = codes != MISSING
    counts = np.bincount(codes[known])
    states = np.argsort(-counts, kind="stable")[1 : min(most + 1, np.count_nonzero(counts))]
    return ((codes == states[:, None]) - (counts[states] / known.sum())[:, None]).T * known[:, None]


def standardised(values: Floats, sample: Floats) -> Floats:
    """In the sample's standard deviations from its mean, with 0 for a blank."""
    sample = sample[~np.isnan(sample)]
    if not len(sample):
        return np.zeros(len(values))
    return np.where(np.isnan(values), 0, (values - sample.mean()) / (sample.std() or 1))


def normal_scores(values: Floats) -> Floats:
    """The values that a standard normal sample with these ranks would have."""
    known, scores = ~np.isnan(values), values.copy()
    _, level, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    scores[known] = ndtri((np.cumsum(counts) - counts / 2) / known.sum())[level]
    return scores


def spline(values: Floats, sample: Floats) -> Floats:
    """A natural cubic spline less its line, in columns that are orthonormal on the sample.

    It bends along the sample's normal scores, where a skewed quantity's effects are smooth.
    """
    points = standardised(values, sample)
    sample = np.sort(standardised(sample, sample)[:: max(1, len(sample) // _SPLINE_ROWS)])
    if len(sample) < 3:
        return np.empty((len(values), 0))
    levels, level = np.unique(sample[(ndtr(_GRID) * len(sample)).astype(int)], return_inverse=True)
    scores = np.bincount(level, _GRID) / np.bincount(level)
    places = np.linspace(0.025, 0.975, min(3 + round(len(values) ** 0.2 / 2), 9))
    knots = np.unique(np.interp(sample[(places * len(sample)).astype(int)], levels, scores))

    def columns(at: Floats) -> Floats:
        scored = np.interp(at, levels, scores)
        past = np.maximum(scored - knots[:, None], 0)
        cubes = past * past * past
        slopes = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
        return np.vstack([np.ones_like(at), at, scored, slopes[:-1] - slopes[-1:]])

    own = columns(sample)
    gram = own @ own.T / len(sample)
    # Rows of this matrix take the constant and the line out of the other columns.
    bends = np.hstack([-gram[2:, :2] @ np.linalg.pinv(gram[:2, :2]), np.eye(len(gram) - 2)])
    sizes, axes = np.linalg.eigh(bends @ gram @ bends.T)
    varying = np.flatnonzero(sizes > 1e-8)[::-1]
    return ((axes[:, varying] / np.sqrt(sizes[varying])).T @ bends @ columns(points)).T


def products(these: Floats, those: Floats) -> Floats:
    """Each column of the one times each of the other."""
    return (these[:, :, None] * those[:, None, :]).reshape(len(these), -1)


def interactions(terms: Sequence[Floats], most: int) -> Floats:
    """The products of two variables' terms, for the earliest variables that fit into `most`."""
    columns = [terms[0][:, :0]]
    for first, second in sorted(combinations(range(len(terms)), 2), key=max):
        most -= terms[first].shape[1] * terms[second].shape[1]
        if most < 0:
            break
        columns.append(products(terms[first], terms[second]))
    return np.hstack(columns)


def strata(table: Table, variables: Sequence[int]) -> tuple[Ints, int]:
    """Each row's number among the combinations of labels that occur, and how many there are."""
    numbers, count = np.zeros(table.n_rows, np.int64), 1
    for variable in variables:
        radix = len(table.labels[variable]) + 1
        numbers = numbers * radix + table.codes[variable] + 1
        if count * radix > 16 * table.n_rows:
            occurring, numbers = np.unique(numbers, return_inverse=True)
            count = len(occurring)
        else:
            places = np.cumsum(np.bincount(numbers, minlength=1) > 0)
            numbers, count = places[numbers] - 1, int(places[-1])
    return numbers, count


def totals_by(groups: Ints, values: Floats, n_groups: int = 0) -> Floats:
    return np.asarray(np.bincount(groups, values, n_groups), float)


def sums_by(groups: Ints, columns: Floats) -> Floats:
    """The sum of each column in each group."""
    sums = [totals_by(groups, column) for column in columns.T]
    return np.reshape(sums, (len(sums), groups.max() + 1)).T
