"""All that `graph.json` holds: the graph, and how it was reached."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from confoundry import __version__
from confoundry.data.encoding.columns import ColumnRecord
from confoundry.data.knowledge import Knowledge
from confoundry.errors import InputError
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.document import from_document, to_document
from confoundry.graphs.exports.edges import ordered
from confoundry.learning.identifiability import states_identifiable
from confoundry.learning.stability import Stability


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    """The defaults stand for a file that holds a graph alone, such as a simulation's truth."""

    graph: CausalGraph
    method: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    rows: int | None = None
    columns: tuple[ColumnRecord, ...] = ()
    knowledge: Knowledge | None = None
    notes: tuple[str, ...] = ()
    cut_short: bool = False
    stability: Stability | None = None
    version: str = __version__

    @property
    def identifiable(self) -> tuple[bool | None, ...]:
        """For each hidden variable, whether the data determine its states, up to their order."""
        n_states = [len(column.labels) for column in self.columns if column.kept]
        return tuple(
            states_identifiable(self.graph, index, n_states) if n_states else None
            for index in range(len(self.graph.hidden))
        )

    def to_dict(self) -> dict[str, Any]:
        """The content of `graph.json`."""
        document = to_document(self.graph)
        for index, identifiable in enumerate(self.identifiable):
            document["hidden"][index] |= {
                "identifiable": identifiable,
                "frequency": self.stability.hidden[index] if self.stability else None,
            }
        document |= {
            "version": self.version,
            "method": self.method,
            "settings": dict(self.settings),
            "seed": self.seed,
            "rows": self.rows,
            "cut_short": self.cut_short,
            "notes": self.notes,
            "knowledge": self.knowledge.to_dict() if self.knowledge else None,
            "bootstrap": _store_stability(self.stability, self.graph) if self.stability else None,
            "columns": [column.to_dict() for column in self.columns],
        }
        # Tuples become lists, and NumPy's numbers Python's, as they do in the file.
        return json.loads(json.dumps(document, default=lambda number: number.item()))

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Self:
        """The inverse of `to_dict`."""
        graph = from_document(document)
        columns = document.get("columns", ())
        knowledge = document.get("knowledge")
        try:
            record = cls(
                graph,
                method=document.get("method"),
                settings=dict(document.get("settings", {})),
                seed=document.get("seed"),
                rows=None if document.get("rows") is None else int(document["rows"]),
                columns=tuple(map(ColumnRecord.from_dict, columns)),
                knowledge=None if knowledge is None else Knowledge.from_dict(knowledge),
                notes=tuple(map(str, document.get("notes", ()))),
                cut_short=bool(document.get("cut_short")),
                stability=_load_stability(document, graph) if document.get("bootstrap") else None,
                version=document.get("version", __version__),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"The result is damaged ({error!r}). Learn it again.") from error
        if columns and tuple(c.name for c in record.columns if c.kept) != graph.variables:
            raise InputError("The result's columns are not its variables. Learn it again.")
        return record


def _store_stability(stability: Stability, graph: CausalGraph) -> dict[str, Any]:
    names = graph.variables
    return {
        "requested": stability.requested,
        "finished": stability.finished,
        "edges": [
            [names[a], names[b], frequency, stability.marks[a, b]]
            for (a, b), frequency in stability.edges.items()
        ],
    }


def _load_stability(document: Mapping[str, Any], graph: CausalGraph) -> Stability:
    stored = document["bootstrap"]
    index = {name: variable for variable, name in enumerate(graph.variables)}
    edges, marks = {}, {}
    for a, b, joined, marked in stored["edges"]:
        pair = ordered((index[a], index[b]))
        edges[pair], marks[pair] = float(joined), float(marked)
    hidden = tuple(float(entry["frequency"]) for entry in document["hidden"])
    return Stability(int(stored["requested"]), int(stored["finished"]), edges, marks, hidden)
