"""Hand a network to pyAgrum."""

from typing import Any

from confoundry.models.network import Network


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
    for child, parents in enumerate(network.parents):
        # pyAgrum's first axis runs fastest, so the last parent goes in first.
        for parent in reversed(parents):
            net.addArc(parent, child)
    net.endTopologyTransformation()
    for node, table in enumerate(network.tables):
        net.cpt(node).fillWith(table.ravel().tolist())
    return net
