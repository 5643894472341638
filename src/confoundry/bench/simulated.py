"""The simulated models of a grid."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any

from confoundry.bench.case import AXES, Case, table_digest
from confoundry.bench.settings import Part, check_keys, sweep_points, swept_names
from confoundry.errors import InputError
from confoundry.graphs.document import to_document
from confoundry.networks.catalog import expand_sources
from confoundry.simulate.mechanisms import REWRITES
from confoundry.simulate.model import CHOICES, Model, ModelSpec, build_model
from confoundry.simulate.sampling import check_rows, sample
from confoundry.store.table import CONSTANTS

_PROBE_ROWS = 64


@dataclass
class Simulator:
    """Builds each model once, and keeps the reason for each that it was told to skip."""

    skip_impossible: bool
    built: dict[ModelSpec, tuple[Model, Case] | None] = field(default_factory=dict)
    skipped: dict[str, list[str]] = field(default_factory=dict)

    def cases(self, part: Part) -> list[Case]:
        """Build the part's models, so that one that cannot be made is refused before any run."""
        cases = []
        for name, source in expand_sources(part.networks).items():
            for spec in dict.fromkeys(_specs(source, part)):
                if spec not in self.built:
                    self.built[spec] = self._build(name, spec)
                if built := self.built[spec]:
                    check_rows(built[0], max(part.rows))
                    cases.append(built[1])
        return cases

    def notes(self) -> list[str]:
        return [
            f"Left out: {len(reasons)} of the models of {name}. {reasons[0]}"
            for name, reasons in self.skipped.items()
        ]

    def _build(self, name: str, spec: ModelSpec) -> tuple[Model, Case] | None:
        try:
            model = build_model(spec)
        except InputError as error:
            if not self.skip_impossible:
                raise
            # Only its hidden variables may excuse a model, and not a typo or an unreadable file.
            build_model(replace(spec, latents=0))
            self.skipped.setdefault(name, []).append(str(error).replace(spec.network, name))
            return None
        return model, _case(name, spec, model)


def count_models(part: Part) -> int:
    """At most this many, found without building any."""
    sweeps = (part.simulation[name] for name in swept_names(part.simulation))
    lists = (expand_sources(part.networks), *_axes(part).values(), *sweeps)
    return math.prod(map(len, lists))


def _axes(part: Part) -> dict[str, Any]:
    return {
        "mechanism": part.mechanisms,
        "latents": part.latents,
        "states": part.states,
        "placement": part.placements,
        "columns": part.columns,
        "errors": part.errors,
        "blanks": part.blanks,
        "copies": part.copies,
        "repeat": range(part.repeats),
        "seed": [part.seed],
        "restricted": [part.restricted],
    }


def _specs(source: str, part: Part) -> Iterator[ModelSpec]:
    """A constant that plays no part keeps its default, so that sweeping it repeats no model."""
    check_keys(part.simulation, CONSTANTS, "setting of the simulation")
    axes = _axes(part)
    for constants, point in product(
        sweep_points("simulation", part.simulation), product(*axes.values())
    ):
        spec = ModelSpec(source, **dict(zip(axes, point, strict=True)), **constants)
        for name, choices in CHOICES.items():
            spec.check_choice(name, choices)
        idle: dict[str, Any] = {n: CONSTANTS[n] for n in constants if not _plays_part(n, spec)}
        yield replace(spec, **idle)


def _plays_part(constant: str, spec: ModelSpec) -> bool:
    """False only where it surely does not. A mechanism's constants start with its name."""
    subject = constant.partition("_")[0]
    adds_confounders = spec.latents > 0 and spec.mechanism in REWRITES
    if subject in REWRITES:
        return adds_confounders and spec.mechanism == subject
    needs = {
        "error_kind": spec.errors > 0,
        "blank_kind": spec.blanks > 0,
        "latent_concentration": adds_confounders,
        "min_information": adds_confounders,
        "max_redraws": adds_confounders,
    }
    return needs.get(constant, True)


def _case(name: str, spec: ModelSpec, model: Model) -> Case:
    names = model.network.names[: len(model.truth.variables)]
    return Case(
        cells={axis: getattr(spec, axis) for axis in AXES} | {"network": name, "unit": model.unit},
        model=model.digest,
        probe=table_digest(sample(model, _PROBE_ROWS)),
        truth=to_document(model.truth) | {"names": list(names)},
        sample=partial(sample, model),
        constants={key: getattr(spec, key) for key in CONSTANTS if _plays_part(key, spec)},
        simulated=model,
    )
