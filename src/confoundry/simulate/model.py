"""A simulated model: a network with hidden nodes, and the truth that methods are scored against."""

import hashlib
import json
from dataclasses import dataclass

import numpy as np

from confoundry.errors import InputError
from confoundry.graphs.bitsets import members, transpose
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import CausalGraph, Hidden
from confoundry.models.network import Network
from confoundry.simulate.confounders import add_confounders
from confoundry.simulate.mechanisms import HIDE, MECHANISMS
from confoundry.simulate.spec import ModelSpec

__all__ = ["Model", "ModelSpec", "build_model"]


@dataclass(frozen=True, eq=False)
class Model:
    """Node v of `network` is node v of `truth`: the shuffled columns, then the hidden variables.

    `network` keeps the real names; `truth` has those that a learner sees. `digest` is a hash of
    all that determines the samples and the truth.
    """

    network: Network
    truth: CausalGraph
    sample_seed: int
    digest: str


def build_model(spec: ModelSpec, network: Network) -> Model:
    """Add or hide variables as the spec says, and shuffle the rest.

    Examples
    --------
    >>> from confoundry.networks.catalog import load_network
    >>> model = build_model(ModelSpec("alarm", "redraw", latents=3), load_network("alarm"))
    >>> len(model.truth.variables), len(model.truth.hidden)
    (37, 3)
    """
    if spec.mechanism not in MECHANISMS:
        raise InputError(
            f"Unknown mechanism {spec.mechanism!r}. Choose from: {', '.join(MECHANISMS)}."
        )
    rng = np.random.default_rng(_seed(spec, network))
    if spec.latents == 0:
        hidden = []
    elif spec.mechanism == HIDE:
        hidden = _choose_hidden(network, spec, rng)
    else:
        hidden = [len(network.names) + number for number in range(spec.latents)]
        network = add_confounders(network, spec, rng)
    observed = [node for node in range(len(network.names)) if node not in hidden]
    network = network.reordered(rng.permutation(observed).tolist() + hidden)
    sample_seed = int(rng.integers(2**63))
    digest = hashlib.sha256(json.dumps([network.parents, len(observed), sample_seed]).encode())
    for table in network.tables:
        digest.update(repr(table.shape).encode() + table.tobytes())
    return Model(network, true_graph(network, len(observed)), sample_seed, digest.hexdigest()[:16])


def true_graph(network: Network, n_observed: int) -> CausalGraph:
    """The graph of a network whose later nodes are hidden, under names that give nothing away."""
    children = transpose(network.parent_sets)
    hidden = [
        Hidden(tuple(members(children[v])), tuple(sorted(parents)), len(network.labels[v]))
        for v, parents in enumerate(network.parents[n_observed:], n_observed)
    ]
    arcs = [arc for arc in network.arcs if max(arc) < n_observed]
    return from_dag([f"v{column}" for column in range(n_observed)], arcs, hidden)


def _seed(spec: ModelSpec, network: Network) -> int:
    """Hash the case's identity, leaving out the file's place and the settings that play no part."""
    identity: list[object] = [network.names, network.parents, int(spec.seed), int(spec.repeat)]
    if spec.latents > 0:
        identity += [spec.mechanism, int(spec.latents)]
        if spec.mechanism != HIDE:
            identity += [int(spec.states), bool(spec.restricted)]
    return int.from_bytes(hashlib.sha256(json.dumps(identity).encode()).digest()[:16])


def _choose_hidden(network: Network, spec: ModelSpec, rng: np.random.Generator) -> list[int]:
    children = transpose(network.parent_sets)
    eligible = [node for node, nodes in enumerate(children) if nodes.bit_count() >= 2]
    if spec.latents > len(eligible):
        raise InputError(
            f"{spec.network} cannot take latents={spec.latents} with {HIDE}: the largest count "
            f"is {len(eligible)}, its variables with two or more children. Ask for fewer."
        )
    return sorted(rng.choice(eligible, spec.latents, replace=False).tolist())
