"""The tables among the outputs: the edges and the posterior."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from confoundry.data.encoding.columns import ColumnRecord
from confoundry.graphs.exports.edges import list_edges
from confoundry.graphs.exports.meanings import EdgeMeanings
from confoundry.graphs.marks import MARK_NAMES
from confoundry.learning.record import Record
from confoundry.spreadsheet import as_text

EDGE_COLUMNS: dict[str, Any] = {
    "from": "str",
    "to": "str",
    "mark_from": "str",
    "mark_to": "str",
    "kind": "str",
    "direct": "boolean",
    "undecided": "bool",
    "frequency": "float",
    "frequency_same_marks": "float",
    "meaning": "str",
    "arc_margin": "float",
    "direction_margin": "float",
    "sign": "str",
    "shape": "str",
    "trend": "str",
}
DECIMALS = 4


def edge_frame(record: Record) -> pd.DataFrame:
    """One row for each edge of the PAG."""
    graph, stability = record.graph, record.stability
    names, meanings, rows = graph.variables, EdgeMeanings(graph), []
    for edge in list_edges(graph):
        arc = edge.source, edge.target
        row = {
            "from": names[edge.source],
            "to": names[edge.target],
            "mark_from": MARK_NAMES[edge.at_source],
            "mark_to": MARK_NAMES[edge.at_target],
            "kind": edge.kind.name,
            "direct": edge.direct,
            "undecided": edge.undecided,
            "frequency": stability.edges.get(edge.pair) if stability else None,
            "frequency_same_marks": stability.marks.get(edge.pair) if stability else None,
            "meaning": meanings.of(edge),
        }
        if edge.margins:
            row |= {"arc_margin": edge.margins.arc, "direction_margin": edge.margins.direction}
        if shape := record.shapes.get(arc):
            sign = shape.sign.value if shape.sign else None
            row |= {"sign": sign, "shape": shape.form.value, "trend": record.trend(arc)}
        rows.append(row)
    return pd.DataFrame(rows, columns=list(EDGE_COLUMNS)).astype(EDGE_COLUMNS)


def label_rows(
    posterior: pd.DataFrame, frame: pd.DataFrame, columns: Sequence[ColumnRecord]
) -> pd.DataFrame:
    """The posterior under flat names, after each row's number and the table's identifiers."""
    flat = posterior.set_axis(posterior.columns.map("=".join), axis="columns")
    labels = {
        column.name: frame.iloc[:, place].astype("str").reset_index(drop=True)
        for place, column in enumerate(columns)
        if column.identifies
    }
    numbers = pd.Series(range(1, len(frame) + 1), name="row")
    return pd.concat([numbers, pd.DataFrame(labels), flat], axis="columns")


def write_sheet(sheet: pd.DataFrame, path: Path) -> None:
    """Write CSV in which a spreadsheet takes every name for text."""
    header = [as_text(name) for name in sheet.columns]
    safe = sheet.set_axis(range(len(header)), axis="columns").round(DECIMALS)
    plain = "".join(header).isascii()
    for place, cells in safe.items():
        if cells.dtype != "str":
            continue
        plain &= bool(cells.dropna().str.isascii().all())
        safe[place] = cells.map(as_text, na_action="ignore")
    # Excel needs the byte order mark to see UTF-8; other readers are better off without it.
    encoding = "utf-8" if plain else "utf-8-sig"
    # With this line ending, a carriage return inside a cell is quoted like a line feed.
    safe.to_csv(path, header=header, index=False, encoding=encoding, lineterminator="\r\n")
