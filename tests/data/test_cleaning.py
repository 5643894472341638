import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import confoundry
from confoundry.data.encoding.cleaning import clean, encode_like
from confoundry.data.encoding.columns import ColumnRecord
from confoundry.errors import InputError
from confoundry.networks.catalog import load_network

DAYS = pd.date_range("2024-01-01", periods=60, freq="5D")
AMOUNTS = np.arange(60) * 97.25 - 500


def cleaned(values, name="x", **options):
    """The record of a column, and its codes if it is kept."""
    frame = pd.DataFrame({name: values})
    frame["other"] = np.arange(len(frame)) % 2
    result = clean(frame, **options)
    return result.columns[0], result.table.codes[0].tolist()


def draw(*arguments):
    return np.random.default_rng(0).integers(*arguments)


@pytest.mark.parametrize(
    ("values", "labels", "codes"),
    [
        (["None", "x", "", " NA", "?", "*", None], ("None", "x"), [0, 1, -1, -1, -1, -1, -1]),
        (["Yes", "yes ", "yes", "NO", "\uff2e\uff2f"], ("NO", "yes"), [1, 1, 1, 0, 0]),
        (["1", "1.0", "10", "2,0", "-"], ("1", "2", "10"), [0, 0, 2, 1, -1]),
        (["1", "1.0", "3+", "1"], ("1", "3+"), [0, 0, 1, 0]),
        (["+", "-", "+"], ("+", "-"), [0, 1, 0]),
        (["0_05", "5", "0_5"], ("5", "0_05", "0_5"), [1, 0, 2]),
        (["13.14.15", "13.14.16"], ("13.14.15", "13.14.16"), [0, 1]),
        (["01/02/2024", "01/03/2024"], ("01/02/2024", "01/03/2024"), [0, 1]),
        ([1, "1", 2.0, None], ("1", "2"), [0, 0, 1, -1]),
        ([2**60, 2**60 + 1], (str(2**60), str(2**60 + 1)), [0, 1]),
        ([1.125, 2, 3, np.nan], ("1.125", "2", "3"), [0, 1, 2, -1]),
        (np.float32([0.1, 0.2]), ("0.1", "0.2"), [0, 1]),
        ([True, False], ("False", "True"), [1, 0]),
        ([[1], [2], [1]], ("[1]", "[2]"), [0, 1, 0]),
        (pd.array([True, None, False], "boolean"), ("False", "True"), [1, -1, 0]),
        (pd.array([7, None, 3], "Int8"), ("3", "7"), [1, -1, 0]),
        (pd.array([7, None, 3], "int64[pyarrow]"), ("3", "7"), [1, -1, 0]),
        (pd.array(["b", None, "a"], "string"), ("a", "b"), [1, -1, 0]),
        (pd.Categorical(["b", None, "a"], ["unused", "b", "a"]), ("a", "b"), [1, -1, 0]),
        (
            pd.to_datetime(["2024-03-01", None, "1960-01-01"]),
            ("1960-01-01", "2024-03-01"),
            [1, -1, 0],
        ),
    ],
)
def test_categories(values, labels, codes):
    record, found = cleaned(values)
    assert (record.treatment, record.labels, found) == ("categories", labels, codes)
    assert record.n_missing == codes.count(-1)


