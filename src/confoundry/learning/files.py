"""The files that stand for a result."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from confoundry.learning.folder import write_folder
from confoundry.learning.record import Record
from confoundry.learning.sheets import edge_frame, write_sheet


def write_outputs(
    folder: Path, record: Record, svg: str, posterior: pd.DataFrame | None, source: Path | None
) -> tuple[Path, ...]:
    """Write every output, and return the paths."""
    from confoundry.report.learnt_page import render_page  # Jinja and Graphviz load only to save

    document = record.to_dict()
    page = render_page(document, svg, has_posterior=posterior is not None)
    writers: dict[str, Callable[[Path], None]] = {
        "graph.json": partial(_write_text, _as_json(document)),
        "edges.csv": partial(write_sheet, edge_frame(record.graph, record.stability)),
        "graph.svg": partial(_write_text, svg),
        "report.html": partial(_write_text, page),
    }
    if posterior is not None:
        writers["posterior.csv"] = partial(write_sheet, posterior)
    write_folder(folder, writers, source)
    return tuple(folder / name for name in writers)


def _write_text(text: str, path: Path) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


def _as_json(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"
