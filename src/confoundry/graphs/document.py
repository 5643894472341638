"""A graph as the plain lists and dictionaries of graph.json."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from graphlib import CycleError
from itertools import count, islice
from typing import Any

import numpy as np

from confoundry.errors import InputError
from confoundry.graphs.build import from_dag, from_pag
from confoundry.graphs.causal import CausalGraph, Hidden, Margins, Pair
from confoundry.graphs.cpdag import cpdag_of
from confoundry.graphs.dag import parent_sets, topological_order
from confoundry.graphs.extension import nearest_dag
from confoundry.graphs.marks import ARROW, CIRCLE, MARK_NAMES, NO_EDGE, TAIL, Marks

FORMAT = 1
_MARKS = {name: mark for mark, name in MARK_NAMES.items()}
_FORMS = ("arcs", "cpdag", "pag")
_KEYS = ("variables", *_FORMS, "hidden", "undecided", "margins", "format")
# What `learn` and `simulate` write beside the graph.
_OTHER_KEYS = (
    *("version", "method", "settings", "seed", "rows", "cut_short", "notes", "knowledge"),
    *("bootstrap", "columns", "shapes", "fit_check", "simulation", "hidden_sources"),
)
_HIDDEN_KEYS = (
    *("children", "parents", "name", "states", "evidence", "continuous", "loadings"),
    *("by_knowledge", "identifiable", "frequency", "confirmed", "strength"),
)


def hidden_names(graph: CausalGraph) -> tuple[str, ...]:
    """L1, L2, ..., skipping any name that a variable has."""
    return tuple(islice(_free_names(graph.variables), len(graph.hidden)))


def _free_names(taken: Sequence[Any]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"L{number}") not in taken)


def to_document(graph: CausalGraph) -> dict[str, Any]:
    """The content of graph.json, without the keys for what the graph does not have.

    Examples
    --------
    >>> from confoundry.graphs.build import from_dag
    >>> to_document(from_dag("AB", [(0, 1)]))["pag"]
    [['A', 'B', 'circle', 'circle']]
    """
    names = graph.variables + hidden_names(graph)
    margins = [
        [names[a], names[b], _plain(nats.arc), _plain(nats.direction)]
        for (a, b), nats in sorted(graph.margins.items())
    ]
    return {
        "format": FORMAT,
        "variables": list(graph.variables),
        "arcs": None if graph.arcs is None else [[names[a], names[b]] for a, b in graph.arcs],
        "hidden": [
            {"name": names[node]} | _hidden_entry(hidden, names)
            for node, hidden in enumerate(graph.hidden, len(graph.variables))
        ],
        "pag": _edge_rows(graph.pag, names),
        "cpdag": _edge_rows(cpdag_of(graph), names),
        "undecided": [[names[a], names[b]] for a, b in graph.undecided],
    } | ({"margins": margins} if margins else {})


def _hidden_entry(hidden: Hidden, names: tuple[str, ...]) -> dict[str, Any]:
    optional = {
        "continuous": bool(hidden.continuous),
        "loadings": list(map(_plain, hidden.loadings or ())),
        "by_knowledge": bool(hidden.by_knowledge),
    }
    return {
        "children": [names[child] for child in hidden.children],
        "parents": [names[parent] for parent in hidden.parents],
        "states": None if hidden.states is None else int(hidden.states),
        "evidence": _plain(hidden.evidence),
    } | {key: value for key, value in optional.items() if value}


def _plain(number: float | None) -> float | None:
    """JSON has no infinity."""
    return float(number) if number is not None and math.isfinite(number) else None


def _edge_rows(marks: Marks, names: tuple[str, ...]) -> list[list[str]]:
    """One row `a, b, mark at a, mark at b` an edge, turned to read from cause to effect."""
    rank = {"tail": 0, "circle": 1, "arrow": 2}
    rows = []
    for a, b in joined_pairs(marks):
        at_a, at_b = MARK_NAMES[marks[b, a]], MARK_NAMES[marks[a, b]]
        turn = rank[at_a] > rank[at_b]
        rows.append([names[b], names[a], at_b, at_a] if turn else [names[a], names[b], at_a, at_b])
    return rows


def joined_pairs(marks: Marks) -> list[Pair]:
    """The pairs that have an edge, in rising order and each with its smaller index first."""
    firsts, seconds = np.divmod(np.flatnonzero(marks != NO_EDGE), len(marks))
    return [(a, b) for a, b in zip(firsts.tolist(), seconds.tolist(), strict=True) if a < b]


def from_document(document: Any) -> CausalGraph:
    """The graph that `to_document` wrote. Other keys are ignored; a fault raises `InputError`."""
    if not isinstance(document, dict) or "format" not in document:
        raise InputError('This is not a graph: expected a JSON object with "format": 1.')
    if document["format"] != FORMAT:
        raise InputError(
            f"The graph has format {document['format']!r}, and this release reads format {FORMAT}. "
            "If a later release wrote it, upgrade confoundry."
        )
    variables = _list(document, "variables")
    entries = _entries(document)
    nodes = _number(variables + [entry.get("name") for entry in entries])
    observed = _number(variables)
    arcs = None if document.get("arcs") is None else _pairs(document, "arcs", observed)
    hidden = tuple(_read_hidden(entry, nodes) for entry in entries)
    try:
        topological_order(parent_sets(len(variables), arcs or (), hidden))
    except CycleError as error:
        cycle = " -> ".join(list(nodes)[node] for node in error.args[1])
        raise InputError(f"The graph's arcs form a cycle: {cycle}.") from None
    marks = _read_marks(document, "pag", observed)
    undecided = _pairs(document, "undecided", observed)
    margins = {
        _ends(row, "margins", 4, nodes): Margins(*_numbers(row[2:], '"margins"'))
        for row in _list(document, "margins", [])
    }
    return CausalGraph(tuple(variables), arcs, hidden, marks, undecided, margins)


def complete_graph(document: Any, variables: Sequence[str] | None = None) -> CausalGraph:
    """The graph in a document that may leave out whatever follows from the rest.

    One of `arcs`, `cpdag` and `pag` is enough. `variables` are the columns of the table, and set
    the order of the nodes; without them the document must have its own.

    Examples
    --------
    >>> graph = complete_graph({"cpdag": [["A", "B", "tail", "tail"]]}, ("A", "B"))
    >>> to_document(graph)["pag"]
    [['A', 'B', 'circle', 'circle']]
    """
    whole = _filled_in(document, variables)
    graph = from_document(whole)
    nodes = _number([*graph.variables, *(entry["name"] for entry in whole["hidden"])])
    if graph.pag.any():
        if graph.arcs or graph.hidden:
            return graph
        # Only selection bias gives a PAG two tails on an edge. With no circle, a CPDAG is meant.
        if _is_pattern(graph.pag) and ((graph.pag == TAIL) & (graph.pag.T == TAIL)).any():
            return _member_of(graph.pag, graph)
        return from_pag(graph.variables, graph.pag)
    if not graph.arcs and _list(whole, "cpdag", []):
        return _member_of(_read_marks(whole, "cpdag", nodes), graph)
    return from_dag(graph.variables, graph.arcs or (), graph.hidden, graph.undecided)


def _filled_in(document: Any, variables: Sequence[str] | None) -> dict[str, Any]:
    """The document with all that `from_document` asks for, once its keys are checked."""
    needs = 'the content of graph.json, with "arcs", "cpdag" or "pag"'
    if not isinstance(document, dict):
        raise InputError(f"A graph must be {needs}; found {type(document).__name__}.")
    # A misspelt key would pass for one that was left out. Where none is, others do no harm.
    if not document.keys() >= {"arcs", "hidden", "pag"}:
        _check_keys([key for key in document if key not in _OTHER_KEYS], _KEYS, "The graph")
    if all(document.get(key) is None for key in _FORMS):
        raise InputError(f"A graph must be {needs}.")
    names = _list(document, "variables", None if variables is None else list(variables))
    if variables is not None and (odd := _number(names).keys() ^ set(variables)):
        raise InputError(
            f'The graph\'s "variables" must be the columns of the table; only one of the two has '
            f"{min(odd)!r}."
        )
    entries = _entries(document)
    for entry in entries:
        if not entry.keys() >= {"children", "parents"}:
            _check_keys(entry, _HIDDEN_KEYS, "A hidden variable")
    free = _free_names(names + [entry.get("name") for entry in entries])
    return {"format": FORMAT, **document} | {
        "variables": names if variables is None else list(variables),
        "hidden": [entry if "name" in entry else entry | {"name": next(free)} for entry in entries],
        "pag": _list(document, "pag", []),
    }


def _check_keys(keys: Iterable[Any], known: Sequence[str], owner: str) -> None:
    for key in keys:
        if key not in known:
            close = get_close_matches(str(key).lower(), known, 1)
            hint = f'Did you mean "{close[0]}"?' if close else f"Known: {', '.join(known)}."
            raise InputError(f'{owner} has the unknown key "{key}". {hint}')


def _is_pattern(marks: Marks) -> bool:
    return not ((marks == CIRCLE) | (marks == ARROW) & (marks.T == ARROW)).any()


def _member_of(cpdag: Marks, graph: CausalGraph) -> CausalGraph:
    """One DAG of the class, in which the hidden variables of `graph` have their own arcs."""
    if not _is_pattern(cpdag):
        raise InputError(
            'An edge under "cpdag" has two tails, or a tail and an arrow. Give a graph with '
            'circles or bidirected edges under "pag".'
        )
    observed, hidden = len(graph.variables), list(enumerate(graph.hidden, len(graph.variables)))
    for node, variable in hidden:
        children, parents = list(variable.children), list(variable.parents)
        cpdag[node, children], cpdag[children, node] = ARROW, TAIL
        cpdag[parents, node], cpdag[node, parents] = ARROW, TAIL
    arcs = sorted(nearest_dag(cpdag))
    placed = [
        replace(
            variable,
            children=tuple(b for a, b in arcs if a == node),
            parents=tuple(a for a, b in arcs if b == node),
            loadings=None,
        )
        for node, variable in hidden
    ]
    direct = [arc for arc in arcs if max(arc) < observed]
    return from_dag(graph.variables, direct, placed, graph.undecided)


def _entries(document: dict[str, Any]) -> list[dict[str, Any]]:
    entries = _list(document, "hidden", [])
    if not all(isinstance(entry, dict) for entry in entries):
        raise InputError('Each entry of the graph\'s "hidden" must be an object.')
    return entries


def _list(owner: dict[str, Any], key: str, default: list[Any] | None = None) -> list[Any]:
    value = default if owner.get(key) is None else owner[key]
    if not isinstance(value, list | tuple):
        raise InputError(f'The graph needs a list under "{key}".')
    return list(value)


def _number(names: list[Any]) -> dict[str, int]:
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise InputError("Each variable of the graph, hidden or not, needs a name of its own.")
    return {name: node for node, name in enumerate(names)}


def _look_up(names: Any, known: dict[str, int], kind: str = "variable") -> tuple[int, ...]:
    for name in names:
        if not isinstance(name, str) or name not in known:
            choices = ", ".join(islice(known, 20)) + (", ..." if len(known) > 20 else "")
            raise InputError(f"The graph uses the unknown {kind} {name!r}. Known: {choices}.")
    return tuple(known[name] for name in names)


def _ends(row: Any, key: str, length: int, nodes: dict[str, int]) -> Pair:
    if not isinstance(row, list | tuple) or len(row) != length or row[0] == row[1]:
        raise InputError(
            f'Each row of the graph\'s "{key}" needs {length} items, of which the first two are '
            f"different variables; found {row!r}."
        )
    a, b = _look_up(row[:2], nodes)
    return a, b


def _pairs(document: dict[str, Any], key: str, nodes: dict[str, int]) -> tuple[Pair, ...]:
    return tuple(_ends(row, key, 2, nodes) for row in _list(document, key, []))


def _read_marks(document: dict[str, Any], key: str, nodes: dict[str, int]) -> Marks:
    marks = np.zeros((len(nodes),) * 2, np.int8)
    for row in _list(document, key):
        a, b = _ends(row, key, 4, nodes)
        at_a, at_b = _look_up(row[2:], _MARKS, "mark")
        if marks[a, b] and (marks[b, a], marks[a, b]) != (at_a, at_b):
            raise InputError(f"The graph has two different edges between {row[0]} and {row[1]}.")
        marks[b, a], marks[a, b] = at_a, at_b
    return marks


def _read_hidden(entry: dict[str, Any], nodes: dict[str, int]) -> Hidden:
    states = entry.get("states")
    if not (states is None or (type(states) is int and states > 0)):
        raise InputError(f'"states" of {entry["name"]} must be a positive whole number or null.')
    (evidence,) = _numbers([entry.get("evidence")], f'"evidence" of {entry["name"]}')
    children = _look_up(_list(entry, "children"), nodes)
    loadings = _numbers(_list(entry, "loadings", []), f'"loadings" of {entry["name"]}')
    if loadings and len(loadings) != len(children):
        raise InputError(f'"loadings" of {entry["name"]} must have one item for each child.')
    return Hidden(
        children,
        _look_up(_list(entry, "parents", []), nodes),
        states,
        evidence,
        continuous=bool(entry.get("continuous")),
        loadings=loadings or None,
        by_knowledge=bool(entry.get("by_knowledge")),
    )


def _numbers(items: Sequence[Any], owner: str) -> tuple[float | None, ...]:
    if not all(isinstance(item, int | float | None) for item in items):
        raise InputError(f"{owner} must hold numbers or null.")
    return tuple(items)
