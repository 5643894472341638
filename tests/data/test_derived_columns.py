"""Columns that are not variables of their own: indicators, totals, formulas and recodes."""

import numpy as np
import pandas as pd
import pytest

import confoundry
from confoundry import InputError
from tests.data.tables import labels, read, variables

N = 1500
PLACES = ["north", "south", "east", "west", "far_north", "islands"]


@pytest.fixture
def rng():
    return np.random.default_rng(100)


@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("dtype", [int, bool, float, "yes/no"])
@pytest.mark.parametrize(
    ("prefix", "name"),
    [("home_region_", "home_region"), ("Region: ", "Region"), ("region", "region"), ("", None)],
)
def test_indicators_become_one_variable(rng, prefix, name, dtype, drop_first):
    region = pd.Series(rng.choice(PLACES, N))
    flags = pd.get_dummies(region, drop_first=drop_first).add_prefix(prefix)
    flags = flags.map({True: "Yes", False: "No"}.get) if dtype == "yes/no" else flags.astype(dtype)
    table, records = read(flags.assign(home_owner=rng.integers(2, size=N)))
    assert table.names == ("home_owner", name or table.names[1])
    assert set(records[table.names[1]].sources) == set(flags)
    found = pd.Series(np.array(table.labels[1])[table.codes[1]])
    assert found.replace("(other)", "east").tolist() == region.tolist()


def test_several_sets_of_indicators_with_rare_levels_and_blanks(rng):
    job = rng.choice(list("abcd"), N, p=[0.6, 0.39, 0.005, 0.005])
    frame = pd.DataFrame({"job": job, "sex": rng.choice(["f", "m"], N), "q": rng.choice(3, N)})
    flags = pd.get_dummies(frame.astype(str), dtype=float)
    flags.loc[:9, flags.columns.str.startswith("job")] = np.nan
    table, records = read(flags)
    assert dict(zip(table.names, table.n_states, strict=True)) == {"job": 4, "sex": 2, "q": 3}
    assert records["job"].n_missing == 10


def test_a_variable_made_of_indicators_takes_a_kind(rng):
    frame = pd.get_dummies(labels(rng, N, 2))
    assert variables(frame, columns={"x0": "ignore"}) == {"x1"}
    assert read(frame, columns={"x0": "condition"})[1]["x0"].kind == "condition"
    with pytest.raises(InputError, match="made of indicator columns"):
        read(frame, columns={"x0": "number"})


def test_indicators_beside_their_variable_are_left_out(rng):
    frame = labels(rng, N, 2)
    assert variables(frame.join(pd.get_dummies(frame["x0"], prefix="x0"))) == {"x0", "x1"}


@pytest.mark.parametrize("rate", [0.003, 0.3])
def test_answers_that_may_all_be_ticked_stay_apart(rng, rate):
    frame = pd.DataFrame(rng.random((N, 6)) < rate).add_prefix("symptom_")
    assert variables(frame) == set(frame)


def body(rng):
    height = rng.normal(170, 9, N)
    return height, 0.8 * height - 62 + rng.normal(0, 9, N)


@pytest.mark.parametrize("name", ["total", "phq", "Score"])
@pytest.mark.parametrize("combine", ["sum", "mean"])
@pytest.mark.parametrize(("states", "n_items"), [(5, 3), (2, 9), (7, 20)])
def test_a_total_of_items_is_left_out(rng, name, combine, states, n_items):
    trait = rng.random((N, 1))
    items = pd.DataFrame(rng.binomial(states - 1, trait, (N, n_items))).add_prefix("q")
    items = items.mask(rng.random(items.shape) < 0.01)
    frame = items.assign(age=rng.integers(18, 80, N), **{name: items.agg(combine, axis=1).round(2)})
    assert variables(frame) == {*items, "age"}


@pytest.mark.parametrize(
    ("name", "decimals", "rounded_first"),
    [("BMI", 1, True), ("bmi", 2, False), ("x", 1, True), ("x", 12, True), ("bmi", 12, None)],
)
def test_bmi_is_left_out(rng, name, decimals, rounded_first):
    height, weight = body(rng)
    frame = pd.DataFrame({"height": height, "mass": weight, "age": rng.normal(50, 9, N)})
    recorded = frame if rounded_first is None else frame.round({"height": 0, "mass": 1})
    used = recorded if rounded_first else frame
    bmi = (used["mass"] / (used["height"] / 100) ** 2).round(decimals)
    assert variables(recorded.assign(**{name: bmi})) == set(frame)


