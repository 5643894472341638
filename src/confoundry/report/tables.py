"""Summaries and tests laid out as tables."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import pandas as pd

from confoundry.report.aggregation import FAILURES
from confoundry.report.formats import Cell, Row, ShownTable
from confoundry.report.measures import MEASURES, Measure

Record = dict[Any, Any]

SIGNIFICANCE = 0.05
SPREADS = (
    "Rates pool their counts and carry a 95% bootstrap interval over simulated models; the other "
    "columns are means ± standard deviation over data sets. The best is in bold. An empty cell "
    "is 0/0, or a method that finished nothing."
)
COMPARED = (
    "Values rest on the data sets that every method in the group finished (Compared). "
    "A method that finished none is left out of that comparison."
)
UNSHARED = (
    "† No data set was finished by all these methods. Each is shown on its own data sets, so the "
    "rows cannot be compared."
)
TESTS = (
    "Wilcoxon's signed-rank test, two-sided, with one pair of values for each simulated model, "
    "on the data sets that all methods finished. The difference is the mean over models of the "
    "first method minus the second. A model whose rate is 0/0 for either method is left out. "
    f"Holm's correction covers the whole table; p below {SIGNIFICANCE} is in bold."
)


def summary_table(
    name: str, title: str, summary: pd.DataFrame, by: Sequence[str], measures: Sequence[str]
) -> ShownTable:
    """The rows of `summarise` in one block for each group of `by`."""
    by = _shown(summary, by)
    counts = ["Finished"]
    counts += ["Failed"] * bool((summary["finished"] < summary["attempted"]).any())
    counts += ["Compared"] * bool(
        (summary["compared"] < summary["attempted"]).any() or not summary["same_cases"].all()
    )
    blocks = [
        _block(list(group), labels, counts, [MEASURES[name] for name in measures])
        for labels, group in groupby(summary.to_dict("records"), lambda row: _labels(row, by))
    ]
    header = [*map(_heading, by), "Method", *counts, *(MEASURES[name].title for name in measures)]
    notes = [SPREADS] + [COMPARED] * ("Compared" in counts)
    notes += [UNSHARED] * (not summary["same_cases"].all())
    return ShownTable(name, title, header, len(by) + 1, blocks, notes)


def paired_table(tests: pd.DataFrame, overall: pd.DataFrame) -> ShownTable:
    """The rows of `paired_tests` in one block for each measure, with a note on failures."""
    by = [*_shown(tests, ["restricted"]), "metric"]
    blocks = [
        _labelled(labels, [_test_row(test) for test in group])
        for labels, group in groupby(tests.to_dict("records"), lambda row: _labels(row, by))
    ]
    header = [*map(_heading, by), "Method", "Against", "Models", "Mean difference"]
    header += ["Better", "Tied", "Worse", "p", "Holm's p"]
    failed = [
        f"{row['method']}{'' if row['restricted'] else ' (unrestricted)'}: {_failures(row)} "
        f"of {row['attempted']}"
        for row in overall[overall["finished"] < overall["attempted"]].to_dict("records")
    ]
    notes = [TESTS] + [f"Failed runs: {'; '.join(failed)}."] * bool(failed)
    return ShownTable("paired_tests", "Paired tests", header, len(by) + 2, blocks, notes)


def _failures(record: Record) -> str:
    """Such as `2 timeout, 1 crash`."""
    return ", ".join(f"{record[status]} {status}" for status in FAILURES if record[status])


def _block(
    records: list[Record], labels: list[str], counts: list[str], measures: list[Measure]
) -> list[Row]:
    rows = []
    for record in records:
        texts = {
            "Finished": f"{record['finished']}/{record['attempted']}",
            "Failed": _failures(record),
            "Compared": f"{record['compared']}{'' if record['same_cases'] else '†'}",
        }
        rows.append([Cell(record["method"]), *(Cell(texts[title]) for title in counts)])
    for measure in measures:
        best = _best(records, measure)
        for row, record in zip(rows, records, strict=True):
            row.append(_cell(record, measure, best))
    return _labelled(labels, rows)


def _best(records: list[Record], measure: Measure) -> str | None:
    """The best value as it is printed, so that values which look equal are all in bold."""
    values = [record[measure.name] for record in records if not math.isnan(record[measure.name])]
    if len(set(map(measure.number, values))) < 2 or not records[0]["same_cases"]:
        return None
    return measure.number(max(values) if measure.is_rate else min(values))


def _cell(record: Record, measure: Measure, best: str | None) -> Cell:
    if math.isnan(record[measure.name]):
        return Cell("")
    form, ends = ("[{}, {}]", ["low", "high"]) if measure.is_rate else ("± {}", ["sd"])
    limits = [record[f"{measure.name}_{end}"] for end in ends]
    spread = "" if math.isnan(limits[0]) else form.format(*map(measure.number, limits))
    text = measure.number(record[measure.name])
    return Cell(text, spread, text == best)


def _test_row(test: Record) -> Row:
    difference = MEASURES[test["metric"]].number(test["difference"])
    texts = [test["method"], test["other"], test["models"], difference]
    texts += [test["better"], test["tied"], test["worse"], _p_value(test["p"])]
    corrected = Cell(_p_value(test["p_holm"]), bold=test["p_holm"] < SIGNIFICANCE)
    return [*(Cell(str(text)) for text in texts), corrected]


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
    return "Conditions" if column == "restricted" else column.capitalize()


def _labels(record: Record, by: Sequence[str]) -> list[str]:
    return [_label(column, record[column]) for column in by]


def _label(column: str, value: Any) -> str:
    if column == "restricted":
        return "restricted" if value else "unrestricted"
    if column == "metric":
        return MEASURES[value].title
    return value if isinstance(value, str) else f"{value:,}"
