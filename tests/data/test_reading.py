import csv
import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from confoundry.data import limits
from confoundry.data.encoding.cleaning import clean
from confoundry.data.reading import delimited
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


def test_chunks_join_up(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_CELLS", 1)
    rows = [[f"r{i}", f"0{i // 150}", "x"][: 3 - (i >= 400)] for i in range(1100)]
    frame, _ = read_table(save(tmp_path, text([["a", "b", "c"], *rows])))
    assert frame.to_numpy().tolist() == [[*row, ""][:3] for row in rows]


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
    [["a#b", 'x"y', "=1+1", "<b>"], ["性別", "пол", "NA", "None"], list("0123"), list("ABCD")],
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
        ("a,b\n", "no rows under the header"),
        ("a\nx\ny\n", "one column"),
        (text(ROWS), "no header"),
        (text([HEADER, *ROWS[:2], [*ROWS[2], "x"], *ROWS[3:]]), "Row 4 .* more cells"),
        (text([HEADER, *ROWS * 10, [*ROWS[0], "x", "y"]]), "Row 242 .* more cells"),
        ('a,b\nx,y\n"x,y\nx,y\n', "quote in row 3"),
        ("a,b,a \nx,y,x\ny,x,y\n", "Duplicate column name"),
        ('[{"a": 1, "b": 2}]', "not delimited text"),
        (b"PK\x03\x04\x00\x00\x00", "not plain text"),
        (b"a,b\n\x81\x8d,\x90\n", "Save it as UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_the_cause(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        clean(read_table(save(tmp_path, data))[0])


@pytest.mark.parametrize("name", ["table.xlsx", "table.parquet"])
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


def test_only_a_stored_categorical_declares_na_a_label(tmp_path):
    values = ["EU", "NA", "AS", "EU"]
    frame = pd.DataFrame({"text": values, "declared": pd.Categorical(values)})
    frame.to_parquet(tmp_path / "table.parquet")
    frame.to_csv(tmp_path / "table.csv", index=False)
    without, with_na = ("AS", "EU"), ("AS", "EU", "NA")
    assert content(read_table(tmp_path / "table.parquet")[0])[1] == (without, with_na)
    assert content(read_table(tmp_path / "table.csv")[0])[1] == (without, without)


@pytest.mark.parametrize("repeats", [3, 1000])
@pytest.mark.parametrize(
    ("encoding", "header", "answer"),
    [
        ("cp1251", "возраст,курение", "иногда"),
        ("gbk", "年龄,吸烟", "从不吸烟"),
        ("shift_jis", "年齢,性別", "いいえ"),
        ("cp1252", "ikä,määrä", "kyllä"),
        ("cp1252", "população,saúde", "Não"),
        ("cp1252", "°C,€", "± 5 µg"),
    ],
)
def test_other_scripts_are_told_from_windows_1252(tmp_path, encoding, header, answer, repeats):
    path = save(tmp_path, (f"{header}\n" + f"1,{answer}\n2,{answer}\n" * repeats).encode(encoding))
    if encoding == "cp1252":
        assert ",".join(read_table(path)[0]) == header
    else:
        with pytest.raises(InputError, match="Its encoding may be"):
            read_table(path)
