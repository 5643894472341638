"""Columns of counts, subjects, weights, conditions and interventions."""

import itertools

import numpy as np
import pandas as pd
import pytest

import confoundry
from confoundry import InputError
from confoundry.data.encoding.cleaning import encode_like
from confoundry.data.rows import independent_rows
from tests.data.tables import chain, labels, read, variables


@pytest.fixture
def rng():
    return np.random.default_rng(100)


def rows_of(table):
    return sorted(map(tuple, table.codes.T.tolist()))


@pytest.mark.parametrize("name", ["Freq", "n", "count", "n_obs", "weight", 0])
@pytest.mark.parametrize(("rows", "length"), [(5000, 2), (2000, 4), (1000, 10)])
def test_counted_rows_are_expanded(rng, name, rows, length):
    frame = chain(rng, rows, length)
    counted = frame.value_counts().reset_index(name="m").rename(columns={"m": name})
    table, records = read(counted)
    assert rows_of(table) == rows_of(read(frame)[0])
    assert encode_like(counted, records.values(), row_for_row=True).n_rows == len(counted)


def test_declared_counts_never_pass_for_copies(rng):
    table, _ = read(labels(rng, 300, 20).assign(k=2), columns={"k": "count"})
    assert independent_rows(table)[0].n_rows == 600


def test_the_share_beside_a_count_is_left_out(rng):
    counted = chain(rng, 3000, 4).value_counts().reset_index()
    assert len(variables(counted.assign(percent=(counted["count"] / 30).round(2)))) == 4


def test_an_unnamed_count_is_for_the_user_to_say(rng):
    counted = chain(rng, 5000, 4).value_counts().reset_index(name="cells")
    with pytest.raises(InputError, match="--column cells=count or --column cells=number"):
        read(counted)
    assert read(counted, columns={"cells": "count"})[0].n_rows == 5000
    assert "cells" in variables(counted, columns={"cells": "number"})


def test_a_count_of_something_else_is_a_variable(rng):
    for frame in (labels(rng, 500, 3), labels(rng, 500, 20)):
        assert "count" in variables(frame.assign(count=rng.poisson(12, 500)))
    design = pd.DataFrame(itertools.product("abc", repeat=4))
    assert "rating" in variables(design.assign(rating=rng.integers(1, 6, 81)))


@pytest.mark.parametrize(
    ("cells", "kind", "message"),
    [
        ([1, 2.5, 3], "count", "whole number of 0 or more; row 2 of the data has '2.5'"),
        ([1, None, 3], "weight", "row 2"),
        (["1", "2", "many"], "count", "row 3"),
        ([1, -1, 3], "weight", "row 2"),
        ([0, 0, 0], "weight", "0 in every row"),
        ([1, 2, 10**12], "count", "the limit"),
        (["a", "a", "b"], "intervened", "'b' is no column"),
    ],
)
def test_a_design_column_that_cannot_be_used_is_refused(cells, kind, message):
    with pytest.raises(InputError, match=message):
        read(pd.DataFrame({"a": ["x", "y", "x"], "k": cells}), columns={"k": kind})


IDS = {
    "labels": lambda rng, n: [f"P{i:03}" for i in range(n)],
    "counter": lambda rng, n: np.arange(n) + 1,
    "issued": lambda rng, n: 100_000 + rng.choice(899_999, n, replace=False),
}


@pytest.mark.parametrize("name", ["patient_id", "Subject", "who"])
@pytest.mark.parametrize("ids", IDS)
@pytest.mark.parametrize(("n", "visits"), [(200, 5), (40, 20), (150, None)])
def test_repeated_subjects_count_once(rng, name, ids, n, visits):
    frame = labels(rng, n, 8).assign(**{name: IDS[ids](rng, n)})
    frame = frame.loc[frame.index.repeat(visits or rng.integers(1, 9, n))]
    table, records = read(frame.assign(mood=rng.choice(list("abc"), len(frame))))
    assert records[name].kind == "subject"
    assert n <= independent_rows(table)[0].n_rows <= 1.2 * n


def test_groups_that_are_causes_stay_variables(rng):
    country, age = rng.integers(30, size=3000), rng.integers(18, 80, 3000)
    frame = labels(rng, 3000, 3).assign(country=[f"c{c}" for c in country], site_id=country % 7)
    frame = frame.assign(coast=rng.integers(2, size=30)[country], day=np.arange(3000) % 150)
    frame = frame.assign(age=age, a=age + rng.normal(0, 3, 3000), b=age + rng.normal(0, 3, 3000))
    assert variables(frame) == set(frame)


@pytest.mark.parametrize("name", ["seqn", "k"])
def test_numbers_that_never_repeat_in_a_narrow_range_are_identifiers(rng, name):
    frame = labels(rng, 1500, 3).assign(**{name: rng.choice(25_000, 1500, replace=False)})
    assert name not in variables(frame)


@pytest.mark.parametrize("name", ["survey_weight", "WTMEC2YR", "pweight"])
def test_weights_are_known_by_their_name(rng, name):
    weights = rng.lognormal(8, 0.5, 500)
    np.testing.assert_array_equal(
        read(labels(rng, 500, 3).assign(**{name: weights}))[0].weights, weights
    )


def test_a_column_called_weight(rng):
    frame, kilos = labels(rng, 900, 4), rng.normal(70, 9, 900)
    assert "weight" in variables(frame.assign(weight=kilos))
    assert "weight" not in variables(frame.assign(weight=kilos / kilos.mean()))
    by_strata = 1 + (frame["x0"] == "a") * 2.5 + (frame["x2"] == "b")
    with pytest.raises(InputError, match=r"'x0' and 'x2'.*--column weight=weight"):
        read(frame.assign(weight=by_strata))


def test_interventions_mark_their_rows():
    frame = pd.DataFrame({"raf": [0, 1] * 3, "Mek": [0, 1, 1] * 2, "erk": [1, 1, 0] * 2})
    frame["target"] = ["raf", None, "none", "mek", "RAF; Mek", "-"]
    table, _ = read(frame, columns={"target": "intervened"})
    marked = {v: np.flatnonzero(rows).tolist() for v, rows in table.intervened.items()}
    assert (table.n_variables, marked) == (3, {0: [0, 4], 1: [3, 4]})


def test_nothing_causes_a_condition(rng):
    frame, options = chain(rng, 2000, 3), {"columns": {"x2": "condition"}, "jobs": 1}
    assert ["x2", "x1"] in confoundry.learn(frame, "dag", **options).to_dict()["arcs"]
    options["columns"] = {"x0": "condition"}
    assert ["x0", "x1"] in confoundry.learn(frame, "dag", **options).to_dict()["arcs"]
    with pytest.raises(InputError, match="'x0' is a condition"):
        confoundry.learn(frame, "dag", knowledge={"required": ["x1 -> x0"]}, **options)
