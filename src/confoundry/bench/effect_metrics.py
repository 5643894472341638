"""The columns that the key `effects` asks for, worked out from stored graphs and then stored."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from confoundry.bench.grid import Run
from confoundry.data.copies import without_copies
from confoundry.graphs.document import from_document
from confoundry.metrics.effects import effect_metrics, judge, known_effects
from confoundry.simulate.model import Model
from confoundry.simulate.sampling import sample
from confoundry.store.records import FORMAT, Store, read_json, write_text
from confoundry.store.table import EFFECT_METRICS
from confoundry.store.versions import digest, package_code

type Figures = dict[str, float | None]


def measure_effects(store: Store, runs: Iterable[Run], most: int, jobs: int) -> dict[str, Figures]:
    """Each metric's value by key, for finished runs. Fixed data have no known effects."""
    version = digest(
        [most, sorted(package_code(judge.__module__, without_copies.__module__).files.values())]
    )
    figures: dict[str, Figures] = {}
    missing: dict[Model, list[tuple[str, int, dict[str, Any]]]] = defaultdict(list)
    for run in runs:
        stored = read_json(store.effects_path(run.key)) or {}
        if stored.get("version") == version and set(EFFECT_METRICS) <= stored.keys():
            figures[run.key] = stored
        elif run.case.simulated is not None:
            missing[run.case.simulated].append((run.key, run.rows, store.load_graphs(run.key)[1]))
    tasks = (delayed(_judged)(model, graphs, most) for model, graphs in missing.items())
    for judged in Parallel(jobs if len(missing) > 1 else 1, return_as="generator_unordered")(tasks):
        for key, values in judged.items():
            content = {"format": FORMAT, "version": version, **values}
            write_text(store.effects_path(key), json.dumps(content))
        figures |= judged
    return {name: {key: figures[key][name] for key in figures} for name in EFFECT_METRICS}


def _judged(
    model: Model, graphs: list[tuple[str, int, dict[str, Any]]], most: int
) -> dict[str, Figures]:
    known, figures = known_effects(model, most), {}
    with threadpool_limits(1):
        for key, rows, document in graphs:
            graph, (table, _) = from_document(document), without_copies(sample(model, rows))
            figures[key] = effect_metrics([judge(graph, table, effect) for effect in known])
    return figures
