"""Sections on what bounds a fit: its rows, and a time limit."""

import math
from collections.abc import Iterator
from functools import partial

import pandas as pd

from confoundry import learn
from confoundry.data.table import Table
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.exports.edges import adjacent_pairs
from timing.fits import time_fit, warmed
from timing.forked import measure
from timing.inputs import FACTORS, KINDS, described, frame_of, table_of
from timing.measurement import Measurement
from timing.rows import Row

_FAST_KINDS = ("labels", "numbers")


def more_rows(quick: bool) -> Iterator[Row]:
    """Ten times the rows of 40 columns, or of 20 for factors. A fit is stopped at 60 s."""
    # The long tables come last, so that no other fit inherits their memory.
    for kind in sorted(KINDS, key=_FAST_KINDS.__contains__):
        network = "random-20" if quick or kind == FACTORS else "random-40"
        rows = 100 if quick else 100_000 if kind in _FAST_KINDS else 10_000
        before = time_fit("latent", table_of(kind, network, rows))
        table = table_of(kind, network, 10 * rows)
        after = time_fit("latent", table)
        note = f"a table of {_megabytes(table):.1f} MB"
        if before.finished and after.finished:
            note += f"; the fit adds {after.added_mb:.0f} MB against {before.added_mb:.0f} MB"
        case = described(kind, table)
        del table
        yield Row(case, "latent", after, "a tenth of the rows", before, note)


def time_limit(quick: bool) -> Iterator[Row]:
    """The search under a limit, and all of `learn`, which also encodes the table first."""
    network, rows, limit = ("child", 500, 0.05) if quick else ("hepar2", 100_000, 2.0)
    allowed, cap = Measurement(limit, math.nan), 8.0
    warmed("latent")
    for kind in KINDS:
        table = table_of(kind, network, rows)
        search = time_fit("latent", table, cap, time_limit=limit)
        outcome = _outcome(search.value.graph, search.value.cut_short) if search.finished else ""
        yield Row(described(kind, table), "search", search, "the limit", allowed, outcome)
        whole = measure(partial(_learn, frame_of(kind, network, rows), limit), cap, 0, keep=True)
        yield Row(described(kind, table), "learn", whole, "the limit", allowed, whole.value or "")


def _learn(frame: pd.DataFrame, limit: float) -> str:
    result = learn(frame, time_limit=limit, jobs=1, progress=False)
    return _outcome(result.graph, result.cut_short)


def _outcome(graph: CausalGraph, cut_short: bool) -> str:
    return f"{'cut short' if cut_short else 'not cut short'}; {len(adjacent_pairs(graph))} edges"


def _megabytes(table: Table) -> float:
    return sum(array.nbytes for array in (table.codes, *table.numbers.values())) / 2**20
