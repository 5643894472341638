import csv
import datetime
import gzip
import io
import pickle

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from confoundry.data import limits
from confoundry.data.encoding.cleaning import clean
from confoundry.data.reading.files import read_table
from confoundry.errors import InputError

HEADER = ["région", "pain", "kids", "weight"]
ROWS = [
    [["Île", "Nord, Est"][i % 2], ["None", "<5", "very bad"][i % 3], i % 4, 60.25 + i * 7 % 24]
    for i in range(24)
]
ROWS[5][3] = ""


def text(rows=(HEADER, *ROWS), **options):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **options}).writerows(rows)
    return out.getvalue()


def content(frame):
    table = clean(frame).table
    return table.names, table.labels, table.codes.tolist()


def save(folder, data, name="table.csv"):
    path = folder / name
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


EXPECTED = content(pd.DataFrame(ROWS, columns=HEADER))
NUMBERED = [[i, *row] for i, row in enumerate(ROWS)]
EUROPEAN = text(delimiter=";").replace(".", ",")
SAME = {
    "plain": text(),
    "tabs": text(delimiter="\t"),
    "bars": text(delimiter="|"),
    "spaces": text(delimiter=" "),
    "quoted": text(quoting=csv.QUOTE_ALL),
    "decimal commas": EUROPEAN,
    "decimal commas under a title": "Survey, 2024\nLyon, France\n\n" + EUROPEAN,
    "declared separator": "sep=;\n" + EUROPEAN,
    "byte-order mark": text().encode("utf-8-sig"),
    "utf-16": text(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "utf-16 without a mark": text().encode("utf-16-be"),
    "utf-32": text().encode("utf-32"),
    "padded with a zero byte": text().replace("None", "None\0", 1),
    "long comments": "# made by the export tool\n# on a day\n" * 30 + text(),
    "windows-1252": text().encode("cp1252"),
    "carriage returns": text(lineterminator="\r"),
    "padded title": text([["Survey", "", "", ""], [], HEADER, *ROWS]),
    "groups above the header": text([["Place", "Health", "Family", ""], HEADER, *ROWS]),
    "comments": "# made by export\n" + text([HEADER, *ROWS[:9], ["# second day"], *ROWS[9:]]),
    "empty rows": text([[], HEADER, [], *ROWS[:3], [""] * 4, [" "], *ROWS[3:], [], []]),
    "empty margins": text([["", *row, "", ""] for row in [HEADER, *ROWS]]),
    "last blanks cut off": text().replace(",\n", "\n"),
    "separator ends the rows": text([HEADER, *([*row, ""] for row in ROWS)]),
    "pandas index": text([["", *HEADER], *NUMBERED]),
    "pandas index saved twice": text([["Unnamed: 0", *HEADER], *NUMBERED]),
    "row names of R": text([HEADER, *NUMBERED], delimiter=" "),
    "joined files": text([HEADER, *ROWS[:10], HEADER, *ROWS[10:]]),
    "units": text([HEADER, ["", "", "count", "kg"], *ROWS]),
    "questions": text([HEADER, ["Where?", "Any pain?", "How many?", "How heavy?"], *ROWS]),
    "total and source": text([HEADER, *ROWS, ["Total", "", 36, 1700], [], ["Source: a survey"]]),
    "stray spaces": text([[f" {cell}\xa0" for cell in row] for row in [HEADER, *ROWS]]),
}


@pytest.mark.parametrize("form", SAME)
def test_text_as_people_save_it_gives_the_same_table(tmp_path, form):
    assert content(read_table(save(tmp_path, SAME[form], "table.dat"))[0]) == EXPECTED


def test_notes_tell_what_was_skipped_and_only_that(tmp_path):
    assert read_table(save(tmp_path, text()))[1] == ()
    _, notes = read_table(save(tmp_path, SAME["padded title"]))
    assert notes == ("Skipped 1 row above the header (row 1: 'Survey').",)


@pytest.mark.parametrize("separator", ",;\t| ")
@pytest.mark.parametrize(
    "labels",
    [["strongly agree", "mostly agree"], ["1,5", "12,25"], ["tea;milk", "tea"], ["don't", "'t is"]],
)
def test_marks_inside_cells_are_not_the_separator(tmp_path, separator, labels):
    rows = [["a", "b", "c"], *np.random.default_rng(0).choice(labels, (30, 3)).tolist()]
    frame, _ = read_table(save(tmp_path, text(rows, delimiter=separator)))
    assert [list(frame.columns), *frame.to_numpy().tolist()] == rows


def test_very_long_rows_are_split(tmp_path):
    rows = [[f"{letter}{i}" * 200 for i in range(300)] for letter in "abc"]
    frame, _ = read_table(save(tmp_path, text([["Survey"], *rows], delimiter=";")))
    assert [list(frame.columns), *frame.to_numpy().tolist()] == rows


def read_column(folder, cells):
    """The second column of a file with a title and a total, which must not change its type."""
    rows = [["Survey"], ["n", "x", "y"], *(["a", cell, 1] for cell in cells), ["Total", 1, 1]]
    return read_table(save(folder, text(rows)))[0]["x"]


MANY = range(1000, 7000)  # more than the rows that are sampled


@pytest.mark.parametrize("spelling", ["{}", "-{}", "{}.25", "{}.125", "0.{}", "{}e-3", "{}.5 "])
@pytest.mark.parametrize("gap", ["7", "", "NA", ".", "#N/A"])
def test_many_plain_numbers_come_as_numbers(tmp_path, spelling, gap):
    cells = [spelling.format(i) for i in MANY]
    column = read_column(tmp_path, [*cells, gap])
    assert column.dtype.kind in "if"
    np.testing.assert_array_equal(column, [*map(float, cells), 7 if gap == "7" else np.nan])


@pytest.mark.parametrize(
    "cells",
    [
        ["250", "250.0", "250.00", "1.1", "1.10", "01", "1"] * 300,
        [f"{i // 1000}.{i % 1000:03}" for i in MANY],
        [*map(str, MANY), "1.250"],
        [*map(str, MANY), "01234"],
        [*map(str, MANY), "0x1F"],
        [f"{i},5" for i in MANY],
        [f"{i}.5" for i in MANY] + ["<0.5"],
        [str(10**17 + i) for i in MANY],
        ["a"] * len(MANY) + [f"b{i}" for i in MANY],
    ],
    ids=lambda cells: cells[-1],
)
def test_codes_and_doubtful_numbers_stay_as_typed(tmp_path, cells):
    assert read_column(tmp_path, cells).tolist() == cells


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.text("ab1.,;|\"'#<=é性\n\t ", min_size=1, max_size=5), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.integers(2, 5),
)
def test_no_cell_is_lost_or_changed(tmp_path_factory, labels, separator, width):
    rows = np.random.default_rng(0).choice([f"x{label}" for label in labels], (12, width)).tolist()
    header = [f"name{i}" for i in range(width)]
    path = save(tmp_path_factory.mktemp("cells"), text([header, *rows], delimiter=separator))
    frame, _ = read_table(path)
    assert [list(frame.columns), *frame.to_numpy().tolist()] == [header, *rows]


