"""Completing a sample: its blanks, and the true values behind wrong labels and outlying numbers."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from statistics import median

import numpy as np

from confoundry.graphs.causal import Pair
from confoundry.kernels.arrays import Flags, Floats
from confoundry.models.gibbs import number_confusion
from confoundry.models.sample import Sample
from confoundry.scores.errors import LOWEST_RATE, suspect_chains
from confoundry.search.budget import Budget
from confoundry.search.misfit import count_triangles
from confoundry.search.redrawing import Redrawing
from confoundry.search.structure import Structure

# The first DAG of a table with errors pays this many times BIC's price for each row.
_FIRST_PENALTY_A_ROW = 1 / 1200
# A rate that starts too high comes down faster than one too low goes up.
_FIRST_RATE_MARGIN = 1.5
_FIRST_RATE_OF_NUMBERS = 0.05
# A correction is kept if it parts more than so many chains, or opens triangles worth as much.
_ENOUGH_CHAINS, _TRIANGLES_A_CHAIN = 3, 4
_EASED_ROUNDS = 8
_LAST_ROUNDS = 3
_SWEEPS = 2
# Little may tell how a column with few neighbours is recorded, so each is held to the common rate
# by imaginary rows, as a share of the real ones.
_SHARED_ROWS = 0.05
_LEAST_RATE = 1e-4


class Completion:
    """`sample` has no blanks. If its labels were corrected, `rates` holds each one's errors."""

    def __init__(self, seen: Sample, finds_errors: bool, budget: Budget, seed: int) -> None:
        self._seen, self._budget, self._seed = seen, budget, seed
        self.sample, self.rates = seen, dict[int, float]()
        if seen.levels.min() < 0:
            _fill_blanks(self._draws)
            self.sample = self._draws.sample
        is_open = finds_errors and not budget.spent()
        self._chains = suspect_chains(seen, self.sample) if is_open else {}
        if self._chains and self._is_promising() and self._found_rates:
            arcs = self._draws.arcs
            if self._suffices(len(self._left_apart(arcs)), count_triangles(arcs)):
                self.sample, self.rates = self._draws.sample, self._found_rates

    def best_structure(self, search: Callable[[Sample], Structure]) -> Structure:
        """Errors that few chains show can still pass for a hidden variable with many children. If
        the correction does away with one, it is kept after all."""
        structure = search(self.sample)
        if self.rates or len(self._chains) < 2 or not _count_hubs(structure):
            return structure
        if self._found_rates and not self._budget.spent():
            rival = search(corrected := self._draws.sample)
            if _count_hubs(rival) < _count_hubs(structure) and not self._budget.spent():
                self.sample, self.rates = corrected, self._found_rates
                return rival
        return structure

    @cached_property
    def _draws(self) -> Redrawing:
        return Redrawing(self._seen, self._budget, self._seed)

    @cached_property
    def _found_rates(self) -> dict[int, float]:
        """Correct the draws. Empty if that finds too few errors to speak of."""
        rates = _correct_labels(self._draws, _FIRST_RATE_MARGIN * median(self._chains.values()))
        return rates if rates and median(rates.values()) > LOWEST_RATE else {}

    @cached_property
    def _arcs_as_recorded(self) -> Flags:
        plain = Redrawing(self.sample, self._budget, self._seed)
        plain.learn("dirichlet", 1.0)
        return plain.arcs

    def _is_promising(self) -> bool:
        """Bins keep only part of a number, so its chain may be none of the network's. Among few
        chains, such a one counts only if the DAG joins its ends."""
        if len(self._chains) > _ENOUGH_CHAINS:
            return True
        apart = self._left_apart(self._arcs_as_recorded)
        n_doubtful = sum(not self._seen.quantities.keys().isdisjoint(ends) for ends in apart)
        return self._suffices(len(self._chains) - n_doubtful, 0)

    def _left_apart(self, arcs: Flags) -> list[Pair]:
        return [(a, b) for a, b in self._chains if not (arcs[a, b] or arcs[b, a])]

    def _suffices(self, n_chains: int, n_triangles_left: int) -> bool:
        """Errors join the ends of chains and close triangles, which the correction must undo."""
        lacking = _TRIANGLES_A_CHAIN * (_ENOUGH_CHAINS - n_chains)
        return lacking < 0 or count_triangles(self._arcs_as_recorded) - n_triangles_left > lacking