@pytest.mark.parametrize(
    ("name", "values", "treatment"),
    [
        ("n", range(1, 21), "identifier"),
        ("n", np.delete(np.arange(40), [3, 9, 10]), "identifier"),
        ("n", [f"P{i}" for i in range(20)], "identifier"),
        ("n", [f"P{i}" for i in range(20_000)], "identifier"),
        ("PatientID", draw(0, 10**9, 50), "identifier"),
        ("household_id", np.arange(900) // 3, "design"),
        ("income", draw(0, 10**6, 500), "numbers"),
        ("price index", draw(0, 10**6, 500), "numbers"),
        ("age", np.arange(300) % 100, "categories"),
        ("age", np.arange(303) % 101, "numbers"),
        ("site_id", np.arange(300) % 5, "categories"),
        ("country", [f"c{i % 150}" for i in range(3000)], "categories"),
        ("street", [f"s{i % 150}" for i in range(300)], "text"),
        ("remark", [f"it hurt on day {i}" if i % 4 else "" for i in range(40)], "text"),
        ("answer", ["I do not agree at all", "I agree on the whole"] * 20, "categories"),
        ("site", ["lyon", "Lyon ", None], "constant"),
        ("site", [1.0, 1.0], "constant"),
        ("site", ["?", None], "empty"),
        ("site", [np.nan, np.nan], "empty"),
    ],
)
def test_treatments(name, values, treatment):
    record, _ = cleaned(values, name)
    assert record.treatment == treatment
    assert record.note.startswith("left out") != (record.kept or record.kind == "subject")


@pytest.mark.parametrize("bins", [2, 3, 5])
def test_bins_are_those_of_pandas(bins):
    values = np.random.default_rng(1).normal(size=3000)
    assert cleaned(values, bins=bins)[1] == pd.qcut(values, bins, labels=False).tolist()


def test_a_heavy_tie_takes_one_bin_and_leaves_the_others():
    record, codes = cleaned([0.0] * 160 + [i + 0.5 for i in range(40)])
    assert record.labels == ("<= 0", "(0, 19.5]", "> 19.5")
    assert np.bincount(codes).tolist() == [160, 20, 20]


@pytest.mark.parametrize(
    "values",
    [
        [f"${x:,.2f}" for x in AMOUNTS],
        [f"{x:_.2f} €".replace(".", ",").replace("_", ".") for x in AMOUNTS],
        [f"{x:e}" for x in AMOUNTS],
        [f"{x} kg/m2" for x in AMOUNTS],
        [f"({-x})" if x < 0 else f"{x} %" for x in AMOUNTS],
        DAYS,
        DAYS.tz_localize("Asia/Tokyo"),
        pd.to_timedelta(AMOUNTS, "s"),
        *(DAYS.strftime(form) for form in ("%F", "%d.%m.%y", "%m/%d/%Y %H:%M", "%d %b %Y")),
    ],
)
def test_numbers_and_dates_are_binned_in_their_own_order(values):
    assert cleaned(values)[1] == [0] * 20 + [1] * 20 + [2] * 20


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([f"{a}/{b}/2024" for a in range(1, 7) for b in range(1, 7)], "'1/2/2024' may be 2024-02"),
        ([f"{i * 13:,}".replace(",", ".") for i in range(200)], "may be 1.001 or 1001"),
        ([f"{i} {unit}" for i in range(60) for unit in ("kg", "lb")], "in kg and in lb"),
        ([*map(str, AMOUNTS), "<0.5"], "holds numbers, but also '<0.5'"),
        ([*DAYS.strftime("%F"), "2024-02-31"], "also '2024-02-31'"),
    ],
)
def test_a_column_that_could_be_misread_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        cleaned(values)


@pytest.mark.parametrize(
    ("frame", "bins", "message"),
    [
        (pd.DataFrame(), 3, "empty"),
        (pd.DataFrame({"a": []}), 3, "empty"),
        (pd.DataFrame([[0, 1]], columns=[1, "1"]), 3, "Duplicate"),
        (pd.DataFrame({"a": [1, 1]}), 3, "No column"),
        (pd.DataFrame(np.zeros((2, 5001))), 3, "5,000 columns"),
        (pd.DataFrame({"a": [0, 1]}), 1, "bins"),
        ([[0, 1]], 3, "DataFrame"),
    ],
)
def test_unusable_frames_are_refused(frame, bins, message):
    with pytest.raises(InputError, match=message):
        clean(frame, bins)


def test_notes_tell_of_merging_and_of_blanks():
    record, _ = cleaned(["a", "A", "b", "?"])
    assert record.note == "kept as 2 categories; spellings merged: A = a; 1 of 4 values missing"
    assert record.changed
    assert not cleaned(["a", "b"])[0].changed


CELLS = st.sampled_from(["a", "A", " b", "1", "1.0", 1, True, 2.5, "1,5", "1,250", "-", "?", None])


@settings(max_examples=80, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(CELLS, st.floats(), st.integers(0, 9)), min_size=4, max_size=40))
def test_the_coding_ignores_row_order_and_can_be_repeated(rows):
    frame = pd.DataFrame(rows).assign(other=np.arange(len(rows)) % 2)
    before = frame.copy(deep=True)
    result = clean(frame)
    order = np.random.default_rng(0).permutation(len(frame))
    assert clean(frame.iloc[order]).columns == result.columns
    stored = json.loads(json.dumps([c.to_dict() for c in result.columns], allow_nan=False))
    again = encode_like(frame.iloc[order, ::-1], map(ColumnRecord.from_dict, stored))
    assert (again.names, again.labels) == (result.table.names, result.table.labels)
    np.testing.assert_array_equal(again.codes, result.table.codes[:, order])
    pd.testing.assert_frame_equal(frame, before)


