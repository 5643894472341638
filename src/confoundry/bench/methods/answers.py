"""What a user's method is given, and the graph that it gives back."""

from typing import TYPE_CHECKING, Any

import numpy as np

from confoundry.data.table import Table
from confoundry.errors import InputError
from confoundry.graphs.build import from_dag, from_pag
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.document import FORMAT, from_document

if TYPE_CHECKING:
    from pandas import DataFrame


def as_frame(table: Table) -> "DataFrame":
    """The sample, with its states numbered from 0."""
    import pandas as pd

    return pd.DataFrame(table.codes.T.astype(np.int64), columns=list(table.names))


def read_answer(answer: Any, variables: tuple[str, ...]) -> CausalGraph:
    """The graph in the content of a graph.json, which may leave out what follows from the rest."""
    document = answer.to_dict() if hasattr(answer, "to_dict") else answer
    if not isinstance(document, dict) or all(document.get(key) is None for key in ("arcs", "pag")):
        raise InputError('A method must give the content of graph.json, with "arcs" or "pag".')
    if sorted(document.get("variables", variables)) != sorted(variables):
        raise InputError('The graph\'s "variables" must be the columns of the table.')
    complete = {"format": FORMAT, **document, "variables": list(variables)}
    complete["pag"] = document.get("pag") or []
    complete["hidden"] = [
        {"name": f"L{number}", **entry} if isinstance(entry, dict) else entry
        for number, entry in enumerate(document.get("hidden") or [], 1)
    ]
    graph = from_document(complete)
    if not complete["pag"]:
        return from_dag(variables, graph.arcs or (), graph.hidden, graph.undecided)
    return from_pag(variables, graph.pag) if graph.arcs is None and not graph.hidden else graph