@pytest.mark.parametrize(
    "header",
    [
        ["a#b", 'x"y', "=1+1", "<b>"],
        ["性別", "пол", "NA", "None"],
        ["BMI", "MZ", "℃", "✅"],
        list("0123"),
        list("ABCD"),
    ],
)
def test_odd_names_stay(tmp_path, header):
    rows = [list("ABDC"), list("0132"), list("BACD"), list("1023")] * 3
    frame, _ = read_table(save(tmp_path, text([header, *rows])))
    assert (list(frame.columns), len(frame)) == (header, 12)


def test_sparse_rows_at_either_end_are_data(tmp_path):
    rows = [
        ["P1", "", "", ""],
        *([f"P{i}", "a", "b", 1] for i in range(2, 20)),
        ["P20", "", "", ""],
    ]
    assert len(read_table(save(tmp_path, text([HEADER, *rows])))[0]) == 20


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "is empty"),
        (",,\n,,\n", "is empty"),
        (b"a,b\n" + b"1,x\n" * 600_000 + "2,é".encode()[:-1], "Save it as UTF-8"),
        ("a,b\n", "no rows under the header"),
        ("a\nx\ny\n", "one column"),
        (text(ROWS), "no header"),
        (text([HEADER, *ROWS[:2], [*ROWS[2], "x"], *ROWS[3:]]), "Row 4 .* more cells"),
        (text([HEADER, *ROWS * 10, [*ROWS[0], "x", "y"]]), "Row 242 .* more cells"),
        ('a,b\nx,y\n"x,y\nx,y\n', "quote in row 3"),
        ("a,b,a \nx,y,x\ny,x,y\n", "Duplicate column name"),
        ("pain\nvery bad\nNone\nvery bad\n", "one column"),
        (b"a,b\n\x81\x8d,\x90\n", "Save it as UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_the_cause(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        clean(read_table(save(tmp_path, data))[0])


ARFF = "% Weather\n\n@RELATION weather\n@attribute a {x, y}\n@attribute b real\n@data\nx,1\ny,2\n"


@pytest.mark.parametrize(
    ("name", "data", "format_name"),
    [
        ("t.RData", gzip.compress(b"RDX3\nX\n"), "an R data file"),
        ("t.csv", b"RDA3\nA\n3\n", "an R data file"),
        ("t.arff", ARFF, "ARFF"),
        ("t.txt", ARFF, "ARFF"),
        ("t.csv", '[{"a": 1, "b": 2}]', "JSON"),
        ("t.csv", "\ufeff<html><table>", "HTML"),
        ("t.pkl", pickle.dumps(ROWS), "pickle"),
        ("t.csv.gz", gzip.compress(text().encode()), "compressed"),
        ("t.csv", gzip.compress(text().encode()), "compressed"),
        ("t.csv", b"PK\x03\x04\x00\x00\x00", "zip"),
        ("t.csv", b"<stata_dta><header>", r"Stata file.*\.dta"),
        ("t.jmp", bytes(range(256)), r"a \.jmp file"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_format_that_is_not_read_is_named(tmp_path, name, data, format_name):
    with pytest.raises(InputError, match=format_name):
        read_table(save(tmp_path, data, name))


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.dta", "t.sav", "t.sas7bdat", "t.xpt"])
def test_a_damaged_or_absent_file_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="There is no file"):
        read_table(tmp_path / name)
    with pytest.raises(InputError, match="not a readable"):
        read_table(save(tmp_path, text(), name))


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
def test_every_reader_keeps_to_the_limits(tmp_path, monkeypatch, limit):
    pd.DataFrame(ROWS, columns=HEADER).astype(str).to_parquet(tmp_path / "t.parquet")
    paths = [save(tmp_path, text()), workbook(tmp_path, a=[HEADER, *ROWS]), tmp_path / "t.parquet"]
    monkeypatch.setattr(limits, limit, 3)
    for path in paths:
        with pytest.raises(InputError, match="more than 3 "):
            read_table(path)


def test_a_workbook_is_read_from_its_only_table(tmp_path):
    rows = [["Survey"], [], *([None, *row] for row in [HEADER, *ROWS])]
    frame, notes = read_table(workbook(tmp_path, About=[["Made in May"], ["by us"]], Data=rows))
    assert content(frame) == EXPECTED
    assert notes[0] == "Read the sheet 'Data'."


def test_one_of_several_sheets_must_be_named(tmp_path):
    path = workbook(tmp_path, Old=[HEADER, *ROWS[:5]], New=[HEADER, *ROWS])
    with pytest.raises(InputError, match=r"several sheets.*book\.xlsx#New"):
        read_table(path)
    assert content(read_table(f"{path}#New")[0]) == EXPECTED
    with pytest.raises(InputError, match="no sheet 'Next'"):
        read_table(f"{path}#Next")


def test_a_workbook_gives_merged_cells_dates_and_exact_numbers(tmp_path):
    rows = [
        ["ab"[i // 12], datetime.date(2024, 1 + i % 2, 3), [1.125, 2][i % 2]] for i in range(24)
    ]
    path = workbook(tmp_path, Data=[["site", "day", "dose"], *rows])
    book = openpyxl.load_workbook(path)
    book["Data"].merge_cells("A2:A13")
    book.save(path)
    _, labels, codes = content(read_table(path)[0])
    assert labels == (("a", "b"), ("2024-01-03", "2024-02-03"), ("1.125", "2"))
    assert codes[0] == [0] * 12 + [1] * 12


def test_parquet_keeps_types_and_a_named_index(tmp_path):
    frame = pd.DataFrame(ROWS, columns=HEADER).replace("", None).convert_dtypes()
    frame.set_index("région").to_parquet(tmp_path / "named.parquet")
    frame.set_axis(np.arange(24) ** 2).to_parquet(tmp_path / "unnamed.PARQUET")
    for name in ("named.parquet", "unnamed.PARQUET"):
        assert content(read_table(tmp_path / name)[0]) == EXPECTED


def test_parquet_leaves_out_lists_and_records(tmp_path):
    frame = pd.DataFrame(ROWS, columns=HEADER).replace("", None).convert_dtypes()
    nested = {"tags": [["a", "b"]] * 24, "place": [{"x": 1, "y": "z"}] * 24}
    frame.assign(**nested).to_parquet(tmp_path / "t.parquet")
    frame, notes = read_table(tmp_path / "t.parquet")
    assert content(frame) == EXPECTED
    assert notes == tuple(f"Left out {name!r}: its cells are lists or records." for name in nested)
    pd.DataFrame(nested).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match="only lists and records"):
        read_table(tmp_path / "t.parquet")


def test_only_a_stored_categorical_declares_its_labels(tmp_path):
    values = ["yes", "NA", "no", "yes"]
    frame = pd.DataFrame({"text": values, "declared": pd.Categorical(values)})
    frame.to_parquet(tmp_path / "table.parquet")
    frame.to_csv(tmp_path / "table.csv", index=False)
    without, with_na = ("no", "yes"), ("NA", "no", "yes")
    for name, declared in (("table.parquet", with_na), ("table.csv", without)):
        frame, _ = read_table(tmp_path / name)
        assert frame["text"].tolist() == values
        assert content(frame)[1] == (without, declared)


@pytest.mark.parametrize("n_plain_rows", [0, 60_000])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize("word", ["kyllä", "população", "Größe", "± 5 µg", "€", "café"])
def test_one_accent_is_read_wherever_it_stands(tmp_path, word, encoding, n_plain_rows):
    data = "n,answer\n1,yes\n" + "2,no\n" * n_plain_rows + f"3,{word}\n"
    frame, notes = read_table(save(tmp_path, data.encode(encoding)))
    assert frame["answer"].iloc[-1] == word
    assert ["Read as Windows-1252" in note for note in notes] == [True] * (encoding == "cp1252")


@pytest.mark.parametrize(
    ("encoding", "words"), [("cp1251", "возраст пол да нет"), ("gbk", "年龄 吸烟 从不 经常")]
)
def test_another_code_page_keeps_its_labels_apart_and_gets_a_note(tmp_path, encoding, words):
    first, second, yes, no = words.split()
    rows = [[first, second], *[[1, yes], [2, no]] * 5]
    frame, notes = read_table(save(tmp_path, text(rows).encode(encoding)))
    assert [len(labels) for labels in content(frame)[1]] == [2, 2]
    assert "save it as UTF-8" in notes[0]
