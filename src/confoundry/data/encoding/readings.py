"""How each column was read, in the form in which the user can correct it."""

from collections.abc import Sequence

from confoundry.data.encoding.columns import ColumnRecord, Treatment
from confoundry.data.encoding.options import column_option, missing_option


def reading_lines(columns: Sequence[ColumnRecord]) -> list[str]:
    """One line for each column, and one for the codes that all share. The most changed come first.

    Examples
    --------
    >>> import pandas as pd
    >>> from confoundry.data.encoding.cleaning import clean
    >>> frame = pd.DataFrame({"pain level": ["low", "high", "x"], "site": "Lyon"})
    >>> print(*reading_lines(clean(frame).columns), sep="\\n")
    --column site=ignore  # left out: its only value is 'Lyon'
    --column 'pain level=category'
    """
    variables = [column for column in columns if column.kept and not column.sources]
    shared = [
        code
        for code in (variables[0].missing if variables else ())
        if all(code in column.missing for column in variables)
    ]
    # An indicator column is told of in the line of its variable.
    listed = [column for column in columns if column.treatment is not Treatment.INDICATOR]
    lines = [missing_option(None, shared)] if shared else []
    for column in sorted(listed, key=_rank):
        line = column_option(column.name, _kind(column))
        if own := [code for code in column.missing if code not in shared]:
            line += f" {missing_option(column.name, own)}"
        lines.append(f"{line}  # {column.note}" if column.changed else line)
    return lines


def _kind(column: ColumnRecord) -> str:
    ordered = column.kind == "ordinal" and column.notation is None
    labels = column.labels[bool(column.skip) :]
    if ordered and not any("<" in label for label in labels):
        return f"ordinal:{'<'.join(labels)}"
    return column.kind


def _rank(column: ColumnRecord) -> tuple[bool, ...]:
    assumed = bool(column.sources or column.skip or column.missing)
    return column.kept, not assumed, not column.changed
