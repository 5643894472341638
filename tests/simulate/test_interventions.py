import numpy as np
import pytest

from confoundry.errors import InputError
from confoundry.simulate.model import ModelSpec, build_model
from confoundry.simulate.sampling import sample_complete


def model_of(columns):
    return build_model(ModelSpec("asia", latents=2, placement="arc", columns=columns))


def test_a_linear_effect_is_the_sum_over_the_paths_in_every_row():
    model = model_of("linear")
    names, size = model.network.names, len(model.network.names)
    weights = np.zeros((size, size))
    for child, equation in enumerate(model.network.equations):
        weights[list(model.network.parents[child]), child] = equation.weights
    totals = np.linalg.inv(np.eye(size) - weights)
    for cause, name in enumerate(names):
        low, high = (sample_complete(model, 20, do={name: x}).numbers for x in (-1, 1.5))
        for outcome in range(size):
            assert high[outcome] - low[outcome] == pytest.approx(2.5 * totals[cause, outcome])


@pytest.mark.parametrize("columns", ["labels", "skewed", "curved", "mixed"])
def test_setting_a_variable_to_what_a_row_holds_leaves_that_row(columns):
    model = model_of(columns)
    seen = sample_complete(model, 50)
    for node, name in enumerate(seen.names):
        numeric = node in seen.numbers
        value = seen.numbers[node][0] if numeric else seen.labels[node][seen.codes[node, 0]]
        done = sample_complete(model, 50, do={name: value})
        assert np.ptp(done.numbers[node] if numeric else done.codes[node]) == 0
        for v in range(seen.n_variables):
            before, after = (table.numbers.get(v, table.codes[v])[0] for table in (seen, done))
            assert after == pytest.approx(before)


def test_setting_a_label_moves_its_effects_and_not_its_causes():
    model = build_model(ModelSpec("asia", latents=0))
    seen, done = (sample_complete(model, 5000, do) for do in (None, {"bronc": "yes"}))
    moved = {name for v, name in enumerate(seen.names) if (seen.codes[v] != done.codes[v]).any()}
    assert moved == {"bronc", "dysp"}
    assert (done.codes[seen.names.index("dysp")] == 0).mean() == pytest.approx(0.806, abs=0.02)


@pytest.mark.parametrize(
    ("columns", "do", "message"),
    [
        ("labels", {"smoking": "yes"}, "no variable 'smoking'"),
        ("labels", {"smoke": 1}, "one of yes, no"),
        ("linear", {"smoke": "yes"}, "a number"),
        ("linear", {"smoke": np.nan}, "a number"),
        ("skewed", dict.fromkeys(("smoke", "lung", "tub"), 1e30), "takes values from"),
    ],
)
def test_a_value_that_the_variable_cannot_take_is_refused(columns, do, message):
    with pytest.raises(InputError, match=message):
        sample_complete(model_of(columns), 10, do)
