"""A reading of a column as the command's option that asks for it, ready to paste into a shell."""

import csv
import io
import shlex
from collections.abc import Iterable


def column_option(name: str, kind: str) -> str:
    return _option("--column", f"{name}={kind}")


def missing_option(name: str | None, codes: Iterable[str]) -> str:
    """Without a name, the codes are those of every column."""
    listed = io.StringIO()
    csv.writer(listed, lineterminator="").writerow(codes)
    text = listed.getvalue()
    if name is None and "=" not in text:
        return _option("--missing", text)
    return _option("--missing", f"{name or ''}={text}")


def _option(flag: str, value: str) -> str:
    return f"{flag}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}"
