"""The files that stand for a result."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from confoundry.learning.outputs.folder import result_folder
from confoundry.learning.outputs.sheets import edge_frame, write_sheet
from confoundry.learning.record import Record
from confoundry.output_folder import Content


def write_outputs(
    folder: Path, record: Record, svg: str, posterior: pd.DataFrame | None, source: Path | None
) -> tuple[Path, ...]:
    """Write every output, and return the paths."""
    from confoundry.learning.outputs.page import render_page  # Jinja and Graphviz load only to save

    page = render_page(record, svg, has_posterior=posterior is not None)
    files: dict[str, Content] = {
        "graph.json": _as_json(record.to_dict()),
        "edges.csv": partial(write_sheet, edge_frame(record)),
        "graph.svg": svg,
        "report.html": page,
    }
    if posterior is not None:
        files["posterior.csv"] = partial(write_sheet, posterior)
    result_folder(folder, source).write(files)
    return tuple(folder / name for name in files)


def _as_json(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"
