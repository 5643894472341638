"""Sections on tables of unusual size or content."""

from collections.abc import Iterator

from confoundry.data.table import Table
from confoundry.graphs.document import to_document
from confoundry.simulate.sampling import sample
from timing.fits import time_fit, time_pyagrum_hill, warmed
from timing.inputs import CONFOUNDERS, OUR_METHODS, linked, model_of, near_copies, noise
from timing.measurement import Measurement
from timing.rows import Row

_MIIC_CAP, _HILL_CAP, _AWKWARD_CAP, _QUICK_CAP = 15.0, 100.0, 20.0, 1.0


def wide(quick: bool) -> Iterator[Row]:
    """8 to 724 variables. MIIC is capped at 15 s, and pyAgrum's hill climbing at 100 s."""
    rows = 200 if quick else 10_000
    latent, miic = warmed("latent"), warmed("miic")
    for network in ("asia", "mildew") if quick else ("asia", "mildew", "andes", "link"):
        table = sample(model_of(network, 0 if network == "asia" else CONFOUNDERS), rows)
        theirs = time_fit(miic, table, _QUICK_CAP if quick else _MIIC_CAP)
        yield Row(_label(network, table), "latent", time_fit(latent, table), "miic", theirs)
    network = "andes" if quick else "pigs"
    table = sample(model_of(network), rows)
    one, two = time_fit(latent, table), time_fit(latent, table, jobs=2)
    theirs = time_pyagrum_hill(table, _QUICK_CAP if quick else _HILL_CAP)
    yield Row(_label(network, table), "latent", one, "pyAgrum hill", theirs)
    yield _two_cores(_label(network, table), one, two)


def long(quick: bool) -> Iterator[Row]:
    """Alarm with 3 confounders, at more and more rows."""
    sizes = (100, 500, 5000) if quick else (1000, 100_000, 1_000_000)
    model = model_of("alarm")
    methods = {name: warmed(name) for name in OUR_METHODS}
    times = {}
    for rows in sizes:  # the smallest first, so that no fit inherits a larger table's memory
        table = sample(model, rows)
        times[rows] = {name: time_fit(method, table) for name, method in methods.items()}
    for name in methods:
        for rows in sizes[:-1]:
            yield Row(f"{rows:,} rows", name, times[rows][name])
        before, last = (times[rows][name] for rows in sizes[-2:])
        note = (
            f"peak memory x{last.peak_mb / before.peak_mb:.1f}; the fit itself adds "
            f"{last.added_mb:.0f} MB against {before.added_mb:.0f} MB"
        )
        yield Row(f"{sizes[-1]:,} rows", name, last, f"{sizes[-2]:,} rows", before, note)


def awkward(quick: bool) -> Iterator[Row]:
    """Each beside an ordinary table: 3 states, two parents a column. Fits are capped at 20 s."""
    columns, rows = (8, 500) if quick else (40, 10_000)
    many, few = (30, 20) if quick else (300, 100)
    ordinary = linked(columns, rows)
    # No ordinary table has more columns than rows, so that case meets two near relatives.
    pairs = [
        ("100 states", linked(columns, rows, states=100), ordinary),
        ("near-copies", near_copies(columns, rows), ordinary),
        ("pure noise", noise(columns, rows), ordinary),
        ("more columns than rows", squat := linked(many, few), linked(few, many)),
        ("more columns than rows", squat, linked(many, 2 * many)),
    ]
    tables = dict.fromkeys(table for _, *pair in pairs for table in pair)
    for name in OUR_METHODS:
        times = {table: time_fit(warmed(name), table, _AWKWARD_CAP) for table in tables}
        for case, table, usual in pairs:
            peer = _label("ordinary", usual)
            yield Row(_label(case, table), name, times[table], peer, times[usual])


def _two_cores(case: str, one: Measurement, two: Measurement) -> Row:
    note, differs = "", False
    if one.finished and two.finished:
        differs = to_document(one.value) != to_document(two.value)
        verdict = "THE GRAPHS DIFFER" if differs else "the same graph"
        note = f"speed-up {one.seconds / two.seconds:.2f}; {verdict}"
    return Row(case, "latent, jobs=2", two, "jobs=1", one, note, wrong=differs)


def _label(name: str, table: Table) -> str:
    return f"{name}, {table.n_variables} columns, {table.n_rows:,} rows"
