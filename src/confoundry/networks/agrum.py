"""Hand a network to pyAgrum."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from confoundry.graphs.dag import topological_order
from confoundry.models.network import Network

_BIN_WORDS = (
    (r"<=", "up_to"),
    (r">", "over"),
    (r",", "_to"),
    (r"(?<!\d)-", "minus"),
    (r"\.", "p"),
    (r"[^A-Za-z\d]+", "_"),
)


def with_plain_bins(network: Network, binned: Iterable[int]) -> Network:
    """The network with the bins of these nodes labelled as pyAgrum's file formats allow."""
    labels = list(network.labels)
    for node in binned:
        labels[node] = tuple(_plain_bin(*numbered) for numbered in enumerate(labels[node], 1))
    return replace(network, labels=tuple(labels))


def _plain_bin(number: int, label: str) -> str:
    """
    >>> _plain_bin(1, "<= -0.5"), _plain_bin(2, "(-0.5, 73]")
    ('bin1_up_to_minus0p5', 'bin2_minus0p5_to_73')
    """
    label = f"bin{number} {label}"
    for pattern, word in _BIN_WORDS:
        label = re.sub(pattern, word, label)
    return label.rstrip("_")


def to_pyagrum(network: Network) -> Any:
    """A `pyagrum.BayesNet` with the same names, labels and tables. Node ids are kept.

    Examples
    --------
    >>> from confoundry.networks.catalog import load_network
    >>> to_pyagrum(load_network("asia")).sizeArcs()
    8
    """
    import pyagrum

    net = pyagrum.BayesNet()
    for node, (name, labels) in enumerate(zip(network.names, network.labels, strict=True)):
        net.add(pyagrum.LabelizedVariable(name, name, list(labels)), node)
    net.beginTopologyTransformation()
    # pyAgrum searches a child's descendants for a cycle at each arc. In this order it has none yet.
    for child in topological_order(network.parent_sets):
        # pyAgrum's first axis runs fastest, so the last parent goes in first.
        for parent in reversed(network.parents[child]):
            net.addArc(parent, child)
    net.endTopologyTransformation()
    for node, table in enumerate(network.tables):
        net.cpt(node).fillWith(table.ravel().tolist())
    return net
