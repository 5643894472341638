"""The picture of a graph as Graphviz source."""

from collections.abc import Mapping

from confoundry.graphs.exports.drawing import Drawing, node_attributes


def to_dot(drawing: Drawing) -> str:
    """DOT text with PAG marks as arrow shapes, and hidden variables as dashed ellipses."""
    nodes = [_quoted(name) for name in drawing.names]
    lines = ["digraph {", '  node [fontname="Helvetica", height=0.35];']
    for index, name in enumerate(drawing.names):
        # Graphviz reads HTML entities in a label.
        label = {"label": name.replace("&", "&amp;")}
        look = node_attributes(hidden=index >= drawing.n_observed)
        lines.append(f"  {nodes[index]} [{_listed(label | look)}];")
    for stroke in drawing.strokes:
        source, target = nodes[stroke.source], nodes[stroke.target]
        label = {"label": str(stroke.badge)} if stroke.badge else {}
        lines.append(f"  {source} -> {target} [{_listed(stroke.attributes() | label)}];")
    return "\n".join([*lines, "}", ""])


def _listed(attributes: Mapping[str, str]) -> str:
    return ", ".join(f"{key}={_quoted(value)}" for key, value in attributes.items())


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + escaped.replace("\0", "\\0") + '"'
