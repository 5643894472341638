from dataclasses import replace

import numpy as np
import pytest

from confoundry.bench import effect_metrics as measuring
from confoundry.graphs.build import from_dag
from confoundry.graphs.extension import pattern_of
from confoundry.metrics.effects import effect_metrics, judge, known_effects
from confoundry.simulate.model import ModelSpec, build_model
from confoundry.simulate.sampling import sample
from confoundry.store.reading import read_runs
from confoundry.store.table import EFFECT_METRICS


@pytest.fixture(scope="module")
def model():
    return build_model(ModelSpec("asia", latents=1, columns="linear", seed=100))


def test_the_known_effects_are_the_products_of_the_weights(model):
    network = model.network
    weights = np.zeros((len(network.names),) * 2)
    for child, (parents, equation) in enumerate(
        zip(network.parents, network.equations, strict=True)
    ):
        weights[child, list(parents)] = equation.weights
    totals, effects = np.linalg.inv(np.eye(len(weights)) - weights), known_effects(model, 5)
    assert [known.confounded for known in effects] == [False] * 5 + [True] * 2
    for known in effects:
        slope = totals[known.question.outcome, known.question.cause]
        assert known.truth == pytest.approx(slope * np.ptp(known.question.values))


def test_an_arc_in_place_of_a_confounder_shows_in_the_metrics(model):
    truth, table, questions = model.truth, sample(model, 2000), known_effects(model, 5)
    wrong = from_dag(truth.variables, [*truth.arcs, truth.hidden[0].children])
    good, bad = (
        effect_metrics([judge(replace(g, pag=pattern_of(8, g.arcs)), table, q) for q in questions])
        for g in (truth, wrong)
    )
    assert tuple(good) == EFFECT_METRICS
    assert (good["effect_answered"], good["effect_confounded_error"]) == (1, 0)
    assert bad["effect_confounded_error"] > 0.1
    assert bad["effect_coverage"] < good["effect_coverage"]


def test_the_metrics_are_added_to_a_finished_grid_and_then_stored(desk, monkeypatch):
    assert "effect_error" not in desk.bench()
    calls = desk.lines()
    first = desk.bench("effects=2")
    assert desk.lines() == calls
    assert first["effect_answered"].between(0, 1).all()
    assert set(EFFECT_METRICS) <= set(read_runs(desk.folder / "out"))
    monkeypatch.setattr(measuring, "known_effects", None)
    assert desk.bench("effects=2").equals(first)
