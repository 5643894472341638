"""EM for the tables around one connected group of hidden nodes, on distinct complete rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from confoundry.errors import InputError
from confoundry.models.elimination import MAX_CELLS, Elimination
from confoundry.models.tables import (
    Array,
    Codes,
    Family,
    distinct_rows,
    estimate,
    safe_log,
)

_SCHEDULE = ((12, 12), (4, 40), (1, 1000))  # how many starts go on, and for how many steps
_SEARCH_ROWS = 20_000  # the starts compete on a sample of this size
_TOLERANCE = 1e-7  # nats a row and a step
_WORK = 300_000_000  # cells visited in one climb
_MIN_STEPS = 10


@dataclass(frozen=True)
class GroupFit:
    """The tables of the group's nodes and of their children, by node."""

    tables: dict[int, Array]
    log_likelihood: float

    def bic(self, n_rows: int) -> float:
        free = sum(table.size - table.size // table.shape[-1] for table in self.tables.values())
        return self.log_likelihood - free * math.log(max(n_rows, 1)) / 2


def fit_group(
    families: Sequence[Family],
    states: Sequence[int],
    group: int,
    codes: Codes,
    rng: np.random.Generator,
) -> GroupFit:
    """The best of several random starts. `codes` has no blank in the group's families."""
    plan = Elimination(families, states, group)
    if plan.n_cells > MAX_CELLS:
        raise InputError(
            f"{group.bit_count()} hidden variables share so many children that their tables cannot "
            f"be fitted: over {MAX_CELLS:,} joint states a row. Learn a sparser graph."
        )
    n_rows = codes.shape[1]
    sampled = n_rows > _SEARCH_ROWS
    rows = _Rows(plan, codes[:, rng.choice(n_rows, _SEARCH_ROWS, False)] if sampled else codes)
    fits = [GroupFit(_random_tables(plan, rng), 0) for _ in range(_SCHEDULE[0][0])]
    for kept, steps in _SCHEDULE:
        fits = [rows.climb(fit.tables, steps) for fit in fits[:kept]]
        fits.sort(key=lambda fit: -fit.log_likelihood)
    return _Rows(plan, codes).climb(fits[0].tables, _SCHEDULE[-1][1]) if sampled else fits[0]


def _random_tables(plan: Elimination, rng: np.random.Generator) -> dict[int, Array]:
    """Rows that differ by the hidden parents alone, so that a state starts with one meaning."""
    tables = {}
    for node, family in plan.families.items():
        shape = [plan.states[v] for v in family]
        varied = [1 if v in plan.known else plan.states[v] for v in family[:-1]]
        concentration = np.full(shape[-1], 1.0 if node in plan.known else 10.0)
        tables[node] = np.broadcast_to(rng.dirichlet(concentration, varied), shape).copy()
    return tables


class _Rows:
    """The distinct rows of a group's families, with their frequencies."""

    def __init__(self, plan: Elimination, codes: Codes) -> None:
        first, inverse = distinct_rows(plan.known, plan.states, codes)
        self._plan, self._codes = plan, codes[:, first]
        self._weights = np.bincount(inverse).astype(float)
        self._batches = list(plan.batches(len(first)))
        # The cells of several batches are found anew each time, to bound the memory.
        self._places = plan.locate(self._codes) if len(self._batches) == 1 else None

    def climb(self, tables: dict[int, Array], steps: int) -> GroupFit:
        """Over-relaxed EM: each step goes further past the last, until one loses ground."""
        size = sum(table.size for table in tables.values())
        cost = len(self._weights) * self._plan.n_cells * len(tables) + size
        best, plain, stride = -math.inf, tables, 1.0
        for _ in range(min(steps, max(_WORK // cost, _MIN_STEPS))):
            log_likelihood, updated = self._step(tables)
            if log_likelihood < best and stride > 1:
                tables, stride = plain, 1.0
                continue
            gain, best, plain = log_likelihood - best, log_likelihood, updated
            if gain < _TOLERANCE * self._weights.sum() and stride > 2:
                break
            stride = min(stride * 1.5, 50)
            tables = {node: _extrapolate(tables[node], plain[node], stride) for node in tables}
        return GroupFit(plain, best)

    def _step(self, tables: dict[int, Array]) -> tuple[float, dict[int, Array]]:
        total = 0.0
        counts = {node: np.zeros(table.shape) for node, table in tables.items()}
        for batch in self._batches:
            places = self._places or self._plan.locate(self._codes[:, batch])
            log_likelihood, expected = self._plan.expect(tables, places, self._weights[batch])
            total += log_likelihood
            for node in counts:
                counts[node] += expected[node]
        # With the term of `estimate`'s imaginary row, a plain step never lowers the total.
        total += sum(float(safe_log(table).mean()) for table in tables.values())
        return total, {node: estimate(table) for node, table in counts.items()}


def _extrapolate(old: Array, new: Array, stride: float) -> Array:
    logs = (1 - stride) * safe_log(old) + stride * safe_log(new)
    table = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return table / table.sum(axis=-1, keepdims=True)
