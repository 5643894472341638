"""Add confounders to a network: roots with two observed children each."""

from dataclasses import replace
from itertools import count

import numpy as np

from confoundry.errors import InputError
from confoundry.graphs.causal import Pair
from confoundry.models.network import Network
from confoundry.networks.numeric import STRAIGHT, Equation, NumericNetwork
from confoundry.simulate.ancestral import AnyNetwork, draw_codes
from confoundry.simulate.columns import draw_weights
from confoundry.simulate.mechanisms import REWRITES
from confoundry.simulate.placements import PLACEMENTS
from confoundry.simulate.spec import APART, ModelSpec
from confoundry.simulate.strength import least_information

_PROBE_ROWS = 10_000
_ATTEMPTS = 20
_NEAR_MISS = 3  # a larger shortfall is not bad luck in the choice of pairs
_MAX_CELLS = 50_000_000


def add_confounders(network: AnyNetwork, spec: ModelSpec, rng: np.random.Generator) -> AnyNetwork:
    """The network with `spec.latents` confounders as its last nodes."""
    pairs = PLACEMENTS[spec.placement](network.parent_sets, spec.restricted)
    most = len(pairs)
    if spec.restricted or spec.latents <= most:
        most = 0
        for _ in range(_ATTEMPTS):
            shuffled = [pairs[index] for index in rng.permutation(len(pairs))]
            confounded = _place(network, shuffled, spec, rng)
            most = max(most, len(confounded.names) - len(network.names))
            if most == spec.latents:
                return confounded
            if spec.latents - most > _NEAR_MISS:
                break
    how = f" with {spec.mechanism}" if isinstance(network, Network) else ""
    where = "" if spec.placement == APART else f" and placement={spec.placement}"
    way_out = ", lift the conditions on their children (unrestricted)," if spec.restricted else ""
    raise InputError(
        f"{spec.network} cannot take latents={spec.latents}{where}{how}: the largest "
        f"count found is {most}. Ask for fewer{way_out} or use a larger network."
    )


def _place(
    network: AnyNetwork, pairs: list[Pair], spec: ModelSpec, rng: np.random.Generator
) -> AnyNetwork:
    if isinstance(network, Network) and spec.restricted:
        return _place_restricted(network, pairs, spec, rng)
    for pair in (_disjoint(pairs) if spec.restricted else pairs)[: int(spec.latents)]:
        if isinstance(network, Network):
            network = _confound(network, pair, spec, rng)
        else:
            network = _confound_numbers(network, pair, spec, rng)
    return network


def _disjoint(pairs: list[Pair]) -> list[Pair]:
    kept: list[Pair] = []
    taken: set[int] = set()
    for pair in pairs:
        if taken.isdisjoint(pair):
            kept.append(pair)
            taken.update(pair)
    return kept


def _place_restricted(
    network: Network, pairs: list[Pair], spec: ModelSpec, rng: np.random.Generator
) -> Network:
    """Confound disjoint pairs in turn, keeping each only if all stay above the floor."""
    probe_seed = int(rng.integers(2**63))
    codes = draw_codes(network, _PROBE_ROWS, probe_seed)
    placed: dict[int, Pair] = {}
    taken: set[int] = set()
    for pair in pairs:
        if not taken.isdisjoint(pair):
            continue
        latent = len(network.names)
        for _ in range(spec.max_redraws):
            trial = _confound(network, pair, spec, rng)
            if least_information(trial, latent, pair, codes) < spec.min_information:
                continue
            # New tables shift the parents of pairs further down, which may weaken those.
            trial_codes = draw_codes(trial, _PROBE_ROWS, probe_seed)
            strengths = (least_information(trial, *item, trial_codes) for item in placed.items())
            if all(strength >= spec.min_information for strength in strengths):
                network, codes, placed[latent] = trial, trial_codes, pair
                taken.update(pair)
                break
        if len(placed) == spec.latents:
            break
    return network


def _confound(network: Network, pair: Pair, spec: ModelSpec, rng: np.random.Generator) -> Network:
    parents, tables = list(network.parents), list(network.tables)
    for child in pair:
        if tables[child].size * spec.states > _MAX_CELLS:
            raise InputError(
                f"The table of {network.names[child]} would pass {_MAX_CELLS:,} cells. "
                "Ask for fewer latents or states."
            )
        parents[child] += (len(network.names),)
        tables[child] = REWRITES[spec.mechanism](tables[child], spec, rng)
    return Network(
        _with_new_name(network.names),
        (*network.labels, tuple(map(str, range(spec.states)))),
        (*parents, ()),
        (*tables, rng.dirichlet(np.full(spec.states, spec.latent_concentration))),
    )


def _confound_numbers(
    network: NumericNetwork, pair: Pair, spec: ModelSpec, rng: np.random.Generator
) -> NumericNetwork:
    parents, equations = list(network.parents), list(network.equations)
    for child, weight in zip(pair, draw_weights(2, spec, rng), strict=True):
        old = equations[child]
        parents[child] += (len(network.names),)
        # In units of the child's noise, so that it is as strong in a network of any scale.
        weights = (*old.weights, weight * old.noise)
        equations[child] = replace(old, weights=weights, shapes=(*old.shapes, STRAIGHT))
    return NumericNetwork(_with_new_name(network.names), (*parents, ()), (*equations, Equation()))


def _with_new_name(names: tuple[str, ...]) -> tuple[str, ...]:
    return (*names, next(name for number in count(1) if (name := f"L{number}") not in names))
