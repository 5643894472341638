"""Small tables that the tests of encoding share, and a look at how one was read."""

import json

import numpy as np
import pandas as pd

from confoundry.data.declarations import Declarations
from confoundry.data.encoding.cleaning import clean, encode_like
from confoundry.data.encoding.columns import ColumnRecord


def labels(rng, rows, columns, states="abc"):
    return pd.DataFrame(rng.choice(list(states), (rows, columns))).add_prefix("x")


def chain(rng, rows, length):
    columns = [rng.integers(3, size=rows)]
    for _ in range(length - 1):
        columns.append(np.where(rng.random(rows) < 0.7, columns[-1], rng.integers(3, size=rows)))
    return pd.DataFrame({f"x{i}": np.array(list("abc"))[c] for i, c in enumerate(columns)})


def read(frame, columns=None, missing=None, **options):
    """The table and its records by name, once it is checked that the records reproduce it and
    that the order of rows and columns has no say in them.
    """
    declared = Declarations.of(columns, missing)
    cleaned = clean(frame, declared=declared, **options)
    table, records = cleaned.table, {record.name: record for record in cleaned.columns}
    stored = json.loads(json.dumps([record.to_dict() for record in cleaned.columns]))
    assert tuple(map(ColumnRecord.from_dict, stored)) == cleaned.columns
    again = encode_like(frame, cleaned.columns)
    assert (again.names, again.labels, again.ordinal) == (table.names, table.labels, table.ordinal)
    for part in ("codes", "numbers", "scales", "intervened", "subjects", "weights"):
        np.testing.assert_equal(getattr(again, part), getattr(table, part))
    shuffled = clean(
        frame.sample(frac=1, random_state=0).iloc[:, ::-1], declared=declared, **options
    )
    assert {record.name: record for record in shuffled.columns} == records
    return table, records


def variables(frame, **options):
    return set(read(frame, **options)[0].names)
