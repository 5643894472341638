"""A learnt graph in a few lines."""

from collections.abc import Sequence

from confoundry.data.encoding.readings import reading_lines
from confoundry.escaping import one_line
from confoundry.graphs.exports.edges import Edge, close_calls, list_edges
from confoundry.learning.outputs.claims import Claim, list_claims
from confoundry.learning.record import Record

MAX_LINES = 10
MAX_NAMES = 8


def summarise(record: Record) -> str:
    """The text that the terminal shows."""
    graph, edges = record.graph, list_edges(record.graph)
    names = graph.variables
    lines = [headline(record, edges)]
    if record.cut_short:
        lines.append("Cut short by the time limit: this is the best that was found by then.")
    close = [f"{names[a]} and {names[b]}" for a, b in close_calls(graph)]
    if len(close) < len(graph.undecided):
        lines.append("An edge with a circle (o-> or o-o) may be an arc or a hidden cause.")
    wrong = sorted(record.columns, key=lambda column: -(column.error_rate or 0))
    sections = {
        "Hidden confounders": [_describe(claim) for claim in list_claims(record)],
        "Undecided between an arc and a confounder": close,
        "Linked, but the direction barely wins": [
            f"from {names[edge.source]} to {names[edge.target]}"
            for edge in edges
            if edge.direction_barely_wins
        ],
        "Columns, as they were read": reading_lines(record.columns),
        "Wrong cells, as estimated": [
            f"{column.name}: {column.error_rate:.1%}" for column in wrong if column.error_rate
        ],
        "Notes": list(record.notes),
    }
    for title, entries in sections.items():
        if entries:
            lines += ["", f"{title}:", *(f"  {entry}" for entry in entries[:MAX_LINES])]
        if len(entries) > MAX_LINES:
            lines.append(f"  ... and {len(entries) - MAX_LINES:,} more in the report")
    return "\n".join(map(one_line, lines))


def headline(record: Record, edges: Sequence[Edge]) -> str:
    """The counts, in a sentence or two."""
    text = (
        f"{counted(len(edges), 'edge')} and "
        f"{counted(len(record.graph.hidden), 'hidden confounder')} among "
        f"{counted(len(record.graph.variables), 'variable')}"
    )
    if record.rows is not None:
        text += f", learnt from {counted(record.rows, 'row')} by the method {record.method}"
    if implied := sum(edge.direct is False for edge in edges):
        text += f". Hidden variables account for {implied:,} of the edges"
    return f"{text}."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _describe(claim: Claim) -> str:
    hidden, facts = claim.hidden, []
    if hidden.evidence is not None:
        facts.append(f"evidence {hidden.evidence:,.1f} nats, {claim.verdict}")
    elif claim.verdict:
        facts.append(claim.verdict)
    if claim.frequency is not None:
        facts.append(f"in {claim.frequency:.0%} of resamples")
    if hidden.continuous:
        facts.append("continuous")
    elif hidden.states is not None:
        facts.append(counted(hidden.states, "state"))
    if claim.identifiable is False:
        facts.append(f"{'loadings' if hidden.continuous else 'states'} not identifiable")
    if claim.path:
        facts.append(f"beside the path {' -> '.join(claim.path)}")
    if claim.correlated:
        facts.append(f"correlated with {_some(claim.correlated)}")
    if claim.parents:
        facts.append(f"caused by {_some(claim.parents)}")
    text = f"{claim.name} -> {_some(list(claim.children))}"
    return f"{text} ({'; '.join(facts)})" if facts else text


def _some(names: Sequence[str]) -> str:
    rest = f" and {len(names) - MAX_NAMES} more" if len(names) > MAX_NAMES else ""
    return ", ".join(names[:MAX_NAMES]) + rest
