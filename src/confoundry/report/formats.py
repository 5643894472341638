"""A table as it is shown, and its text in CSV, Markdown, LaTeX and on the terminal."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from confoundry import escaping
from confoundry.spreadsheet import as_text


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    spread: str = ""
    bold: bool = False


type Row = list[Cell]


@dataclass(frozen=True)
class ShownTable:
    """`blocks` are groups of rows. The first `n_labels` columns are text, the others numbers."""

    name: str
    title: str
    header: list[str]
    n_labels: int
    blocks: list[list[Row]]
    notes: list[str]

    @property
    def rows(self) -> list[Row]:
        return [row for block in self.blocks for row in block]


def to_csv(frame: pd.DataFrame) -> str:
    texts = frame.select_dtypes(exclude=["number", "bool"])
    safe = {
        name: texts[name].astype(str).map(as_text, na_action="ignore") for name in texts.columns
    }
    frame = frame.assign(**safe).rename(columns=as_text)
    return frame.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def to_markdown(table: ShownTable) -> str:
    lines = [
        [escaping.markdown(title) for title in table.header],
        [":--" if column < table.n_labels else "--:" for column in range(len(table.header))],
        *([_styled(cell, escaping.markdown, "**%s**", "%s") for cell in row] for row in table.rows),
    ]
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join([body, *map(escaping.markdown, table.notes)]) + "\n"


def to_latex(table: ShownTable) -> str:
    """A bare `tabular` that needs only booktabs, with the makings of its caption as comments."""
    lines = [f"% {escaping.latex(text)}" for text in [f"{table.title}.", *table.notes]]
    columns = "l" * table.n_labels + "r" * (len(table.header) - table.n_labels)
    lines += [rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", r"\toprule"]
    stacked = [escaping.latex(title).rpartition(" ")[::2] for title in table.header]
    lines += [" & ".join(words) + r" \\" for words in zip(*stacked, strict=True) if any(words)]
    for block in table.blocks:
        lines.append(r"\midrule")
        for row in block:
            cells = [
                _styled(cell, escaping.latex, r"\textbf{%s}", r"{\scriptsize %s}") for cell in row
            ]
            lines.append(" & ".join(cells) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def to_terminal(table: ShownTable) -> str:
    """Aligned columns under a heading of two lines, without the spreads."""
    stacked = [title.rpartition(" ")[::2] for title in table.header]
    lines = [*zip(*stacked, strict=True)]
    lines += [tuple(escaping.one_line(cell.text) for cell in row) for row in table.rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            text.ljust(width) if column < table.n_labels else text.rjust(width)
            for column, (text, width) in enumerate(zip(line, widths, strict=True))
        ).rstrip()
        for line in lines
    )


def _styled(cell: Cell, escape: Callable[[str], str], bold: str, small: str) -> str:
    text = bold % escape(cell.text) if cell.bold else escape(cell.text)
    return f"{text} {small % escape(cell.spread)}" if cell.spread else text
