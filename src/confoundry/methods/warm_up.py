"""Tiny tables whose fits make Numba load or compile every kernel that a real one may need."""

from collections.abc import Iterator

import numpy as np

from confoundry.data.table import MISSING, Table

_ROWS = 1500


def toy_tables(with_numbers: bool) -> Iterator[Table]:
    """A confounded pair with a parent each and four children of one hidden cause, with a blank;
    a chain with wrong cells; and the first again, with some of its columns as numbers."""
    rng = np.random.default_rng(0)
    coins = rng.integers(2, size=(8, _ROWS), dtype=np.int16)
    c, d, pair_cause, cause = coins[:4]
    codes = np.stack([c, d, c + pair_cause, d + pair_cause, *(cause + coins[4:])])
    codes[0, 0] = MISSING
    names, labels = tuple("abcdefgh"), (("0", "1", "2"),) * len(codes)
    yield Table(names, labels, codes)
    chain = (rng.random((8, _ROWS)) < 0.1).cumsum(axis=0) + rng.integers(2, size=_ROWS)
    yield Table(names, labels, ((chain + (rng.random(chain.shape) < 0.08)) % 2).astype(np.int16))
    if with_numbers:
        numbers = {v: codes[v] + rng.normal(0, 0.3, _ROWS) for v in (1, 2, 4, 5, 6, 7)}
        yield Table(names, labels, codes, numbers)
