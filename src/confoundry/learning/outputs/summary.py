"""A learnt graph in a few lines, from the content of its `graph.json`."""

from collections.abc import Mapping, Sequence
from typing import Any

from confoundry.data.encoding.columns import ColumnRecord
from confoundry.escaping import one_line
from confoundry.graphs.document import from_document
from confoundry.graphs.exports.edges import close_calls

MAX_LINES = 10
MAX_NAMES = 8
MODERATE_NATS, STRONG_NATS = 3, 10


def summarise(document: Mapping[str, Any]) -> str:
    """The text that the terminal shows."""
    lines = [headline(document)]
    if document["cut_short"]:
        lines.append("Cut short by the time limit: this is the best that was found by then.")
    graph = from_document(document)
    close = [f"{graph.variables[a]} and {graph.variables[b]}" for a, b in close_calls(graph)]
    if len(close) < len(graph.undecided):
        lines.append("An edge with a circle (o-> or o-o) may be an arc or a hidden cause.")
    # The list may be cut, so those that changed most come first: left out, then binned.
    columns = sorted(
        map(ColumnRecord.from_dict, document["columns"]),
        key=lambda column: (column.kept, not column.cuts),
    )
    sections = {
        "Hidden confounders": [_describe(hidden, document) for hidden in document["hidden"]],
        "Undecided between an arc and a confounder": close,
        "Columns": [f"{column.name}: {column.note}" for column in columns if column.changed],
        "Notes": document["notes"],
    }
    for title, entries in sections.items():
        if entries:
            lines += ["", f"{title}:", *(f"  {entry}" for entry in entries[:MAX_LINES])]
        if len(entries) > MAX_LINES:
            lines.append(f"  ... and {len(entries) - MAX_LINES:,} more in the report")
    return "\n".join(map(one_line, lines))


def headline(document: Mapping[str, Any]) -> str:
    """One sentence with the counts."""
    found = (
        f"{counted(len(document['pag']), 'edge')} and "
        f"{counted(len(document['hidden']), 'hidden confounder')} among "
        f"{counted(len(document['variables']), 'variable')}"
    )
    if document["rows"] is None:
        return f"{found}."
    rows = counted(document["rows"], "row")
    return f"{found}, learnt from {rows} by the method {document['method']}."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def strength(evidence: float) -> str:
    """A word for this many nats of evidence."""
    if evidence > STRONG_NATS:
        return "strong"
    return "moderate" if evidence >= MODERATE_NATS else "weak"


def parents_of(hidden: Mapping[str, Any], document: Mapping[str, Any]) -> list[str]:
    """A hidden variable's parents, with a caution on each whose arc could as well be reversed."""
    return [
        parent
        if [parent, hidden["name"], "tail", "arrow"] in document["cpdag"]
        else f"{parent} (or the reverse)"
        for parent in hidden["parents"]
    ]


def _describe(hidden: Mapping[str, Any], document: Mapping[str, Any]) -> str:
    facts = []
    if hidden["evidence"] is not None:
        facts.append(f"evidence {hidden['evidence']:.1f} nats, {strength(hidden['evidence'])}")
    if hidden["frequency"] is not None:
        facts.append(f"in {hidden['frequency']:.0%} of resamples")
    if hidden["states"] is not None:
        facts.append(counted(hidden["states"], "state"))
    if document["arcs"] is not None and hidden["identifiable"] is False:
        facts.append("states not identifiable")
    if hidden["parents"]:
        facts.append(f"caused by {_some(parents_of(hidden, document))}")
    text = f"{hidden['name']} -> {_some(hidden['children'])}"
    return f"{text} ({'; '.join(facts)})" if facts else text


def _some(names: Sequence[str]) -> str:
    rest = f" and {len(names) - MAX_NAMES} more" if len(names) > MAX_NAMES else ""
    return ", ".join(names[:MAX_NAMES]) + rest
