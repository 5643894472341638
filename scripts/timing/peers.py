"""Sections that set a fit beside those of the peers."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from confoundry.data.table import Table
from confoundry.graphs.document import to_document
from confoundry.simulate.sampling import sample
from timing.fits import FIT_CAP, fastest, race, time_fit
from timing.inputs import FACTORS, NETWORKS, SIMULATED, described, model_of, table_of
from timing.measurement import Measurement, total
from timing.rows import Row

_OURS = ("latent", "triangle")
_PEER_CAP, _QUICK_CAP = 8.0, 0.5


def standard(quick: bool) -> Iterator[Row]:
    """One repeat of the standard grid, cell by cell, then two networks that are hard for us."""
    networks, sizes = (NETWORKS[:1], [200]) if quick else (NETWORKS, [1000, 5000, 10_000, 20_000])
    cells: dict[str, list[dict[str, Measurement]]] = defaultdict(list)
    for network, mechanism, states in product(networks, ("redraw", "mixture"), (2, 3)):
        model = model_of(network, mechanism=mechanism, states=states)
        for rows in sizes:
            table = sample(model, rows)
            case = {name: time_fit(name, table) for name in (*_OURS, "miic")}
            cells[f"{network}, {rows:,} rows"].append(case)
    cells["whole grid"] = [case for cases in cells.values() for case in cases]
    for subject, (label, cases) in product(_OURS, cells.items()):
        ours, theirs = (total(case[name] for case in cases) for name in (subject, "miic"))
        yield Row(label, subject, ours, "miic", theirs, f"sum of {len(cases)}")
    for network in ("mildew", "hepar2"):
        yield _beside_miic(network, table_of("labels", network, 200 if quick else 10_000), quick)


def kinds(quick: bool) -> Iterator[Row]:
    """Each kind of table beside MIIC, and beside the fastest of PC, FCI and GES that beats it."""
    networks, rows = (NETWORKS[:1], 200) if quick else (NETWORKS, 10_000)
    cases = [*product(SIMULATED, networks), (FACTORS, networks[0])]
    # Ours come first, since the peers' imports would count towards their memory.
    ours = [time_fit("latent", table_of(*case, rows)) for case in cases]
    for (kind, network), measurement in zip(cases, ours, strict=True):
        table = table_of(kind, network, rows)
        times = _race_on(table, _QUICK_CAP if quick else _PEER_CAP)
        for peer, theirs in dict([("miic", times["miic"]), fastest(times)]).items():
            yield Row(described(f"{kind}, {network}", table), "latent", measurement, peer, theirs)


def wide(quick: bool) -> Iterator[Row]:
    """Hundreds of columns. PC is stopped at five times our time, or at 60 s."""
    rows = 200 if quick else 10_000
    table = table_of("labels", "hepar2" if quick else "andes", rows)
    yield (one := _beside_miic("labels", table, quick))
    yield _two_cores(one.case, one.ours, time_fit("latent", table, jobs=2))
    table = table_of("numbers", "random-30" if quick else "random-500", rows)
    ours = time_fit("latent", table)
    theirs = time_fit("pc", table, min(FIT_CAP, 5 * ours.seconds) if ours.finished else _PEER_CAP)
    yield Row(described("numbers", table), "latent", ours, "pc", theirs)


def _race_on(table: Table, cap: float) -> dict[str, Measurement]:
    return race(lambda peer, left: time_fit(peer, table, left), cap)


def _beside_miic(name: str, table: Table, quick: bool) -> Row:
    ours = time_fit("latent", table)
    theirs = time_fit("miic", table, _QUICK_CAP if quick else _PEER_CAP)
    return Row(described(name, table), "latent", ours, "miic", theirs)


def _two_cores(case: str, one: Measurement, two: Measurement) -> Row:
    note, differs = "", False
    if one.finished and two.finished:
        differs = to_document(one.value.graph) != to_document(two.value.graph)
        note = "THE GRAPHS DIFFER" if differs else "the same graph"
    return Row(case, "latent, jobs=2", two, "jobs=1", one, note, wrong=differs)
