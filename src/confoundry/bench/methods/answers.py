"""What a user's method is given, and the graph that it gives back."""

from typing import TYPE_CHECKING, Any

import numpy as np

from confoundry.data.table import MISSING, Table
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.document import complete_graph

if TYPE_CHECKING:
    from pandas import DataFrame


def as_frame(table: Table) -> DataFrame:
    """The sample. Numbers are floats, and labels are whole numbers from 0.

    NumPy's integers cannot hold a blank, so a label column that has one takes pandas' own. Its
    type then still tells it from a numeric column, and a CSV file gets 1 and not 1.0.
    """
    import pandas as pd

    columns: dict[str, Any] = {}
    for variable, name in enumerate(table.names):
        codes = table.codes[variable].astype(np.int64)
        if variable in table.numbers:
            columns[name] = table.numbers[variable]
        elif (blank := codes == MISSING).any():
            columns[name] = pd.arrays.IntegerArray(codes, blank)
        else:
            columns[name] = codes
    return pd.DataFrame(columns)


def read_answer(answer: Any, variables: tuple[str, ...]) -> CausalGraph:
    """The graph in the content of a graph.json, or in a result that has `to_dict`."""
    return complete_graph(answer.to_dict() if hasattr(answer, "to_dict") else answer, variables)
