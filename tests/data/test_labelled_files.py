import datetime
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from confoundry.data import limits
from confoundry.data.declarations import Declarations
from confoundry.data.encoding.cleaning import clean
from confoundry.data.reading.files import read_table
from confoundry.errors import InputError

WRITERS = {
    "dta": pyreadstat.write_dta,
    "sav": pyreadstat.write_sav,
    "por": pyreadstat.write_por,
    "xpt": pyreadstat.write_xport,
}


def read(folder, suffix, columns, labels=None, **options):
    if labels:
        options["variable_value_labels"] = labels
    WRITERS[suffix](pd.DataFrame(columns), folder / f"table.{suffix}", **options)
    return read_table(folder / f"table.{suffix}")


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column]


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_table_that_was_saved(tmp_path, suffix):
    days = [datetime.date(2024, 1, day) for day in (5, 6, 7)]
    columns = {"DOSE": [0.5, None, 2], "SITE": ["01", "", "1"], "DAY": days}
    frame, notes = read(tmp_path, suffix, columns)
    assert cells(frame["DOSE"]) == [0.5, None, 2]
    assert cells(frame["SITE"]) == ["01", None, "1"]
    assert frame["DAY"].dt.date.tolist() == days
    assert notes == ()


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_labels_replace_codes_in_their_order(tmp_path, suffix):
    labels = {1: "très peu", 2: "NA", 3: "Other", 4: "other", 5: "unused"}
    frame, _ = read(tmp_path, suffix, {"q": [4, 2, None, 1, 3]}, {"q": labels})
    assert cells(frame["q"]) == ["other (4)", "NA", None, "très peu", "Other (3)"]
    assert list(frame["q"].cat.categories) == ["très peu", "NA", "Other (3)", "other (4)"]
    assert not frame["q"].cat.ordered


def test_spss_declares_order_and_missing_codes(tmp_path):
    frame, _ = read(
        tmp_path,
        "sav",
        {"pain": [2, 1, 9, 3], "age": [30, 997, 999, 41], "sex": ["f", "m", "x", "f"]},
        {"pain": {1: "none", 2: "mild", 3: "bad", 9: "skipped"}, "sex": {"f": "woman"}},
        missing_ranges={"pain": [9], "age": [{"lo": 990, "hi": 999}], "sex": ["x"]},
        variable_measure={"pain": "ordinal"},
    )
    assert frame["pain"].dtype == pd.CategoricalDtype(["none", "mild", "bad"], ordered=True)
    assert cells(frame["pain"]) == ["mild", "none", None, "bad"]
    assert cells(frame["age"]) == [30, None, None, 41]
    assert cells(frame["sex"]) == ["woman", "m", None, "woman"]


def test_statas_lettered_codes_are_missing(tmp_path):
    labels = {"q": {1: "yes", 2: "no", "a": "skipped"}}
    columns = {"q": [1, "a", 2], "n": [5, 7, "b"]}
    frame, _ = read(tmp_path, "dta", columns, labels, missing_user_values={"q": ["a"], "n": ["b"]})
    assert cells(frame["q"]) == ["yes", None, "no"]
    assert (frame["n"].dtype.kind, cells(frame["n"])) == ("f", [5, 7, None])


def test_statas_short_floats_keep_their_digits(tmp_path):
    frame = pd.DataFrame({"dose": np.float32([0.1, 0.2, 0.1])})
    frame.to_stata(tmp_path / "t.DTA", write_index=False)
    assert clean(read_table(tmp_path / "t.DTA")[0]).table.labels == (("0.1", "0.2"),)


def test_a_quantity_with_a_few_labels_stays_a_quantity(tmp_path):
    labels = {0: "No missing teeth", 98: "Don\u2019t know/Not sure", 99: "(99) REFUSED"}
    frame, notes = read(tmp_path, "dta", {"teeth": [0, 1, 2, 5, 98, 99]}, {"teeth": labels})
    assert cells(frame["teeth"]) == [0, 1, 2, 5, None, None]
    assert "took as missing: 98 = " in notes[0]
    assert "(0 = 'No missing teeth')" in notes[1]


def test_a_stray_code_is_a_label_of_its_own(tmp_path):
    frame, _ = read(tmp_path, "sav", {"q": [1, 2] * 20 + [7]}, {"q": {1: "yes", 2: "no"}})
    assert list(frame["q"].cat.categories) == ["yes", "no", "7"]


@pytest.mark.parametrize("catalogue", ["table.sas7bcat", "formats.sas7bcat"])
def test_sas_labels_come_from_the_catalogue_beside_the_file(tmp_path, monkeypatch, catalogue):
    def read_sex():
        frame, notes = read(tmp_path, "xpt", {"SEX": [1, 2]}, variable_format={"SEX": "SEXF"})
        return frame["SEX"].tolist(), " ".join(notes)

    assert read_sex() == ([1, 2], "")
    (tmp_path / catalogue).write_text("damaged")
    codes, note = read_sex()
    assert codes == [1, 2] and f"{catalogue} cannot be read" in note
    # Only SAS writes catalogues.
    about = SimpleNamespace(value_labels={"SEXF": {1.0: "man", 2.0: "woman"}})
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda path: (None, about))
    assert read_sex() == (["man", "woman"], f"Took value labels from {catalogue}.")


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
def test_the_limits_hold(tmp_path, monkeypatch, suffix, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(InputError, match="more than 3 "):
        read(tmp_path, suffix, {name: [1.0, 2, 3, 4, 5] for name in "ABCD"})


@pytest.mark.parametrize(
    ("code", "label", "is_missing"),
    [
        (98, "Nie wiem", True),
        (-99, "无回答", True),
        (91, "Weiß nicht", True),
        (99, "99 und älter", False),
        (88, "Hochbetagt", False),
    ],
)
def test_a_labelled_gap_is_missing_in_any_language(tmp_path, code, label, is_missing):
    frame, _ = read(tmp_path, "sav", {"age": [*range(18, 88), code]}, {"age": {code: label}})
    assert cells(frame["age"]) == [*range(18, 88), None if is_missing else code]


def weighted_by_last(folder, weights, width=1):
    """pyreadstat writes no weight, so the header's count of slots is copied to its weight index."""
    columns = {"note": ["x" * width] * 4, "q": [1, 2, 2, 1], "gewicht": weights}
    assert not read(folder, "sav", columns)[0].attrs
    content = bytearray((folder / "table.sav").read_bytes())
    content[76:80] = content[68:72]
    (folder / "table.sav").write_bytes(content)
    return read_table(folder / "table.sav")[0]


@pytest.mark.parametrize("width", [1, 9, 255, 256, 504, 505, 1000])
def test_the_weight_that_spss_has_switched_on_is_applied(tmp_path, width):
    table = clean(weighted_by_last(tmp_path, [0.5, 2, 3, 4], width)).table
    assert (table.names, table.weights.tolist()) == (("q",), [0.5, 2, 3, 4])


def test_whole_weights_in_spss_are_for_the_user_to_say(tmp_path):
    frame = weighted_by_last(tmp_path, [1, 2, 3, 4])
    with pytest.raises(InputError, match="--column gewicht=count or --column gewicht=weight"):
        clean(frame)
    assert clean(frame, declared=Declarations.of({"gewicht": "count"})).table.n_rows == 10
    assert clean(frame.drop(columns="gewicht")).table.weights is None
