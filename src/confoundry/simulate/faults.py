"""Faults of recording: wrong cells, blank cells and repeated rows.

Each column's faults have their own random streams, and what they need to know of a column's
distribution comes from a probe sample of fixed size. So a smaller sample stays a prefix of a larger
one, and the cells that a lower rate spoils are among those that a higher one does.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from confoundry.data.table import MISSING
from confoundry.errors import InputError
from confoundry.models.cells import Array
from confoundry.simulate.ancestral import AnyNetwork, Column, draw_columns
from confoundry.simulate.spec import ModelSpec

type Columns = Sequence[Column]
type Masks = Iterator[NDArray[np.bool_]]

_PROBE_ROWS = 20_000
_BLOCK_COLUMNS = 5
_COLUMNS_PER_DRIVER = 5
_PROBE, _RATES, _WRONG, _VALUE, _BLANK = range(1, 6)  # the random streams


@dataclass(frozen=True)
class Faults:
    """How a sample is spoilt, as in `ModelSpec`. A kind is None where its share is 0."""

    errors: float = 0.0
    error_kind: str | None = None
    blanks: float = 0.0
    blank_kind: str | None = None
    copies: int = 1


def faults_of(spec: ModelSpec, n_columns: int) -> Faults:
    """The faults that the spec asks for, if a table of so many columns can have them."""
    if spec.blanks and spec.blank_kind == "dependent":
        most = 1 - _n_drivers(n_columns) / n_columns
        if spec.blanks >= most:
            raise InputError(
                f"With blank_kind=dependent, blanks must be under {most:.2f} for {spec.network}, "
                "since the columns that decide on them stay complete. Ask for fewer blanks."
            )
    return Faults(
        float(spec.errors),
        spec.error_kind if spec.errors else None,
        float(spec.blanks),
        spec.blank_kind if spec.blanks else None,
        int(spec.copies),
    )


def spoil(columns: Columns, network: AnyNetwork, faults: Faults, seed: int) -> list[Column]:
    """The network's first columns with errors, then blanks, and then each row repeated."""
    if faults.error_kind or faults.blank_kind:
        probe_seed = int(_stream(seed, _PROBE).integers(2**63))
        probe = draw_columns(network, _PROBE_ROWS, probe_seed)[: len(columns)]
    if faults.error_kind:
        n_states = [len(labels) for labels in network.labels]
        columns = _with_errors(columns, probe, n_states, faults, seed)
        probe = _with_errors(probe, probe, n_states, faults, seed)
    if faults.blank_kind:
        masks = BLANK_KINDS[faults.blank_kind](columns, probe, faults.blanks, seed)
        columns = [
            np.where(mask, np.nan if column.dtype == float else MISSING, column)
            for column, mask in zip(columns, masks, strict=True)
        ]
    return repeated(columns, faults.copies)


def repeated(columns: Columns, copies: int) -> list[Column]:
    return list(columns) if copies == 1 else [np.repeat(column, copies) for column in columns]


def _stream(seed: int, purpose: int, column: int = 0) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, column)))


def _spread(rate: float, ranks: Array) -> Array:
    """Rates that rise with ranks between 0 and 1, as steeply as keeps their mean at `rate`."""
    return rate + min(rate, 1 - rate) * (2 * ranks - 1)


def _with_errors(
    columns: Columns, probe: Columns, n_states: list[int], faults: Faults, seed: int
) -> list[Column]:
    rates, change = np.full(len(columns), faults.errors), _any_other
    if faults.error_kind == "uneven":
        ranks = (_stream(seed, _RATES).permutation(len(columns)) + 0.5) / len(columns)
        rates, change = _spread(faults.errors, ranks), _slip
    return [
        np.where(
            _stream(seed, _WRONG, v).random(len(column)) < rates[v],
            change(column, probe[v], n_states[v], _stream(seed, _VALUE, v)).astype(column.dtype),
            column,
        )
        for v, column in enumerate(columns)
    ]


def _any_other(column: Column, probe: Column, n_states: int, rng: np.random.Generator) -> Column:
    """Any other state, or a fresh draw from a numeric column's own distribution."""
    uniform = rng.random(len(column))
    if n_states == 0:
        return np.interp(uniform, np.linspace(0, 1, len(probe)), np.sort(probe))
    return (column + 1 + (uniform * (n_states - 1)).astype(int)) % n_states


def _slip(column: Column, probe: Column, n_states: int, rng: np.random.Generator) -> Column:
    """A neighbouring state, or the number plus Gaussian noise as wide as its column."""
    if n_states == 0:
        return column + probe.std() * rng.standard_normal(len(column))
    step = np.where(rng.random(len(column)) < 0.5, -1, 1)
    outside = (column + step < 0) | (column + step >= n_states)
    return (column + np.where(outside, -step, step)).clip(0, n_states - 1)


def at_random(columns: Columns, probe: Columns, share: float, seed: int) -> Masks:
    for v, column in enumerate(columns):
        yield _stream(seed, _BLANK, v).random(len(column)) < share


def dependent(columns: Columns, probe: Columns, share: float, seed: int) -> Masks:
    """The higher a cell of one of the first columns, the likelier a blank in some of the others.

    Those first columns stay complete, so the blanks are missing at random in Rubin's sense.
    """
    n_drivers = _n_drivers(len(columns))
    rate = share * len(columns) / (len(columns) - n_drivers)
    rates = [_spread(rate, _mid_ranks(columns[v], probe[v])) for v in range(n_drivers)]
    for v, column in enumerate(columns):
        uniform = _stream(seed, _BLANK, v).random(len(column))
        yield uniform < (0 if v < n_drivers else rates[v % n_drivers])


def in_blocks(columns: Columns, probe: Columns, share: float, seed: int) -> Masks:
    """Runs of neighbouring columns go blank together, like a skipped page of a form."""
    n_blocks = max(2, round(len(columns) / _BLOCK_COLUMNS))
    for number, block in enumerate(np.array_split(range(len(columns)), n_blocks)):
        mask = _stream(seed, _BLANK, number).random(len(columns[0])) < share
        yield from [mask] * len(block)


def _n_drivers(n_columns: int) -> int:
    return max(1, n_columns // _COLUMNS_PER_DRIVER)


def _mid_ranks(column: Column, probe: Column) -> Array:
    """The share of the probe below each value, with half of its ties: 0.5 on average."""
    ordered = np.sort(probe)
    below, up_to = ordered.searchsorted(column, "left"), ordered.searchsorted(column, "right")
    return (below + up_to) / (2 * len(probe))


ERROR_KINDS = ("even", "uneven")
BLANK_KINDS: dict[str, Callable[[Columns, Columns, float, int], Masks]] = {
    "random": at_random,
    "dependent": dependent,
    "blocks": in_blocks,
}
