"""The user's word on the columns, and numbers kept as numbers."""

import numpy as np
import pandas as pd
import pytest

import confoundry
from confoundry import InputError, Knowledge
from confoundry.data.encoding.columns import ColumnRecord
from tests.data.tables import read

N = 400


@pytest.fixture
def frame():
    rng = np.random.default_rng(100)
    return pd.DataFrame(
        {
            "dose": rng.lognormal(size=N),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(99, size=N), "D"),
            "rating": rng.choice([1, 2, 5], N),
            "zip": rng.integers(10_000, 10_150, N),
            "size": pd.Categorical(rng.choice(list("SML"), N), list("XSML"), ordered=True),
            "colour": rng.choice(["red", "blue"], N),
        }
    )


def test_numbers_stay_numbers(frame):
    table, records = read(frame)
    assert [record.kind for record in records.values()] == [
        *("number", "number", "category", "ignore", "ordinal", "category")
    ]
    np.testing.assert_array_equal(table.numbers[0], frame["dose"])
    np.testing.assert_array_equal(pd.to_datetime(table.numbers[1], unit="s"), frame["day"])
    assert {v: scale.tolist() for v, scale in table.scales.items()} == {2: [1, 2, 5], 3: [0, 1, 2]}
    assert (table.ordinal, table.labels[3]) == ({3}, ("S", "M", "L"))


@pytest.mark.parametrize("dtype", ["float64", "Float64", "float64[pyarrow]", "str", "object"])
def test_a_long_column_is_read_alike_in_every_type(dtype):
    numbers = np.random.default_rng(100).normal(size=3000).round(6)
    numbers[::7] = np.nan
    table, _ = read(pd.DataFrame({"x": pd.Series(numbers).astype(dtype)}))
    np.testing.assert_array_equal(table.numbers[0], numbers)
    assert np.bincount(table.codes[0] + 1).tolist() == [429, 857, 857, 857]


def test_bins_leave_no_numbers(frame):
    table, _ = read(frame, bins=4)
    assert (table.numbers, list(table.scales), table.n_states[0]) == ({}, [2, 3], 4)


def test_declared_kinds(frame):
    kinds = {"zip": "category", "rating": "number", "size": "category", "dose": "ignore"}
    table, _ = read(frame, columns=kinds | {"colour": ["red", "blue"]})
    assert table.names == ("day", "rating", "zip", "size", "colour")
    assert (list(table.numbers), list(table.scales), table.ordinal) == ([0, 1], [4], {4})
    assert (table.n_states[2], table.labels[4]) == (frame["zip"].nunique(), ("red", "blue"))


@pytest.mark.parametrize(
    "order",
    [
        ["Low", "medium", "HIGH"],
        ["Strongly disagree", "Disagree", "Agree"],
        ["under 5", "5-9", "10-19", "20+"],
        ["1 - poor", "2 - so so", "10 - great"],
        ["-3", "2", "10"],
    ],
)
def test_an_ordinal_takes_the_order_that_its_labels_spell(order):
    table, _ = read(pd.DataFrame({"x": order[::-1] * 2}), columns={"x": "ordinal"})
    assert (list(table.labels[0]), table.ordinal) == (order, {0})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"Dosse": "number"}}, "no column 'Dosse'. Did you mean 'dose'"),
        ({"missing": {"ratings": 9}}, "Did you mean 'rating'"),
        ({"columns": {"dose": "numbre"}}, "Did you mean 'number'"),
        ({"columns": ["dose"]}, "must give each name a kind"),
        ({"missing": [object()]}, "neither a name nor a value"),
        ({"columns": {"colour": "number"}}, "it holds 'blue'"),
        ({"columns": {"colour": "ordinal"}}, "--column 'colour=ordinal:blue<red'"),
        ({"columns": {"colour": "ordinal:red<green"}}, "'blue', which its order lacks"),
        ({"columns": {"dose": "weight", "zip": "weight"}}, "Both 'dose' and 'zip'"),
    ],
)
def test_a_declaration_that_does_not_fit_is_refused(frame, options, message):
    with pytest.raises(InputError, match=message):
        read(frame, **options)


@pytest.mark.parametrize(
    ("values", "message", "n_numbers"),
    [
        (["250", "250.0", "250.00", "401"], "'250' and '250.0'", 2),
        (["250", "250.0", "401.9"], "'250' and '250.0'", 2),
        (["1.1", "1.10", "1.2"], "'1.1' and '1.10'", 2),
        (["$5", "€5", "$7"], r"in \$ and in €", 2),
    ],
)
def test_codes_that_are_one_number_are_never_merged_in_silence(values, message, n_numbers):
    frame = pd.DataFrame({"x": values * 2})
    with pytest.raises(InputError, match=f"{message}.*--column x=category or --column x=number"):
        read(frame)
    assert set(read(frame, columns={"x": "category"})[0].labels[0]) == set(values)
    assert len(set(read(frame, columns={"x": "number"})[0].numbers[0])) == n_numbers


def test_spellings_that_leave_no_doubt():
    assert read(pd.DataFrame({"x": ["V10", "250", "250.0", "E8"] * 2}))[0].n_states == [4]
    assert read(pd.DataFrame({"x": ["250", "250.0", "401", "401.0"] * 2}))[0].n_states == [2]
    assert read(pd.DataFrame({"x": ["1", "1,000", "2,500.5"] * 2}))[0].n_states == [3]


def test_the_knowledge_file_says_the_same_as_the_arguments(frame, tmp_path):
    path = tmp_path / "known.yaml"
    path.write_text("columns: {zip: ignore, colour: [red, blue]}\nmissing: [-99, {rating: 5}]")
    knowledge = Knowledge.from_file(path)
    assert Knowledge.from_dict(knowledge.to_dict()) == knowledge
    options = {"columns": {"zip": "ignore", "colour": ["red", "blue"]}}
    given = confoundry.learn(frame, "dag", missing=[-99, {"rating": 5}], **options)
    assert confoundry.learn(frame, "dag", knowledge=path).columns == given.columns
    overruled = confoundry.learn(frame, "dag", knowledge=path, columns={"zip": "number"})
    assert "zip" in overruled.graph.variables


def test_a_record_of_format_1_gets_its_kind():
    stored = {"name": "x", "treatment": "bins", "note": "", "labels": ["<= 1", "> 1"]}
    stored |= {"cuts": [1], "notation": "decimal point", "n_missing": 0}
    assert ColumnRecord.from_dict(stored).kind == "number"