def _count_hubs(structure: Structure) -> int:
    return sum(len(one.children) > 2 and not one.continuous for one in structure.hidden)


def without_outliers(sample: Sample, budget: Budget, seed: int) -> tuple[Sample, float]:
    """A complete sample with other values for the numbers that do not suit their rows, and the
    share of those. A wrong number shows more plainly than a wrong label, and needs fewer rounds."""
    draws, noisy = Redrawing(sample, budget, seed), sample.measurements
    rates = np.full(len(noisy), _FIRST_RATE_OF_NUMBERS)
    for _ in _rounds(draws, _EASED_ROUNDS // 2, 1):
        for done in range(_SWEEPS + 1):
            held = np.maximum((rates + rates.mean()) / 2, _LEAST_RATE)
            draws.sweep(dict(zip(noisy, map(number_confusion, held), strict=True)), not done)
            rates = (draws.chains.levels[noisy] != sample.levels[noisy]).mean(axis=1)
    redrawn = draws.sample
    return redrawn.rescaled(), float((redrawn.levels[noisy] != sample.levels[noisy]).mean())


def _fill_blanks(draws: Redrawing) -> None:
    """The more is blank, the more slowly the first, independent, filling is forgotten, and the
    more the draws overstate an arc that they were drawn under. That filling is no
    network's, so the first DAGs are sparse, or they would keep the arcs that describe it."""
    slowness = 1 / (1 - min((draws.seen.levels < 0).mean(axis=1).max(), 0.8))
    for done in range(n_rounds := math.ceil(_LAST_ROUNDS * math.sqrt(slowness))):
        if draws.budget.spent():
            return
        draws.budget.report("filling blanks", done / n_rounds)
        easing = 1 - 2 * done / n_rounds
        draws.learn("bic" if easing > 0 else "dirichlet", slowness ** (1 + max(easing, 0)))
        for _ in range(math.ceil(2 * slowness**2)):
            draws.sweep({})


def _correct_labels(draws: Redrawing, rate: float) -> dict[int, float]:
    seen, history = draws.seen, []
    noisy = np.flatnonzero(~seen.is_numeric & (seen.n_levels > 1)).tolist()
    confusions = {v: _even_confusion(seen.n_levels[v], rate) for v in noisy}
    for done in _rounds(draws, _EASED_ROUNDS, _LAST_ROUNDS):
        # While the DAG is still too sparse, a column's own rate would make up for that.
        shared = _SHARED_ROWS * seen.n_rows * (10 if done < _LAST_ROUNDS else 1)
        for _ in range(_SWEEPS if done < _EASED_ROUNDS else 2 * _SWEEPS):
            draws.sweep(confusions)
            counts = [draws.chains.recorded_as(v) for v in noisy]
            history.append([1 - table.trace() / max(table.sum(), 1) for table in counts])
            common = max(sum(history[-1]) / len(noisy), _LEAST_RATE)
            even = {size: _even_confusion(size, common) for size in set(map(len, counts))}
            for v, table in zip(noisy, counts, strict=True):
                table += shared / len(table) * even[len(table)]
                confusions[v] = table / table.sum(axis=1, keepdims=True)
    rates = np.mean(history[-2 * _SWEEPS :], axis=0).tolist() if history else ()
    return dict(zip(noisy, rates, strict=False))


def _rounds(draws: Redrawing, n_eased: int, n_last: int) -> Iterator[int]:
    """Learn a DAG for each round. The penalty starts heavy and is eased, or false arcs would
    explain the errors away."""
    first = max(draws.seen.n_rows * _FIRST_PENALTY_A_ROW, 2.5)
    for done, penalty in enumerate([*np.geomspace(first, 1, n_eased), *[1.0] * n_last]):
        if draws.budget.spent():
            return
        draws.budget.report("correcting recording errors", done / (n_eased + n_last))
        draws.learn("bic" if done < n_eased else "dirichlet", penalty)
        yield done


def _even_confusion(n_states: int, rate: float) -> Floats:
    return np.where(np.eye(n_states, dtype=bool), 1 - rate, rate / (n_states - 1))