def test_new_rows_take_the_old_coding(caplog):
    old = pd.DataFrame({"x": AMOUNTS, "day": DAYS, "y": ["a", "b"] * 30, "id": range(60)})
    columns = clean(old).columns
    new = pd.DataFrame({"x": ["-1e9", "1e9", ""], "day": ["2024-05-01"] * 3, "y": ["B", "c", None]})
    assert encode_like(new, columns).codes.tolist() == [[0, 2, -1], [1, 1, 1], [1, -1, -1]]
    assert "'y': 1 values fit no state" in caplog.text
    with pytest.raises(InputError, match="no column 'y'"):
        encode_like(new.drop(columns="y"), columns)


def test_a_damaged_record_is_refused():
    with pytest.raises(InputError, match="damaged"):
        ColumnRecord.from_dict({"name": "x"})


@pytest.mark.parametrize("name", ["child", "insurance", "mildew"])
def test_the_states_of_bundled_networks_are_kept(name):
    network = load_network(name)
    columns = zip(network.names, network.labels, strict=True)
    shuffled = np.random.default_rng(0).permutation
    frame = pd.DataFrame({name: shuffled(np.resize(labels, 200)) for name, labels in columns})
    table = clean(frame).table
    assert list(map(set, table.labels)) == list(map(set, network.labels))


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (["AA", "Aa", "aa", "aA"], [0, 1, 2, 1]),
        (["AA", "Aa", "aa", "Unknown", "unknown", "BB"], [0, 1, 2, 4, 4, 3]),
        (["AA", "aa", "failed"], [0, 1, 2]),
        (["A/a", "a/a", "A/A"], [1, 2, 0]),
        (["AaBb", "aabb", "AABb"], [1, 2, 0]),
        (["M", "m", "M"], [0, 1, 0]),
        (["Mm", "mm"], [0, 1]),
    ],
)
def test_case_that_is_the_meaning_is_kept(values, codes):
    record, found = cleaned(values)
    assert found == codes
    assert "told apart by letter case" in record.note
    assert encode_like(pd.DataFrame({"x": values}), [record]).codes[0].tolist() == codes


@pytest.mark.parametrize(
    ("values", "n_states"),
    [
        (["Yes", "yes", "YES"], 0),
        (["No", "no"], 0),
        (["X", "x", ""], 0),
        (["M", "m", "F", "f"], 2),
        (["I", "II", "ii", "III"], 3),
        (["AA", "aa", "AG", "ag", "GG"], 3),
    ],
)
def test_stray_case_is_merged(values, n_states):
    assert len(cleaned(values)[0].labels) == n_states


def test_a_declared_na_is_a_label_unless_it_is_among_numbers():
    values = ["EU", "NA", None, "?", "NA"]
    record, codes = cleaned(pd.Categorical(values))
    assert (record.labels, codes) == (("EU", "NA"), [0, 1, -1, -1, 1])
    assert "not missing: NA" in record.note
    assert encode_like(pd.DataFrame({"x": values}), [record]).codes[0].tolist() == codes
    assert cleaned(pd.Categorical(["1", "NA", "2"]))[1] == [0, -1, 1]


@pytest.mark.parametrize("form", [int, float, "{:05}".format])
@pytest.mark.parametrize("name", ["zip", "HomeZipCode", "postal_code", "PLZ", "county", "icd9"])
def test_many_valued_codes_are_labels(name, form):
    codes = list(map(form, draw(1000, 99_000, 150)))
    assert len(cleaned(codes * 10, name)[0].labels) == len(set(codes))
    assert "too many labels" in cleaned(codes * 2, name)[0].note


@pytest.mark.parametrize("name", ["lines_of_code", "income_by_zip", "zip_population", "age_diag"])
def test_a_quantity_that_mentions_a_code_stays_a_number(name):
    assert cleaned([*draw(1000, 99_000, 150)] * 10, name)[0].treatment == "numbers"


def test_later_edits_of_the_frame_do_not_reach_a_result():
    frame = pd.DataFrame(np.random.default_rng(100).normal(size=(2000, 2)), columns=["a", "b"])
    before = frame["a"].tolist()
    result = confoundry.learn(frame, "triangle", jobs=1)
    frame.loc[:, "a"] = 0.0
    assert result.training.table.numbers[0].tolist() == before
