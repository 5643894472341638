"""A quick test for recording errors, which spares clean tables the search for them.

In a chain A - B - C, a noisy copy of B leaves A and C dependent, in a way that the two pairs fix
up to the rates. Chains that are dependent in just that way speak for errors. Those that are not
dependent speak against them, and so does a variable that its neighbours foretell without fail.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from confoundry.kernels.arrays import Floats
from confoundry.kernels.counting import count_rows
from confoundry.models.sample import Sample
from confoundry.scores.labels import LabelScorer
from confoundry.scores.requests import requests_of

_MOST_CELLS = 10_000
_PAIRS = 3
_BINS = 6
_SIGNIFICANT = 9.0  # a chi-square, less its degrees of freedom
# Cells that are wrong more often than this are loose signs of a hidden variable.
_HIGHEST_RATE = 0.15
LOWEST_RATE = 0.01


@dataclass(frozen=True)
class _Chain:
    """`dependence` is the chi-square between the ends, and `explained` the part that errors at
    `rate` would give. `precision` is the standard error of a rate."""

    rate: float
    precision: float
    dependence: float
    explained: float

    @property
    def shows_errors(self) -> bool:
        return self.explained > max(_SIGNIFICANT, self.dependence / 2) and self.rate < _HIGHEST_RATE

    @property
    def rules_out_errors(self) -> bool:
        return (
            max(self.explained, self.dependence / 2) < _SIGNIFICANT
            and self.precision < LOWEST_RATE * 0.7
        )


def suspect_chains(seen: Sample, filled: Sample) -> dict[tuple[int, int], float]:
    """The ends of the chains that show errors, each with its rate; none if most speak against.

    The chains are those of the strongest tree. Numbers are in it too, by their bins, or two labels
    with a number between them would pass for noisy. Only a label is tested as a chain's middle.
    """
    is_label = ~seen.is_numeric & (seen.n_levels > 1)
    if is_label.sum() < 4:
        return {}
    varying = np.flatnonzero(seen.n_levels > 1).tolist()
    seen, filled = (_binned(seen),) * 2 if filled is seen else (_binned(seen), _binned(filled))
    asked = requests_of((v, (), varying[place + 1 :]) for place, v in enumerate(varying))
    told = np.zeros((len(varying),) * 2)
    for place, row in enumerate(LabelScorer(filled.columns, "bic", 1.0).dependence(asked)):
        told[place, place + 1 :] = row[1 : len(varying) - place]
    told += told.T
    noisy, n_clean = {}, 0
    for b, ends in enumerate(_strongest_tree(told)):
        if not is_label[varying[b]]:
            continue
        pairs = sorted(combinations(ends, 2), key=told.__getitem__, reverse=True)[:_PAIRS]
        for place, pair in enumerate([list(pair) for pair in pairs] or [ends]):
            variables = [varying[v] for v in (b, *pair)]
            if seen.n_levels[variables].prod() > _MOST_CELLS:
                continue
            counts = count_rows(seen.levels[variables], seen.n_levels[variables])
            # Three effects of one hidden cause tell of each other all alike, and are no chain.
            is_chain = len(pair) == 2 and told[pair[0], pair[1]] < 0.8 * told[b, pair].min()
            chain = _chain(counts) if is_chain else None
            if _is_foretold(counts) or (chain and chain.rules_out_errors):
                n_clean += place == 0
                break
            if chain and chain.shows_errors:
                noisy[variables[1], variables[2]] = chain.rate
                break
    return noisy if len(noisy) >= max(n_clean / 2, min(n_clean + 1, 2)) else {}


def _binned(sample: Sample) -> Sample:
    if not sample.quantities:
        return sample
    sizes = np.where(sample.is_numeric, np.minimum(sample.n_levels, _BINS), sample.n_levels)
    levels = np.empty(sample.levels.shape, np.int16)
    for v, own in enumerate(sample.levels):
        levels[v] = own * sizes[v] // sample.n_levels[v]
    return Sample(levels, sizes)


def _is_foretold(counts: Floats) -> bool:
    """Whether some states of the others leave the first variable no room for errors."""
    sizes = counts.sum(axis=0)
    misses = sizes - counts.max(axis=0)
    return bool((misses + np.sqrt(misses) + 2 < LOWEST_RATE * sizes).any())


def _strongest_tree(weights: Floats) -> list[list[int]]:
    """Each node's neighbours, by Prim's algorithm. Edges that chance could give are left out."""
    neighbours: list[list[int]] = [[] for _ in weights]
    best, source = weights[0].copy(), np.zeros(len(weights), int)
    outside = np.arange(len(weights)) > 0
    while outside.any():
        v = int(np.where(outside, best, -np.inf).argmax())
        if best[v] > _SIGNIFICANT:
            neighbours[v].append(int(source[v]))
            neighbours[source[v]].append(v)
        outside[v] = False
        source[weights[v] > best], best = v, np.maximum(best, weights[v])
    return neighbours


def _chain(counts: Floats) -> _Chain:
    """One step of Fisher scoring from no errors in the middle variable, whose axis is the first:
    towards even errors, or towards one source for each recorded state, whichever gains more."""
    sizes = counts.sum(axis=(1, 2)) + 1e-9
    first, last = counts.sum(axis=2) / sizes[:, None], counts.sum(axis=1) / sizes[:, None]
    expected = (sizes[:, None, None] * first[:, :, None] * last[:, None, :]).reshape(len(sizes), -1)
    excess, weights = counts.reshape(expected.shape) - expected, 1 / (expected + 1)
    # `slopes[b, x]` is how the cells of b change for each true x that was recorded as b.
    slopes = np.einsum("bxa,bxc->bxac", first - first[:, None], last - last[:, None]).reshape(
        len(sizes), len(sizes), -1
    )
    pulls = np.einsum("bxi,bi->bx", slopes, excess * weights)
    information = np.einsum("bxi,bi->bx", slopes**2, weights) + 1e-9
    best = np.arange(len(sizes)), (pulls / np.sqrt(information)).argmax(axis=1)
    moved = np.maximum(pulls[best] / information[best], 0)
    even = np.einsum("x,bxi->bi", sizes / (len(sizes) - 1), slopes)
    by_chance = (expected * weights).sum() * (1 - 1 / first.shape[1]) * (1 - 1 / last.shape[1])
    precision = ((even**2 * weights).sum() + 1e-9) ** -0.5
    even_rate = max((even * excess * weights).sum(), 0) * precision**2
    uneven_rate = moved[moved * pulls[best] > _SIGNIFICANT / 2].sum() / sizes.sum()
    explained, rate = max(
        ((even_rate / precision) ** 2 - 1, even_rate),
        (moved @ pulls[best] - len(sizes), uneven_rate),
    )
    return _Chain(rate, precision, (excess**2 * weights).sum() - by_chance, explained)
