"""Sections that sum over a grid of simulated models."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from confoundry.simulate.sampling import sample
from timing.fits import time_fit, warmed
from timing.inputs import CONFOUNDERS, NETWORKS, OUR_METHODS, model_of
from timing.measurement import Measurement, total
from timing.rows import Row

_SIZES = (1000, 5000, 10_000, 20_000)
_QUICK_SIZES = (200, 400)
_FCI_CAP = 5.0
# Sums even out noise, so repeat only the fits in which the cold start of a child would show.
_SHORT = 0.15

# For each cell of a grid, the measurements of each of its cases, by method.
Cells = dict[str, list[dict[str, Measurement]]]


def standard(quick: bool) -> Iterator[Row]:
    """The standard grid with 2 repeats. FCI runs on one repeat with 2 states, capped at 5 s."""
    methods = {name: warmed(name) for name in (*OUR_METHODS, "miic")}
    cells: Cells = defaultdict(list)
    for_fci = []
    for network, mechanism, states, repeat in product(
        NETWORKS[:1] if quick else NETWORKS, ("redraw", "mixture"), (2, 3), range(1 if quick else 2)
    ):
        model = model_of(network, CONFOUNDERS, mechanism, states, repeat)
        for rows in _QUICK_SIZES if quick else _SIZES:
            table = sample(model, rows)
            case = {name: time_fit(method, table, short=_SHORT) for name, method in methods.items()}
            cells[_cell(network, rows)].append(case)
            if states == 2 and repeat == 0:
                for_fci.append((case, table))
    # FCI comes last, since its imports would count towards the memory of the others.
    fci = warmed("fci", alpha=0.05)
    for case, table in for_fci:
        case["fci"] = time_fit(fci, table, _FCI_CAP, _SHORT)
    for subject in OUR_METHODS:
        yield from _sums(cells, subject, "miic")
    yield from _sums(cells, "latent", "fci")


def search_for_nothing(quick: bool) -> Iterator[Row]:
    """The cost of looking for hidden variables with many children: the null grid, 3 repeats."""
    methods = {f"many_children={on}": warmed("latent", many_children=on) for on in (True, False)}
    cells: Cells = defaultdict(list)
    for network, repeat in product(NETWORKS, range(1 if quick else 3)):
        model = model_of(network, 0, repeat=repeat)
        for rows in _QUICK_SIZES if quick else _SIZES:
            table = sample(model, rows)
            case = {name: time_fit(method, table, short=_SHORT) for name, method in methods.items()}
            cells[_cell(network, rows)].append(case)
    yield from _sums(cells, *methods)


def _cell(network: str, rows: int) -> str:
    return f"{network}, {rows:,} rows"


def _sums(cells: Cells, subject: str, peer: str) -> Iterator[Row]:
    """A row for each cell and one for the whole grid, over the cases that the peer ran."""

    def summed(label: str, cases: Sequence[dict[str, Measurement]]) -> Row:
        shared = [case for case in cases if peer in case]
        ours, theirs = (total(case[name] for case in shared) for name in (subject, peer))
        stopped = sum(case[peer].stopped for case in shared)
        note = f"sum of {len(shared)}" + (f"; peer stopped in {stopped}" if stopped else "")
        return Row(label, subject, ours, peer, theirs, note)

    for label, cases in cells.items():
        yield summed(label, cases)
    yield summed("whole grid", [case for cases in cells.values() for case in cases])
