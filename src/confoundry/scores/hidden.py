"""The marginal score of one hidden variable with given parents and children."""

from dataclasses import dataclass

import numpy as np

from confoundry.kernels.arrays import Codes, Floats, Ints
from confoundry.kernels.columns import Columns
from confoundry.kernels.counting import group_rows
from confoundry.kernels.jit import kernel
from confoundry.kernels.vectors import LANES
from confoundry.scores.family import dirichlet_score
from confoundry.scores.mixture import Mixture, fit_mixture, lay_out, random_posterior

_EM_STEPS = 40
_FIXED_WORK = 3000
_EM_TOLERANCE = 0.2


@dataclass(frozen=True)
class Blanket:
    """The parents of a hidden variable, and its children, each with its other parents."""

    parents: tuple[int, ...]
    children: dict[int, tuple[int, ...]]

    @property
    def variables(self) -> Ints:
        return np.array(sorted({*self.parents, *self.children}.union(*self.children.values())))

    @property
    def is_identifiable(self) -> bool:
        """With fewer children it is a pair or, given parents, a way to share parameters."""
        return len(self.children) >= 3

    def replaces(self, pair: tuple[int, int]) -> bool:
        """Whether the hidden variable would stand between the two, as their cause or on a path."""
        inside = {*self.children, *self.parents}
        return inside.issuperset(pair) and not set(self.parents).issuperset(pair)


@dataclass(frozen=True, eq=False)
class HiddenFit:
    """`score` is a lower bound on the children's log marginal likelihood."""

    mixture: Mixture
    score: float


class HiddenScore:
    """Fits of one blanket, with any number of hidden states."""

    def __init__(self, columns: Columns, blanket: Blanket) -> None:
        variables, self.n_rows = blanket.variables, columns.n_rows
        self._groups, rows, sizes = group_rows(columns.codes, columns.n_states, variables)
        codes, n_states = columns.codes[variables[:, None], rows], columns.n_states[variables]

        def configurations(parents: tuple[int, ...]) -> tuple[Ints, int]:
            groups, firsts, _ = group_rows(codes, n_states, variables.searchsorted(parents))
            return groups, len(firsts)

        tables = []
        for child, parents in blanket.children.items():
            groups, n_rows = configurations(parents)
            width = int(columns.n_states[child])
            tables.append((groups * width + codes[variables.searchsorted(child)], n_rows, width))
        self._shapes = [table[1:] for table in tables]
        self._factors = lay_out(sizes.astype(float), tables, configurations(blanket.parents)[0])

    @property
    def work(self) -> int:
        """Roughly what one fit costs. Unlike a time, it is the same on every machine."""
        return _FIXED_WORK + self._factors.cells.size + 4 * int(self._factors.row_starts[-1])

    def fit(self, n_states: int, seed: int, near: Codes | None = None) -> HiddenFit:
        """Fit from a random start, or from one that leans towards the values `near`."""
        start = random_posterior(self._factors, n_states, seed)
        if near is not None:
            _lean(start, n_states, self._groups, self._factors.weights, near)
        mixture = fit_mixture(self._factors, start, n_states, _EM_STEPS, _EM_TOLERANCE)
        score = _entropy(mixture.posterior, self._factors.weights)
        score += dirichlet_score(np.ascontiguousarray(mixture.context_counts))
        first = 0
        for n_rows, width in self._shapes:
            counts = mixture.counts[first : first + n_rows * width].reshape(n_rows, width, n_states)
            score += dirichlet_score(counts.transpose(0, 2, 1).copy().reshape(-1, width))
            first += n_rows * width
        return HiddenFit(mixture, score)

    def likeliest(self, fit: HiddenFit) -> Codes:
        """The most probable hidden value of each row of the table."""
        return fit.mixture.posterior.argmax(axis=1).astype(np.int16)[self._groups]

    def draw(self, fit: HiddenFit, rng: np.random.Generator) -> tuple[Codes, float]:
        """A hidden value for each row of the table, and minus the log-probability of that draw."""
        return _draw(fit.mixture.posterior, self._groups, rng.random(len(self._groups)))


@kernel
def _lean(posterior: Floats, n_states: int, groups: Ints, sizes: Floats, near: Codes) -> None:
    """Rows whose value is past the last state keep their random start."""
    leaning = np.zeros(posterior.shape)
    for row in range(len(groups)):
        leaning[groups[row], near[row]] += 1
    for group in range(len(posterior)):
        total = 0.0
        for state in range(n_states):
            posterior[group, state] += 4 * leaning[group, state] / sizes[group]
            total += posterior[group, state]
        for state in range(n_states):
            posterior[group, state] /= total


@kernel
def _entropy(posterior: Floats, weights: Floats) -> float:
    entropy = 0.0
    for row in range(len(weights)):
        for share in posterior[row]:
            if share > 0:
                entropy -= weights[row] * share * np.log(share)
    return entropy


@kernel
def _draw(posterior: Floats, groups: Ints, chances: Floats) -> tuple[Codes, float]:
    values, surprise = np.zeros(len(groups), np.int16), 0.0
    drawn = np.zeros(posterior.shape)
    for row in range(len(groups)):
        group = groups[row]
        below, state = posterior[group, 0], 0
        while below <= chances[row] and state < LANES - 1 and below < 1 - 1e-12:
            state += 1
            below += posterior[group, state]
        values[row] = state
        drawn[group, state] += 1
    for group in range(len(posterior)):
        for state in range(LANES):
            if drawn[group, state]:
                surprise -= drawn[group, state] * np.log(posterior[group, state])
    return values, surprise
