"""The runs of a grid, each under a key that holds all that decides its result."""

import hashlib
import math
from dataclasses import dataclass, fields
from itertools import product
from pathlib import Path
from typing import Any

from confoundry.bench.methods.variants import Variant
from confoundry.bench.settings import Settings, check_keys
from confoundry.errors import InputError
from confoundry.graphs.document import to_document
from confoundry.models.network import Network
from confoundry.networks.catalog import load_network
from confoundry.simulate.model import Model, ModelSpec, build_model
from confoundry.simulate.sampling import MAX_CELLS, sample
from confoundry.store.scoring import metrics_version
from confoundry.store.versions import digest

MAX_RUNS = 2_000_000
_AXES = ("network", "mechanism", "latents", "states", "repeat", "seed", "restricted")
_PROBE_ROWS = 64


@dataclass(frozen=True, eq=False)
class Case:
    """A simulated model. `probe` is a hash of its first rows, which changes with the sampler."""

    spec: ModelSpec
    model: Model
    truth: dict[str, Any]
    probe: str
    scored_by: str

    @property
    def method_seed(self) -> int:
        """Never 0, which some libraries take for the clock."""
        return int(self.probe, 16) % (2**31 - 1) + 1


@dataclass(frozen=True, eq=False)
class Run:
    case: Case
    rows: int
    variant: Variant
    key: str

    def columns(self) -> dict[str, Any]:
        """The cells of runs.csv that say which run this is."""
        return {axis: getattr(self.case.spec, axis) for axis in _AXES} | {
            "rows": self.rows,
            "method": self.variant.label,
            "family": self.variant.family,
            "model": self.case.model.digest,
            "key": self.key,
        }


def list_runs(settings: Settings, variants: list[Variant]) -> list[Run]:
    """Build every model, so that one that cannot be built is refused before any run."""
    axes = (settings.mechanisms, settings.latents, settings.states)
    size = settings.repeats * math.prod(map(len, (settings.networks, *axes, settings.rows)))
    if (size := size * len(variants)) > MAX_RUNS:
        raise InputError(
            f"The grid has {size:,} runs. Split it into grids of {MAX_RUNS:,} or less."
        )
    constants = [field.name for field in fields(ModelSpec) if field.name not in _AXES]
    check_keys(settings.simulation, constants, "setting of the simulation")
    shared = {"seed": settings.seed, "restricted": settings.restricted, **settings.simulation}
    networks = _load_networks(settings.networks, max(settings.rows), max(settings.latents))
    cases = [
        _case(ModelSpec(name, *point, **shared), network)
        for name, network in networks.items()
        for point in product(*axes, range(settings.repeats))
    ]
    methods = [(variant, digest(variant.identity)) for variant in variants]
    return [
        Run(case, rows, variant, digest([case.model.digest, case.probe, rows, method]))
        for case, rows, (variant, method) in product(cases, settings.rows, methods)
    ]


def _load_networks(sources: tuple[str, ...], rows: int, latents: int) -> dict[str, Network]:
    """Each network under the name that the results give it: a file's name, without its suffix."""
    networks: dict[str, Network] = {}
    for source in sources:
        name = Path(source.removesuffix(".gz")).stem
        if name in networks:
            raise InputError(f"Two networks would both be called {name}. Rename {source}.")
        networks[name] = load_network(source)
        if rows > (most := MAX_CELLS // (len(networks[name].names) + latents)):
            raise InputError(f"rows can be at most {most:,} for {name}, not {rows:,}.")
    return networks


def _case(spec: ModelSpec, network: Network) -> Case:
    model = build_model(spec, network)
    truth = to_document(model.truth)
    probe = hashlib.sha256(sample(model, _PROBE_ROWS).codes.tobytes()).hexdigest()
    return Case(spec, model, truth, probe, digest([truth, metrics_version()]))
