"""Summaries and tests laid out as tables."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import pandas as pd

from confoundry.report.formats import Cell, Row, ShownTable
from confoundry.report.inference import SIGNIFICANCE
from confoundry.report.measures import MEASURES, Measure, Measures
from confoundry.store.records import FAILURES
from confoundry.store.table import written

type Record = dict[Any, Any]

SPREADS = (
    "Rates pool their counts and carry a 95% interval over models; the other columns are means ± "
    "standard deviation over data sets. The best is in bold. An empty cell is 0/0, or a method "
    "that finished nothing."
)
COMPARED = (
    "Values rest on the data sets that every method in the group finished (Compared). "
    "A method that finished none is left out of that comparison."
)
APART = (
    "† This method shares too few finished data sets with the others. It is shown on its own, and "
    "cannot be compared with them."
)
BINNED = "Binned counts the data sets whose numeric columns the method was given as bins."
MATRIX = (
    "Means over the data sets that the methods in the row finished. The best is in bold. An empty "
    "cell is a method that finished none."
)
TESTS = (
    "Wilcoxon's signed-rank test, two-sided, with one pair of values for each model and its "
    "variants, on the data sets that both methods finished. The difference is the mean over models "
    "of the first method minus the second. A model whose rate is 0/0 for either method is left "
    f"out. Holm's correction covers the whole table; p below {SIGNIFICANCE} is in bold."
)
_HEADINGS = {"restricted": "Conditions", "kind": "Table", "confounded": "Hidden"}


def summary_table(
    name: str, title: str, summary: pd.DataFrame, by: Sequence[str], measures: Sequence[Measure]
) -> ShownTable:
    """The rows of `summarise` in one block for each group of `by`."""
    by = _shown(summary, by)
    counts = ["Finished"]
    counts += ["Failed"] * bool((summary["finished"] < summary["attempted"]).any())
    counts += ["Compared"] * bool(
        (summary["compared"] < summary["attempted"]).any() or not summary["same_cases"].all()
    )
    counts += ["Binned"] * bool(summary["binned"].any())
    blocks = [
        _block(list(group), labels, counts, measures)
        for labels, group in groupby(summary.to_dict("records"), lambda row: _labels(row, by))
    ]
    header = [*map(_heading, by), "Method", *counts, *(measure.title for measure in measures)]
    notes = [SPREADS] + [COMPARED] * ("Compared" in counts)
    notes += [APART] * (not summary["same_cases"].all()) + [BINNED] * ("Binned" in counts)
    return ShownTable(name, title, header, len(by) + 1, blocks, notes)


def matrix_table(
    name: str, title: str, summary: pd.DataFrame, by: Sequence[str], measure: Measure
) -> ShownTable:
    """One measure, with a row for each group of `by` and a column for each method."""
    by, methods = _shown(summary, by), list(summary["method"].sort_values().unique())
    rows = []
    for labels, group in groupby(summary.to_dict("records"), lambda row: _labels(row, by)):
        records = list(group)
        best = _best(records, measure)
        cells = {record["method"]: _marked(record, measure, best) for record in records}
        rows.append([*map(Cell, labels), *(cells.get(method, Cell("")) for method in methods)])
    notes = [MATRIX] + [APART] * (not summary["same_cases"].all())
    notes += ["* The method was given numeric columns as bins."] * bool(summary["binned"].any())
    return ShownTable(name, title, [*map(_heading, by), *methods], len(by), [rows], notes)


def paired_table(
    tests: pd.DataFrame, overall: pd.DataFrame, measures: Measures = MEASURES
) -> ShownTable:
    """The rows of `paired_tests` in one block for each measure, with a note on failures."""
    by = _shown(tests, ["restricted"])
    blocks = [
        _labelled([*labels, measures[name].title], [_test_row(t, measures[name]) for t in group])
        for (labels, name), group in groupby(
            tests.to_dict("records"), lambda test: (_labels(test, by), test["metric"])
        )
    ]
    header = [*map(_heading, by), "Metric", "Method", "Against", "Models", "Mean difference"]
    header += ["Better", "Tied", "Worse", "p", "Holm's p"]
    failed = [
        f"{row['method']}{'' if row['restricted'] else ' (unrestricted)'}: {_failures(row)} "
        f"of {row['attempted']}"
        for row in overall[overall["finished"] < overall["attempted"]].to_dict("records")
    ]
    notes = [TESTS] + [f"Failed runs: {'; '.join(failed)}."] * bool(failed)
    return ShownTable("paired_tests", "Paired tests", header, len(by) + 3, blocks, notes)


def _failures(record: Record) -> str:
    """Such as `2 timeout, 1 crash`."""
    return ", ".join(f"{record[status]} {status}" for status in FAILURES if record[status])


def _block(
    records: list[Record], labels: list[str], counts: list[str], measures: Sequence[Measure]
) -> list[Row]:
    rows = []
    for record in records:
        texts = {
            "Finished": f"{record['finished']}/{record['attempted']}",
            "Failed": _failures(record),
            "Compared": f"{record['compared']}{'' if record['same_cases'] else '†'}",
            "Binned": str(record["binned"] or ""),
        }
        rows.append([Cell(record["method"]), *(Cell(texts[title]) for title in counts)])
    for measure in measures:
        best = _best(records, measure)
        for row, record in zip(rows, records, strict=True):
            row.append(_cell(record, measure, best))
    return _labelled(labels, rows)


def _best(records: list[Record], measure: Measure) -> str | None:
    """The best value as it is printed, so that values which look equal are all in bold."""
    values = [record[measure.name] for record in records if record["same_cases"]]
    values = [value for value in values if not math.isnan(value)]
    if len(set(map(measure.number, values))) < 2 or not measure.direction:
        return None
    return measure.number(max(values, key=lambda value: measure.direction * value))


def _marked(record: Record, measure: Measure, best: str | None) -> Cell:
    cell = _cell(record, measure, best)
    marks = "*" * bool(record["binned"]) + "†" * (not record["same_cases"])
    return Cell(cell.text and marks + cell.text, bold=cell.bold)


def _cell(record: Record, measure: Measure, best: str | None) -> Cell:
    if math.isnan(record[measure.name]):
        return Cell("")
    form, ends = ("[{}, {}]", ["low", "high"]) if measure.is_rate else ("± {}", ["sd"])
    limits = [record[f"{measure.name}_{end}"] for end in ends]
    spread = "" if math.isnan(limits[0]) else form.format(*map(measure.number, limits))
    text = measure.number(record[measure.name])
    return Cell(text, spread, text == best and record["same_cases"])


def _test_row(test: Record, measure: Measure) -> Row:
    difference = measure.number(test["difference"])
    texts = [test["method"], test["other"], test["models"], difference]
    texts += [test["better"], test["tied"], test["worse"], _p_value(test["p"])]
    corrected = Cell(_p_value(test["p_holm"]), bold=test["p_holm"] < SIGNIFICANCE)
    return [*(Cell("" if text is None else str(text)) for text in texts), corrected]


def _p_value(p: float) -> str:
    return "<0.0001" if p < 1e-4 else f"{p:.4f}"


def _labelled(labels: list[str], rows: list[Row]) -> list[Row]:
    """Put the group's labels before its first row, and blanks before the others."""
    return [
        [*(Cell("" if index else label) for label in labels), *row]
        for index, row in enumerate(rows)
    ]


def _shown(frame: pd.DataFrame, by: Sequence[str]) -> list[str]:
    """The default conditions go without saying; lifted ones never do."""
    return [column for column in by if column != "restricted" or not frame[column].all()]


def _heading(column: str) -> str:
    return _HEADINGS.get(column, column if "_" in column else column.capitalize())


def _labels(record: Record, by: Sequence[str]) -> list[str]:
    return [_label(column, record[column]) for column in by]


def _label(column: str, value: Any) -> str:
    if column == "restricted":
        return "restricted" if value else "unrestricted"
    if column == "confounded":
        return "some" if value else "none"
    return f"{value:,}" if column == "rows" else written(value)
