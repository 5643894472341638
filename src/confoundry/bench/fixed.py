"""Fixed data: a user's own table with its true graph."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from confoundry.bench.case import AXES, Case, table_digest
from confoundry.data.encoding.cleaning import clean
from confoundry.data.encoding.columns import Treatment
from confoundry.data.limits import MAX_TABLE_MB, check_file
from confoundry.data.reading.files import read_table
from confoundry.data.table import Table
from confoundry.data.text import read_text, tidy
from confoundry.errors import InputError
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.document import complete_graph, to_document
from confoundry.simulate.dataset import DATA, TRUTH
from confoundry.simulate.spec import LABELS, ModelSpec
from confoundry.spreadsheet import as_text
from confoundry.store.table import FIXED
from confoundry.store.versions import digest

logger = logging.getLogger(__name__)


def fixed_case(folder: Path, seed: int, restricted: bool) -> tuple[Case, int]:
    """The case in a folder with data.csv and truth.json, and its number of rows."""
    table, truth = read_dataset(folder)
    name = folder.absolute().name if folder.name != ".." else folder.resolve().name
    logger.info("%s: each method runs once, on all %s rows.", folder, f"{table.n_rows:,}")
    kinds = {0: LABELS, table.n_variables: "numbers"}
    # Axes that play no part hold their defaults, as `states` does under `hide`.
    spec = ModelSpec(name, FIXED, len(truth.hidden), seed=seed, restricted=restricted)
    cells = {axis: getattr(spec, axis) for axis in AXES}
    unit = digest([table.names, table_digest(table)])[:16]
    document = to_document(truth)
    case = Case(
        cells=cells | {"columns": kinds.get(len(table.numbers), "mixed"), "unit": unit},
        model=digest([unit, document])[:16],
        probe=digest([unit, seed]),
        truth=document,
        sample=lambda _rows: table,
    )
    return case, table.n_rows


def read_dataset(folder: Path) -> tuple[Table, CausalGraph]:
    """The columns that the truth names, in the file's order, and the truth over them."""
    if missing := [name for name in (DATA, TRUTH) if not (folder / name).is_file()]:
        raise InputError(
            f"There is no {folder / missing[0]}. A data set is a folder with {DATA} and {TRUTH}."
        )
    try:
        frame, notes = read_table(folder / DATA)
        check_file(folder / TRUTH, MAX_TABLE_MB)
        document = json.loads(read_text(folder / TRUTH))
        listed = isinstance(document, dict) and "variables" in document
        named = complete_graph(document, None if listed else list(frame.columns)).variables
        variables = _variables_by_column(list(frame.columns), named)
        table = _encoded(frame[list(variables)].set_axis(list(variables.values()), axis=1))
        truth = complete_graph(document, table.names)
    except json.JSONDecodeError as error:
        raise InputError(f"{folder / TRUTH} is not JSON: {error}.") from error
    except (InputError, OSError) as error:
        raise InputError(f"Cannot use the data set {folder}: {error}") from error
    if others := [column for column in frame.columns if column not in variables]:
        notes += (f"Left out, as {TRUTH} does not name them: {', '.join(others)}.",)
    for note in notes:
        logger.info("%s: %s", folder, note)
    return table, truth


def _variables_by_column(columns: list[str], variables: Sequence[str]) -> dict[str, str]:
    """A header may differ from its variable's name by stray spaces, case or an escape as text."""
    spellings = {tidy(written): name for name in variables for written in (as_text(name), name)}
    found = {column: spellings[tidy(column)] for column in columns if tidy(column) in spellings}
    unmatched = {text.casefold(): n for text, n in spellings.items() if n not in found.values()}
    for column in columns:
        if column not in found and tidy(column).casefold() in unmatched:
            found[column] = unmatched.pop(tidy(column).casefold())
    if absent := [name for name in variables if name not in found.values()]:
        raise InputError(
            f"{DATA} has no column {absent[0]!r}, which {TRUTH} lists. Correct the name or, if it "
            'was not measured, list it under "hidden".'
        )
    return {column: found[column] for column in columns if column in found}


def _encoded(frame: pd.DataFrame) -> Table:
    """As `learn` encodes it, but with constants kept, since the truth has a node for each."""
    cleaned = clean(frame, variables=list(frame.columns))
    for record in cleaned.columns:
        if not record.kept and record.treatment is not Treatment.CONSTANT:
            raise InputError(f"{record.name!r} would be {record.note}. Take it out of {TRUTH}.")
    table, places = cleaned.table, [v for v, record in enumerate(cleaned.columns) if record.kept]
    codes = np.zeros(frame.shape[::-1], np.int16)
    codes[places] = table.codes
    return Table(
        tuple(frame.columns),
        tuple(record.labels or ("0",) for record in cleaned.columns),
        codes,
        numbers={places[v]: values for v, values in table.numbers.items()},
        scales={places[v]: scale for v, scale in table.scales.items()},
    )
