"""Add confounders to a network: roots with two observed children each."""

from itertools import combinations, count

import numpy as np

from confoundry.errors import InputError
from confoundry.graphs.bitsets import transpose
from confoundry.graphs.causal import Pair
from confoundry.graphs.dag import ancestor_sets
from confoundry.models.network import Network
from confoundry.simulate.ancestral import draw_codes
from confoundry.simulate.mechanisms import REWRITES
from confoundry.simulate.spec import ModelSpec
from confoundry.simulate.strength import least_information

_PROBE_ROWS = 10_000
_ATTEMPTS = 20
_NEAR_MISS = 3  # a larger shortfall is not bad luck in the choice of pairs
_MAX_CELLS = 50_000_000


def add_confounders(network: Network, spec: ModelSpec, rng: np.random.Generator) -> Network:
    """The network with `spec.latents` confounders as its last nodes."""
    pairs = _eligible_pairs(network, spec.restricted)
    most = len(pairs)
    if spec.restricted or spec.latents <= most:
        most = 0
        for _ in range(_ATTEMPTS):
            shuffled = [pairs[index] for index in rng.permutation(len(pairs))]
            place = _place_restricted if spec.restricted else _place_freely
            confounded = place(network, shuffled, spec, rng)
            most = max(most, len(confounded.names) - len(network.names))
            if most == spec.latents:
                return confounded
            if spec.latents - most > _NEAR_MISS:
                break
    way_out = ", lift the conditions on their children (unrestricted)," if spec.restricted else ""
    raise InputError(
        f"{spec.network} cannot take latents={spec.latents} with {spec.mechanism}: the largest "
        f"count found is {most}. Ask for fewer{way_out} or use a larger network."
    )


def _eligible_pairs(network: Network, restricted: bool) -> list[Pair]:
    """Pairs that are not adjacent; if restricted, only those that the PAG would show as <->."""
    parents = network.parent_sets
    adjacent = [up | down for up, down in zip(parents, transpose(parents), strict=True)]
    ancestors = ancestor_sets(parents)

    def shows_arrowhead(a: int, b: int) -> bool:
        return not ancestors[b] >> a & 1 and bool(parents[a] & ~adjacent[b])

    return [
        (a, b)
        for a, b in combinations(range(len(parents)), 2)
        if not adjacent[a] >> b & 1
        and (not restricted or (shows_arrowhead(a, b) and shows_arrowhead(b, a)))
    ]


def _place_freely(
    network: Network, pairs: list[Pair], spec: ModelSpec, rng: np.random.Generator
) -> Network:
    for pair in pairs[: spec.latents]:
        network = _confound(network, pair, spec, rng)
    return network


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
    name = next(name for number in count(1) if (name := f"L{number}") not in network.names)
    return Network(
        (*network.names, name),
        (*network.labels, tuple(map(str, range(spec.states)))),
        (*parents, ()),
        (*tables, rng.dirichlet(np.full(spec.states, spec.latent_concentration))),
    )
