"""The runs of a grid, each under a key that holds all that decides its result."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

from confoundry.bench.case import Case
from confoundry.bench.methods.variants import Variant, list_variants
from confoundry.bench.settings import Part, Settings, swept_names
from confoundry.bench.simulated import Simulator, count_models
from confoundry.errors import InputError
from confoundry.simulate.spec import APART, LABELS
from confoundry.store.table import CONSTANTS, setting_column, written
from confoundry.store.versions import digest

MAX_RUNS = 2_000_000
_UNCHANGED = {"placements": APART, "columns": LABELS, "errors": 0, "blanks": 0, "copies": 1}

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Run:
    case: Case
    rows: int
    variant: Variant
    key: str
    part: str | None

    @property
    def global_seed(self) -> int:
        """The run's own, and the same under any version of the method's code."""
        method = [self.variant.identity.get(key) for key in ("base", "function", "settings")]
        return int(digest([self.case.model, self.case.probe, self.rows, method])[:8], 16)


@dataclass(frozen=True)
class Grid:
    """`swept` has the column of each swept setting, by its owner and its name.

    `constants` holds the simulation's other settings.
    """

    runs: list[Run]
    swept: dict[tuple[str, str], str]
    constants: dict[str, Any]
    notes: list[str]

    def cells(self, run: Run) -> dict[str, Any]:
        """The cells of runs.csv that say which run this is."""
        values = {"method": run.variant.swept, "simulation": run.case.constants}
        settings = {
            column: written(values[owner][name]) if name in values[owner] else None
            for (owner, name), column in self.swept.items()
        }
        method = {"method": run.variant.label, "family": run.variant.family}
        place = {"rows": run.rows, "model": run.case.model, "key": run.key, "part": run.part}
        return run.case.cells | method | place | settings


def make_grid(settings: Settings) -> Grid:
    """The union of the parts. A run that is in several belongs to the first."""
    parts = settings.parts
    variants = _variants(parts)
    size = sum(
        (count_models(part) * len(part.rows) + len(part.datasets)) * len(variants[name])
        for name, part in parts.items()
    )
    if size > MAX_RUNS:
        raise InputError(
            f"The grid has {size:,} runs. Split it into grids of {MAX_RUNS:,} or less."
        )
    simulator, fixed = Simulator(settings.skip_impossible), _fixed_cases(list(parts.values()))
    runs: dict[tuple[Case, int, str], Run] = {}
    for name, part in parts.items():
        samples = [*product(simulator.cases(part), part.rows), *next(fixed)]
        methods = [(variant, digest(variant.identity)) for variant in variants[name]]
        for (case, rows), (variant, method) in product(samples, methods):
            run = Run(case, rows, variant, digest([case.model, case.probe, rows, method]), name)
            runs.setdefault((case, rows, variant.label), run)
    if not runs:
        raise InputError(f"No model of the grid can be made. {simulator.notes()[0]}")
    return _with_sweeps(list(runs.values()), list(parts.values()), simulator.notes())


def _variants(parts: dict[str | None, Part]) -> dict[str | None, list[Variant]]:
    variants = {name: list_variants(part.methods, part.method) for name, part in parts.items()}
    identities: dict[str, dict[str, Any]] = {}
    for variant in (variant for listed in variants.values() for variant in listed):
        if identities.setdefault(variant.label, variant.identity) != variant.identity:
            raise InputError(
                f"{variant.label} has different settings in two parts. Give each its own name, or "
                "write the setting as a list, which shows it in the label."
            )
    return variants


def _fixed_cases(parts: list[Part]) -> Iterator[list[tuple[Case, int]]]:
    """Each part's data sets with their rows, all of them read once."""
    if not any(part.datasets for part in parts):
        yield from ([] for _ in parts)
        return
    from confoundry.bench.fixed import fixed_case  # the table readers are slow to import

    read, models = cache(fixed_case), {}  # type: ignore[var-annotated]
    for part in parts:
        changed = [key for key, value in _UNCHANGED.items() if getattr(part, key) != (value,)]
        if changed and not part.networks:
            raise InputError(
                f"{changed[0]} applies to simulated data, and data sets are used as they are. "
                "Name networks too, or leave it out."
            )
        cases = [read(folder, part.seed, part.restricted) for folder in part.datasets]
        for case, _ in cases:
            if models.setdefault(name := case.cells["network"], case.model) != case.model:
                raise InputError(f"Two data sets would both be called {name}. Rename a folder.")
        yield cases


def _with_sweeps(runs: list[Run], parts: list[Part], notes: list[str]) -> Grid:
    """A constant is swept if it is given as a list, or if the parts differ in it."""
    given = [CONSTANTS | part.simulation for part in parts]
    playing = {name for case in {run.case for run in runs} for name in case.constants}
    for name in sorted({name for part in parts for name in part.simulation} - playing):
        logger.warning("simulation.%s plays no part in any model of this grid.", name)
    listed = {name for constants in given for name in swept_names(constants)}
    varied = [n for n in CONSTANTS if n in listed or any(c[n] != given[0][n] for c in given)]
    swept = {("simulation", name): name for name in varied if name in playing}
    for name in dict.fromkeys(name for run in runs for name in run.variant.swept):
        swept["method", name] = setting_column(name, "method", CONSTANTS)
    constants = {name: value for name, value in given[0].items() if name not in varied}
    return Grid(runs, swept, constants, notes)
