"""The functions that users call from Python."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from confoundry import Result, learn
from confoundry.simulate.dataset import Dataset
from timing.fits import PEERS, fastest, race, warmed
from timing.forked import measure
from timing.inputs import dataset_of
from timing.measurement import Measurement
from timing.rows import Row

_CAP = 20.0
_learn = partial(learn, jobs=1, progress=False)


def calls(quick: bool) -> Iterator[Row]:
    """`learn` on a DataFrame, and what follows it. The peers have no such steps, so each of those
    stands beside the fastest peer's `learn`."""
    network, rows, resamples = ("child", 300, 2) if quick else ("alarm", 5000, 10)
    for name in ("latent", *PEERS):
        warmed(name)
    for kind in ("labels", "numbers"):
        dataset, case = dataset_of(kind, network, rows), f"{kind}, {network}, {rows:,} rows"
        frame = dataset.data
        result = _learn(frame)
        peer, theirs = fastest(race(partial(_time_learn, frame), _CAP))
        yield Row(case, "learn", _time_learn(frame, "latent"), peer, theirs)
        for subject, step in _steps(dataset).items():
            step(replace(result))  # its imports are not timed
            yield Row(case, subject, _time_step(step, result), f"learn with {peer}", theirs)
        if kind == "labels" and theirs.finished:
            yield from _bootstrap(f"{case}, bootstrap={resamples}", frame, peer, resamples)


def asked_of(dataset: Dataset) -> tuple[str, str]:
    """The cause and the outcome of the effect that is timed: the first arc of the truth."""
    cause, outcome = (dataset.truth.arcs or ())[0]
    return dataset.truth.variables[cause], dataset.truth.variables[outcome]


def _steps(dataset: Dataset) -> dict[str, Callable[[Result], object]]:
    return {
        "effect": lambda result: result.effect(*asked_of(dataset)),
        "fit check": lambda result: result.fit_check,
        "picture": Result.to_svg,
        "save: the report and all other files": _save,
    }


def _bootstrap(case: str, frame: pd.DataFrame, peer: str, resamples: int) -> Iterator[Row]:
    one, two = (_time_learn(frame, "latent", jobs=jobs, bootstrap=resamples) for jobs in (1, 2))
    yield Row(case, "learn", one, peer, _time_learn(frame, peer, bootstrap=resamples))
    yield Row(case, "learn, jobs=2", two, "jobs=1", one)


def _time_learn(frame: pd.DataFrame, method: str, cap: float = _CAP, **options: Any) -> Measurement:
    return measure(partial(_learn, frame, method, **options), cap, short=0.15)


def _time_step(step: Callable[[Result], object], result: Result) -> Measurement:
    # A copy has none of the result's cached properties.
    return measure(lambda: step(replace(result)), _CAP, short=0.15)


def _save(result: Result) -> None:
    with tempfile.TemporaryDirectory() as folder:
        result.save(folder)