def test_a_formula_whose_result_cannot_be_told_asks_for_it(rng):
    height, mass = body(rng)
    frame = pd.DataFrame({"a": height, "b": mass, "c": mass / height**2})
    with pytest.raises(InputError, match=r"'a', 'b', 'c'.*--column a=ignore"):
        read(frame)
    assert variables(frame, columns={"c": "ignore"}) == {"a", "b"}


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_subtotals_differences_and_products(rng, dtype):
    frame = pd.DataFrame(rng.lognormal(3, 0.4, (N, 7)).round(2), columns=list("abcdefg"))
    frame["after"] = (frame["e"] + rng.normal(0, 3, N)).round(2)
    derived = frame.eval("ab = a + b\ncd = c + d\nz = ab + cd\nchange = after - e\nfg = f * g")
    assert variables(derived.astype(dtype)) == set(frame)


def test_an_interaction_is_left_out_however_it_is_rounded(rng):
    frame = pd.DataFrame({"dose": rng.uniform(1, 9, N), "years": rng.uniform(1, 30, N).round(1)})
    assert variables(frame.assign(dose_years=frame["dose"] * frame["years"])) == set(frame)


def test_a_length_of_stay_follows_from_its_dates(rng):
    start = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=N), "D")
    days = rng.integers(1, 30, N)
    frame = pd.DataFrame({"in": start, "out": start + pd.to_timedelta(days, "D"), "duration": days})
    assert variables(frame) == {"in", "out"}


@pytest.mark.parametrize(
    ("name", "recode"),
    [
        ("age_group", lambda age: pd.cut(age, [0, 30, 50, 65, 200])),
        ("stage", lambda age: pd.cut(age, [0, 30, 65, 200], labels=["z", "a", "m"]).astype(str)),
        ("retired", lambda age: age >= 65),
        ("log_age", np.log),
        ("age_sq", lambda age: (age - 50) ** 2),
        ("birth_year", lambda age: 2024 - age),
    ],
)
@pytest.mark.parametrize("decimals", [0, 1])
def test_a_recode_of_a_number_is_left_out(rng, name, recode, decimals):
    frame = labels(rng, N, 2).assign(age=rng.uniform(18, 85, N).round(decimals))
    assert variables(frame.assign(**{name: recode(frame["age"])})) == set(frame)


def test_a_recode_of_labels_is_known_by_its_name(rng):
    frame = pd.DataFrame({"school": rng.choice(list("abcd"), N), "q1": rng.integers(1, 6, N)})
    recodes = {
        "school_code": frame["school"].factorize()[0],
        "SchoolBinary": frame["school"] > "b",
        "q1_r": 6 - frame["q1"],
    }
    assert variables(frame.assign(**recodes)) == set(frame)


def test_strong_effects_are_no_definitions(rng):
    a, b, noise = rng.normal(size=(3, N))
    species = rng.integers(2, size=N)
    frame = pd.DataFrame({"a": a, "b": b, "total": a + b + 0.02 * noise, "species": species})
    frame = frame.assign(
        length=20 * species + rng.normal(size=N), near=a + 0.01 * rng.normal(size=N)
    )
    assert variables(frame.round(4)) == set(frame)


def test_the_users_word_keeps_a_defined_column(rng):
    frame = pd.DataFrame(rng.integers(1, 6, (N, 3)), columns=list("abc")).eval("total = a + b + c")
    assert "total" in variables(frame, columns={"total": "number"})
    known = {"required": ["a -> total"]}
    assert "total" in confoundry.learn(frame, "miic", knowledge=known).graph.variables


TYPOS = {
    "by one": lambda rng, cells: cells + 1,
    "another row's": lambda rng, cells: rng.permutation(cells) + 2,
    "tenfold": lambda rng, cells: cells * 10 + 1,
}


@pytest.mark.parametrize("typo", TYPOS)
@pytest.mark.parametrize("n_typos", [1, 30])
@pytest.mark.parametrize(
    ("result", "mistyped"), [("total", "total"), ("total", "q1"), ("bmi", "bmi"), ("bmi", "mass")]
)
def test_a_formula_with_mistyped_cells_is_left_out(rng, result, mistyped, n_typos, typo):
    items = pd.DataFrame(rng.binomial(4, rng.random((N, 1)), (N, 6))).add_prefix("q")
    height, mass = np.round(body(rng), 1)
    frame = items.assign(height=height, mass=mass)
    results = {"total": items.sum(axis=1), "bmi": (mass / (height / 100) ** 2).round(1)}
    typed = frame.assign(**{result: results[result]})
    typed.loc[: n_typos - 1, mistyped] = TYPOS[typo](rng, typed[mistyped].to_numpy()[:n_typos])
    assert variables(typed) == set(frame)


def test_a_formula_that_often_fails_is_no_definition(rng):
    frame = pd.DataFrame(rng.integers(1, 6, (N, 3)), columns=list("abc")).eval("total = a + b + c")
    frame["total"] += rng.random(N) < 0.05
    claims = (rng.random((N, 2)) < 0.04) * rng.lognormal(5, 1, (N, 2)).round(2)
    frame = frame.assign(claim=claims[:, 0], paid=claims[:, 0] + claims[:, 1] * (frame["a"] == 1))
    assert variables(frame) == set(frame)
