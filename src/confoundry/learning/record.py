"""All that `graph.json` holds: the graph, and how it was reached."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from confoundry import __version__
from confoundry.data.encoding.columns import ColumnRecord
from confoundry.data.knowledge import Knowledge
from confoundry.errors import InputError
from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.document import from_document, to_document
from confoundry.graphs.exports.edges import MODERATE_NATS, STRONG_NATS, ordered
from confoundry.graphs.shape import Form, Shape, Sign
from confoundry.learning.identifiability import states_identifiable
from confoundry.learning.shapes.axes import Axis, trend
from confoundry.learning.stability import Stability

if TYPE_CHECKING:
    from confoundry.effects.fit_check import FitCheck

_HIDDEN_DEFAULTS = {"continuous": False, "loadings": None, "by_knowledge": False}


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    """The defaults stand for a file that holds a graph alone, such as a simulation's truth.

    `confirmed` says of each hidden variable whether it came back on other rows with another seed.
    It is empty, or holds None, where that was not tried.
    """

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
    confirmed: tuple[bool | None, ...] = ()
    stored_shapes: Mapping[Pair, Shape] = field(default_factory=dict)
    stored_fit_check: FitCheck | None = None

    @cached_property
    def shapes(self) -> Mapping[Pair, Shape]:
        """The sign and the curve of each arc (cause, effect) that has them."""
        return self.stored_shapes

    @cached_property
    def fit_check(self) -> FitCheck | None:
        """Which of the independences that the graph implies the data contradict."""
        return self.stored_fit_check

    @cached_property
    def axes(self) -> tuple[Axis, ...]:
        """How each variable is measured in `shapes`."""
        return tuple(Axis(column) for column in self.columns if column.kept)

    def trend(self, arc: Pair) -> str:
        """An arc's shape as a sentence."""
        return trend(self.shapes[arc], self.axes[arc[0]], self.axes[arc[1]])

    def is_confirmed(self, index: int) -> bool | None:
        return self.confirmed[index] if self.confirmed else None

    def strength(self, index: int) -> str | None:
        """A word for a hidden variable's evidence. No amount is strong until it is confirmed."""
        evidence = self.graph.hidden[index].evidence
        if evidence is None:
            return None
        if evidence > STRONG_NATS:
            return "strong" if self.is_confirmed(index) else "unconfirmed"
        return "moderate" if evidence >= MODERATE_NATS else "weak"

    @cached_property
    def identifiable(self) -> tuple[bool | None, ...]:
        """For each hidden variable, whether the data determine its states or its loadings."""
        n_states = [len(column.labels) for column in self.columns if column.kept]
        return tuple(
            states_identifiable(self.graph, index, n_states) if n_states else None
            for index in range(len(self.graph.hidden))
        )

    def to_dict(self) -> dict[str, Any]:
        """The content of `graph.json`."""
        document = to_document(self.graph)
        for index, entry in enumerate(document["hidden"]):
            entry |= {key: entry.get(key, value) for key, value in _HIDDEN_DEFAULTS.items()}
            entry |= {
                "identifiable": self.identifiable[index],
                "frequency": self.stability.hidden[index] if self.stability else None,
                "confirmed": self.is_confirmed(index),
                "strength": self.strength(index),
            }
        names = self.graph.variables
        document |= {
            "margins": document.get("margins", []),
            "shapes": [
                {"cause": names[a], "effect": names[b], **asdict(shape)}
                for (a, b), shape in self.shapes.items()
            ],
            "fit_check": _store_fit_check(self.fit_check) if self.fit_check else None,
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
                confirmed=tuple(map(_load_confirmed, document.get("hidden") or ())),
                stored_shapes=_load_shapes(document.get("shapes", ()), graph) if columns else {},
                stored_fit_check=_load_fit_check(document.get("fit_check")),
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


def _load_confirmed(entry: Mapping[str, Any]) -> bool | None:
    return {True: True, False: False, None: None}[entry.get("confirmed")]


def _load_shapes(stored: Iterable[Mapping[str, Any]], graph: CausalGraph) -> dict[Pair, Shape]:
    index = {name: variable for variable, name in enumerate(graph.variables)}
    shapes = {}
    for entry in stored:
        x, y, error = (tuple(map(float, entry[key])) for key in ("x", "y", "error"))
        if not len(x) == len(y) == len(error) or min(x) == max(x) or min(y) == max(y):
            raise ValueError("the points of a shape make no curve")
        sign = None if entry["sign"] is None else Sign(entry["sign"])
        arc = index[entry["cause"]], index[entry["effect"]]
        shapes[arc] = Shape(sign, Form(entry["form"]), x, y, error)
    return shapes


def _store_fit_check(check: FitCheck) -> dict[str, Any]:
    """Rounded, since the last digits depend on the number of threads."""
    stored = asdict(check)
    for entry in stored["contradictions"]:
        entry |= {key: float(f"{entry[key]:.4g}") for key in ("p_value", "correlation")}
    return stored


def _load_fit_check(stored: Mapping[str, Any] | None) -> FitCheck | None:
    if stored is None:
        return None
    from confoundry.effects.fit_check import Contradiction, FitCheck

    contradictions = []
    for entry in stored["contradictions"]:
        a, b = map(str, entry["pair"])
        figures = float(entry["p_value"]), float(entry["correlation"])
        contradictions.append(Contradiction((a, b), tuple(map(str, entry["given"])), *figures))
    counts = int(stored["n_tests"]), int(stored["rows"])
    return FitCheck(*counts, tuple(contradictions), bool(stored["more"]))
