"""Linear dependence between columns of any kind, on the rows that have them all.

A label column enters as the indicators of its states, as in the degenerate Gaussian model of
Andrews, Ramsey and Cooper (2019).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri
from scipy.stats import rankdata

from confoundry.data.table import MISSING, Table

type Floats = NDArray[np.float64]

# Of a term's variance, the share below which it is taken for a function of the others.
_NEGLIGIBLE = 1e-10


@dataclass(frozen=True)
class Dependence:
    """The partial canonical correlations of two variables, and the ranks of the three sides."""

    correlations: Floats
    rows: int
    ranks: tuple[int, int]
    given_rank: int

    @property
    def degrees(self) -> int:
        return self.ranks[0] * self.ranks[1]

    @property
    def information(self) -> float:
        """The conditional mutual information, in nats a row."""
        return float(-np.log1p(-(self.correlations**2)).sum() / 2)


class LinearModel:
    def __init__(self, table: Table, normal_scores: bool) -> None:
        terms = [_terms(table, variable, normal_scores) for variable in range(table.n_variables)]
        ends = np.cumsum([len(block) for block in terms])
        self._places = [range(end - len(b), end) for end, b in zip(ends, terms, strict=True)]
        self._terms = np.concatenate(terms)
        self._present = np.array([~np.isnan(block[0]) for block in terms])
        self._covariance = _covariance(self._terms) if self._present.all() else None

    def dependence(self, a: int, b: int, given: Sequence[int]) -> Dependence:
        variables = [a, b, *given]
        places = [place for variable in variables for place in self._places[variable]]
        if self._covariance is None:
            complete = self._terms[places].compress(self._present[variables].all(axis=0), axis=1)
            covariance, rows = _covariance(complete), complete.shape[1]
        else:
            covariance, rows = self._covariance[places][:, places], self._terms.shape[1]
        split = len(self._places[a])
        end = split + len(self._places[b])
        explained = covariance[:end, end:] @ _whitener(covariance[end:, end:])
        residual = covariance[:end, :end] - explained @ explained.T
        first, second = _whitener(residual[:split, :split]), _whitener(residual[split:, split:])
        correlations = np.linalg.svdvals(first.T @ residual[:split, split:] @ second)
        ranks = first.shape[1], second.shape[1]
        return Dependence(correlations.clip(max=1 - _NEGLIGIBLE), rows, ranks, explained.shape[1])


def _terms(table: Table, variable: int, normal_scores: bool) -> Floats:
    """One row for each term of a variable, with a variance of 1 at most and NaN for a blank."""
    if variable not in table.numbers:
        codes = table.codes[variable]
        states = np.arange(max(len(table.labels[variable]) - 1, 1))
        return np.where(codes == MISSING, np.nan, codes == states[:, None])
    values = table.numbers[variable]
    present = np.isfinite(values)
    terms, seen = np.full((1, len(values)), np.nan), values[present]
    if normal_scores:
        seen = ndtri(rankdata(seen) / (len(seen) + 1))
    terms[0, present] = (seen - seen.mean()) / seen.std() if seen.size and np.ptp(seen) else 0
    return terms


def _covariance(terms: Floats) -> Floats:
    rows = max(terms.shape[1], 1)
    centred = terms - terms.sum(axis=1, keepdims=True) / rows
    return centred @ centred.T / rows


def _whitener(covariance: Floats) -> Floats:
    """Maps the terms to uncorrelated ones of variance 1, and leaves out those that do not vary."""
    variances, axes = np.linalg.eigh(covariance)
    kept = variances > _NEGLIGIBLE
    return axes[:, kept] / np.sqrt(variances[kept])
