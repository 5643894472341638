"""A simulated model: a network with hidden nodes, and the truth that methods are scored against."""

import hashlib
import json
from dataclasses import astuple, dataclass, replace

import numpy as np

from confoundry.graphs.bitsets import members, transpose
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import CausalGraph, Hidden
from confoundry.models.network import Network
from confoundry.networks.catalog import gaussian_networks, load_network, random_size
from confoundry.networks.gaussian import read_gaussian
from confoundry.networks.numeric import NumericNetwork
from confoundry.networks.random_dags import random_network
from confoundry.simulate.ancestral import AnyNetwork
from confoundry.simulate.columns import COLUMNS, KINDS, linear_network
from confoundry.simulate.confounders import add_confounders
from confoundry.simulate.faults import BLANK_KINDS, ERROR_KINDS, Faults, faults_of
from confoundry.simulate.hiding import choose_hidden, hidden_count
from confoundry.simulate.mechanisms import MECHANISMS, REWRITES
from confoundry.simulate.placements import PLACEMENTS
from confoundry.simulate.scaling import standardised
from confoundry.simulate.spec import APART, LABELS, ModelSpec

__all__ = ["CHOICES", "Model", "ModelSpec", "build_model"]

CHOICES = {
    "mechanism": MECHANISMS,
    "columns": COLUMNS,
    "placement": tuple(PLACEMENTS),
    "error_kind": ERROR_KINDS,
    "blank_kind": tuple(BLANK_KINDS),
}


@dataclass(frozen=True, eq=False)
class Model:
    """Node v of `network` is node v of `truth`: the shuffled columns, then the hidden variables.

    `network` keeps the real names; `truth` has those that a learner sees. `digest` is a hash of
    all that determines the samples and the truth. Models that share their random draws share
    their `unit`, which is therefore what a statistic may count as independent.
    """

    network: AnyNetwork
    truth: CausalGraph
    faults: Faults
    sample_seed: int
    digest: str
    unit: str


def build_model(spec: ModelSpec) -> Model:
    """Load or draw the network, add or hide variables as the spec says, and shuffle the rest.

    Examples
    --------
    >>> model = build_model(ModelSpec("alarm", "redraw", latents=3))
    >>> len(model.truth.variables), len(model.truth.hidden)
    (37, 3)
    """
    for setting, choices in CHOICES.items():
        spec.check_choice(setting, choices)
    network, network_seed = _source(spec)
    seed = _hash(_identity(spec, network))
    rng = np.random.default_rng(seed)
    if spec.columns != LABELS:
        network = linear_network(network, spec, rng)
    network, n_observed = _with_hidden(network, spec, rng)
    sample_seed = int(rng.integers(2**63))
    # Last, so that all kinds of numeric columns share their pairs, weights and noise.
    if isinstance(network, NumericNetwork) and spec.columns != LABELS:
        scaling, shaping = rng.spawn(2)
        equations = KINDS[spec.columns](network.equations, n_observed, shaping)
        network = standardised(replace(network, equations=tuple(equations)), scaling)
    faults = faults_of(spec, n_observed)
    digest = _digest(network, n_observed, faults, sample_seed)
    unit = f"{network_seed or seed:032x}"[:16]
    return Model(network, true_graph(network, n_observed), faults, sample_seed, digest, unit)


def true_graph(network: AnyNetwork, n_observed: int) -> CausalGraph:
    """The graph of a network whose later nodes are hidden, under names that give nothing away."""
    children, labels = transpose(network.parent_sets), network.labels
    hidden = [
        Hidden(tuple(members(children[v])), tuple(sorted(parents)), len(labels[v]) or None)
        for v, parents in enumerate(network.parents[n_observed:], n_observed)
    ]
    arcs = [(a, b) for b in range(n_observed) for a in network.parents[b] if a < n_observed]
    return from_dag([f"v{column}" for column in range(n_observed)], arcs, hidden)


def _source(spec: ModelSpec) -> tuple[AnyNetwork, int | None]:
    """The network, and its seed if it is drawn. All the models of one repeat draw the same."""
    if (size := random_size(spec.network)) is not None:
        seed = _hash(["random", size, int(spec.seed), int(spec.repeat)])
        return random_network(size, np.random.default_rng(seed)), seed
    if path := gaussian_networks().get(spec.network):
        return read_gaussian(path), None
    return load_network(spec.network), None


def _with_hidden(
    network: AnyNetwork, spec: ModelSpec, rng: np.random.Generator
) -> tuple[AnyNetwork, int]:
    """The network with its observed nodes first, shuffled, and their count."""
    size = len(network.names)
    if spec.latents == 0:
        hidden = []
    elif spec.mechanism in REWRITES:
        network = add_confounders(network, spec, rng)
        hidden = list(range(size, len(network.names)))
    else:
        hidden = choose_hidden(network.parent_sets, spec, rng)
    observed = [node for node in range(size) if node not in hidden]
    return network.reordered(rng.permutation(observed).tolist() + hidden), len(observed)


def _identity(spec: ModelSpec, network: AnyNetwork) -> list[object]:
    """What seeds a model. It leaves out the file's place and the settings that play no part."""
    identity: list[object] = [network.names, network.parents, int(spec.seed), int(spec.repeat)]
    if spec.columns != LABELS:
        identity.append("drawn equations")
    if spec.latents == 0:
        return identity
    if spec.mechanism not in REWRITES:
        return [*identity, spec.mechanism, hidden_count(spec, len(network.names))]
    if spec.columns == LABELS and isinstance(network, Network):
        identity += [spec.mechanism, spec.latents, int(spec.states), bool(spec.restricted)]
    else:
        identity += ["gaussian", spec.latents, bool(spec.restricted)]
    return identity if spec.placement == APART else [*identity, spec.placement]


def _hash(identity: list[object]) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(identity).encode()).digest()[:16])


def _digest(network: AnyNetwork, n_observed: int, faults: Faults, sample_seed: int) -> str:
    digest = hashlib.sha256(json.dumps([network.parents, n_observed, sample_seed]).encode())
    if isinstance(network, Network):
        for table in network.tables:
            digest.update(repr(table.shape).encode() + table.tobytes())
    else:
        digest.update(json.dumps(list(map(astuple, network.equations))).encode())
    if faults != Faults():
        digest.update(json.dumps(astuple(faults)).encode())
    return digest.hexdigest()[:16]
