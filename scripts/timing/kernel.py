"""The counting kernel beside the speed at which this machine reads memory."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from confoundry.kernels.columns import make_columns
from confoundry.kernels.counting import count_extensions
from confoundry.simulate.sampling import sample
from timing.fits import warmed
from timing.forked import measure
from timing.inputs import model_of
from timing.measurement import Measurement
from timing.rows import Row

_GIGABYTE = 10**9


def bandwidth(quick: bool) -> Iterator[Row]:
    """Seconds a gigabyte: `count_extensions` on alarm's bitsets, and NumPy on an array of 1 GB."""
    warmed("dag")
    volume = _GIGABYTE // (1000 if quick else 20)
    memory = _memory_pass(_GIGABYTE // 100 if quick else _GIGABYTE)
    model = model_of("alarm")
    for rows in (2000,) if quick else (20_000, 1_000_000):
        table = sample(model, rows)
        columns = make_columns(table.codes, table.n_states)
        for size in (1, 2, 4):
            family, extras = np.arange(size), np.arange(size, table.n_variables)
            count = partial(count_extensions, columns, family, extras)
            ours = _per_gigabyte(count, columns.bits.nbytes, volume)
            case = f"{rows:,} rows ({columns.bits.nbytes / 10**6:.2g} MB), family of {size}"
            note = (
                f"{1 / ours.seconds:.2f} GB/s against {1 / memory.seconds:.1f}; "
                f"{table.n_states[family].prod()} cells, each against {len(extras)} variables"
            )
            yield Row(case, "count_extensions", ours, "NumPy pass", memory, note)


def _memory_pass(n_bytes: int) -> Measurement:
    words = np.ones(n_bytes // 8, np.int64)
    return _per_gigabyte(partial(np.bitwise_or.reduce, words), n_bytes, n_bytes)


def _per_gigabyte(read: Callable[[], object], n_bytes: int, volume: int) -> Measurement:
    """`read` passes over `n_bytes`, and is repeated until it has covered about `volume`."""
    passes = max(1, volume // n_bytes)

    def work() -> None:
        for _ in range(passes):
            read()

    measurement = measure(work)
    return replace(measurement, seconds=measurement.seconds * _GIGABYTE / (passes * n_bytes))
