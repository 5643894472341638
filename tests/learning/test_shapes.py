from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from confoundry import Result
from confoundry.graphs.causal import Hidden
from confoundry.learning.shapes.curves import fit_curves
from tests.learning.samples import result_for

ROWS = 4000


@pytest.fixture
def noise():
    rng = np.random.default_rng(0)
    return lambda: rng.normal(size=ROWS)


def named(result):
    sheet = result.edges().dropna(subset="shape").fillna({"sign": ""})
    return {
        row["from"] + row["to"]: f"{row['sign']} {row['shape']}".strip()
        for _, row in sheet.iterrows()
    }


def with_table(result, **changes):
    table = replace(result.training.table, **changes)
    return replace(result, training=replace(result.training, table=table))


@pytest.mark.parametrize(
    ("curve", "name"),
    [
        (lambda x: x, "positive rising"),
        (lambda x: -0.2 * x, "negative falling"),
        (lambda x: np.minimum(x, 0), "positive saturating"),
        (lambda x: -np.minimum(x, 0), "negative saturating"),
        (np.exp, "positive accelerating"),
        (lambda x: np.tanh(2 * x), "positive S-shaped"),
        (np.square, "U-shaped"),
        (lambda x: -np.abs(x), "hump-shaped"),
        (lambda x: np.sin(3 * x), "wavy"),
        (np.zeros_like, None),
    ],
)
def test_a_curve_is_named_given_the_other_parent(curve, name, noise):
    z = noise()
    x = 0.6 * z + 0.8 * noise()
    frame = pd.DataFrame({"X": x, "Y": curve(x) + 3 * z + noise() / 2, "Z": z})
    assert named(result_for(frame, [(2, 0), (0, 1), (2, 1)])).get("XY") == name


def test_the_curve_and_its_errors_are_those_of_least_squares(noise):
    x, strata = np.arange(ROWS) % 3.0, np.arange(ROWS) % 2
    y = x**2 + 5 * strata + noise()
    (curve,) = fit_curves(y, [x], strata, np.ones(ROWS), None)
    design = np.column_stack([x == 1, x == 2, strata, np.ones(ROWS)])
    slopes, squares, *_ = np.linalg.lstsq(design, y)
    np.testing.assert_allclose(curve.y[1:] - curve.y[0], slopes[:2], rtol=1e-5)
    variance = np.array([-1, 1, 0]) @ curve.covariance @ np.array([-1, 1, 0])
    assert variance == pytest.approx(
        squares[0] / ROWS * np.linalg.inv(design.T @ design)[0, 0], 0.1
    )


def test_a_category_is_held_fixed_but_has_no_shape_itself(noise):
    group = np.arange(ROWS) % 3
    x = 3 * group + noise()
    frame = pd.DataFrame({"G": np.array(list("bca"))[group], "X": x, "Y": 9 * group - x + noise()})
    assert frame["X"].corr(frame["Y"]) > 0.8
    assert named(result_for(frame, [(0, 1), (0, 2), (1, 2)])) == {"XY": "negative falling"}


def test_binary_and_ordinal_variables_are_worded_by_their_states(noise):
    male = noise() > 0
    size = pd.cut(male + noise(), [-9, 0, 1, 9], labels=["small", "medium", "large"])
    ill = np.where(noise() > size.codes - 1, "yes", "no")
    frame = pd.DataFrame({"sex": np.where(male, "male", "female"), "size": size, "ill": ill})
    result = result_for(frame, [(0, 1), (1, 2)])
    assert result.edges()["trend"].tolist() == [
        "size is higher where sex is male than where it is female.",
        "The share with ill = yes falls as size grows.",
    ]
    assert ">(male)<" in result.to_svg() and "(yes)" not in result.to_svg()
    np.testing.assert_allclose(result.shapes[1, 2].y, [0.84, 0.5, 0.16], atol=0.03)


def test_a_hidden_cause_does_not_turn_a_sign(noise):
    hidden, w = noise(), noise()
    a = w + 2 * hidden + noise() / 3
    m = a + noise()
    frame = pd.DataFrame({"W": w, "A": a, "M": m, "B": 4 * hidden - m / 2 + noise()})
    assert frame["M"].corr(frame["B"]) > 0.4
    arcs = [(0, 1), (1, 2), (2, 3)]
    assert named(result_for(frame, arcs, [Hidden((1, 3))]))["MB"] == "negative falling"
    assert "MB" not in named(result_for(frame, arcs, [Hidden((2, 3))]))


def test_blanks_outliers_and_units_change_nothing(noise):
    x = noise()
    y = x + noise()
    x[::7], y[::11], x[1], y[2:5] = np.nan, np.nan, 1e9, -1e12
    for unit in (1e-9, 1, 1e9):
        result = result_for(pd.DataFrame({"X": x * unit, "Y": y * unit}), [(0, 1)])
        assert named(result) == {"XY": "positive rising"}
        shape = result.shapes[0, 1]
        np.testing.assert_allclose(np.divide(shape.y, unit), np.divide(shape.x, unit), atol=0.3)


def test_weights_subjects_and_interventions_are_respected(noise):
    x, usual = noise(), np.arange(ROWS) % 4 == 0
    result = result_for(pd.DataFrame({"X": x, "Y": np.where(usual, x, -x) + noise()}), [(0, 1)])
    assert named(result) == {"XY": "negative falling"}
    assert named(with_table(result, intervened={1: ~usual})) == {"XY": "positive rising"}
    assert named(with_table(result, weights=np.where(usual, 9.0, 1))) == {"XY": "positive rising"}

    subjects = np.arange(ROWS) // 40
    frame = pd.DataFrame({name: noise()[subjects] + noise() / 9 for name in "XY"})
    result = result_for(frame, [(0, 1)])
    assert named(result) and not named(with_table(result, subjects=subjects))


def test_a_loaded_result_has_the_same_shapes_and_picture(noise):
    x = noise()
    result = result_for(pd.DataFrame({"X": x, "Y": x**2 + noise()}), [(0, 1)])
    loaded = Result.from_dict(result.to_dict())
    assert loaded.shapes == result.shapes != {}
    assert loaded.to_svg() == result.to_svg()
    assert loaded.to_dict() == result.to_dict()
