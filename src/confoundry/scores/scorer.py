"""The one score of a sample, in nats: of a family, and of what hidden variables add to families."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from confoundry.kernels.arrays import Floats
from confoundry.models.patterns import observed_part, patterns_of
from confoundry.models.sample import Sample
from confoundry.models.structure import District
from confoundry.scores.labels import LabelScorer
from confoundry.scores.mixtures import MixtureFit, fit_mixture
from confoundry.scores.requests import Requests, requests_of

if TYPE_CHECKING:
    from confoundry.scores.continuous import ContinuousFit

type DistrictFit = MixtureFit | ContinuousFit


@dataclass(frozen=True)
class Settings:
    """`name` is the score of labels. `rarity` scales the cost of an arc alone."""

    name: str = "dirichlet"
    penalty: float = 1.0
    sparing: bool = False
    rarity: float = 1.0


class Scorer:
    """Hands each family to the score for its kinds of variable.

    A row in which a variable was set says nothing of that variable's own family, so such a family
    goes to a scorer of the other rows.
    """

    def __init__(self, sample: Sample, settings: Settings = Settings()) -> None:
        self.sample, self.settings = sample, settings
        self.arc_cost = settings.penalty * settings.rarity * math.log(sample.n_variables)
        self._families: dict[tuple[int, tuple[int, ...]], float] = {}
        self._bounds: dict[District, float] = {}
        # Forms and numbers of states are tried one after another on the same patterns.
        self._patterns = lru_cache(4)(lambda tables: patterns_of(sample.columns, tables))
        self._unset: dict[frozenset[int], Scorer] = {}
        if sample.quantities:
            from confoundry.scores.regressions import Regressions  # compiled only for numbers

            self.regressions = Regressions(sample, settings.penalty)

    @cached_property
    def _labels(self) -> LabelScorer:
        settings = self.settings
        return LabelScorer(self.sample.columns, settings.name, settings.penalty * settings.rarity)

    def under(self, **settings: Any) -> Scorer:
        """The scorer of the same sample under other settings."""
        return Scorer(self.sample, replace(self.settings, **settings))

    def score(self, requests: Requests) -> Floats:
        """With full tables for labels. Any family's own score is at least this."""
        return self._answer(requests, LabelScorer.full)

    def score_sparingly(self, requests: Requests) -> Floats:
        return self._answer(
            requests, LabelScorer.sparing if self.settings.sparing else LabelScorer.full
        )

    def dependence(self, requests: Requests) -> Floats:
        """What each extra tells of the child beyond chance, with no price for parameters."""
        return self._answer(requests, LabelScorer.dependence)

    def family(self, child: int, parents: tuple[int, ...]) -> float:
        if (child, parents) not in self._families:
            scorer = self._without_set_rows({child})
            if self.settings.sparing and self.sample.quantities.keys().isdisjoint(
                (child, *parents)
            ):
                score = scorer._labels.family(child, parents)
            else:
                score = float(scorer.score(requests_of([(child, parents, ())]))[0, 0])
            self._families[child, parents] = score
        return self._families[child, parents]

    def district(
        self,
        district: District,
        needed: float,
        ranks: Floats,
        guides: Mapping[int, DistrictFit],
        goal: float = -math.inf,
    ) -> DistrictFit | None:
        """The fit, or None if it gains less than `needed`. EM may start from the `guides`, and
        is rough where it ends far short of `goal`."""
        if self._bounds.get(district, math.inf) < needed:
            return None
        scorer = self._without_set_rows({family.node for family in district})
        fit: DistrictFit | None
        if self.is_continuous(district):
            from confoundry.scores.continuous import fit_continuous

            fit = fit_continuous(district, scorer.regressions, ranks, needed)
            gain = max(fit.gain, needed - 1e-9)
        else:
            usable = {
                node: guide
                for node, guide in guides.items()
                if isinstance(guide, MixtureFit) and guide.columns is scorer.sample.columns
            }
            patterns = scorer._patterns(observed_part(district))
            fit, gain = fit_mixture(district, scorer.sample.columns, needed, usable, patterns, goal)
        self._bounds[district] = gain
        return fit if gain > needed else None

    def is_continuous(self, district: District) -> bool:
        """Hidden variables have states among labels, and are continuous beside any number."""
        return any(
            not self.sample.quantities.keys().isdisjoint((f.node, *f.parents)) for f in district
        )

    def _without_set_rows(self, variables: set[int]) -> Scorer:
        targets = frozenset(variables & self.sample.intervened.keys())
        if not targets:
            return self
        if targets not in self._unset:
            were_set = np.any([self.sample.intervened[v] for v in targets], axis=0)
            rows = np.flatnonzero(~were_set) if not were_set.all() else np.arange(1)
            sample = self.sample.take(rows)
            self._unset[targets] = Scorer(replace(sample, intervened={}), self.settings)
        return self._unset[targets]

    def _answer(
        self, requests: Requests, of_labels: Callable[[LabelScorer, Requests], Floats]
    ) -> Floats:
        if self.sample.intervened:
            values, children = np.zeros(requests.variables.shape), requests.variables[:, 0]
            for child in np.unique(children).tolist():
                rows = np.flatnonzero(children == child)
                values[rows] = self._without_set_rows({child})._by_kind(
                    requests.take(rows), of_labels
                )
            return values
        return self._by_kind(requests, of_labels)

    def _by_kind(
        self, requests: Requests, of_labels: Callable[[LabelScorer, Requests], Floats]
    ) -> Floats:
        if not self.sample.quantities:
            return of_labels(self._labels, requests)
        unpriced = of_labels is LabelScorer.dependence
        values = np.full(requests.variables.shape, -np.inf)
        is_number = self.sample.is_numeric[requests.variables[:, 0]]
        n_arcs = requests.n_parents[:, None] + (np.arange(requests.variables.shape[1]) > 0)
        costs = 0.0 * n_arcs if unpriced else self.arc_cost * n_arcs
        numbers = requests.take(np.flatnonzero(is_number))
        values[is_number] = self.regressions.score_numbers(numbers, unpriced) - costs[is_number]
        for i in np.flatnonzero(~is_number).tolist():
            self._label_among_numbers(*requests.row(i), of_labels, costs[i], values[i])
        return values - np.maximum(values[:, :1], -1e300) if unpriced else values

    def _label_among_numbers(
        self,
        child: int,
        parents: list[int],
        extras: list[int],
        of_labels: Callable[[LabelScorer, Requests], Floats],
        costs: Floats,
        values: Floats,
    ) -> None:
        """A table while the parents are labels, and a logit as soon as one is a number."""
        unpriced, numbers = of_labels is LabelScorer.dependence, self.sample.quantities.keys()
        as_table = numbers.isdisjoint(parents)
        tabled = [0, *(j for j, v in enumerate(extras, 1) if v not in numbers)] if as_table else []
        if tabled:
            asked = requests_of([(child, parents, [extras[j - 1] for j in tabled[1:]])])
            values[tabled] = of_labels(self._labels, asked)[0, : len(tabled)]
        rest = sorted(set(range(1 + len(extras))).difference(tabled))
        if rest and self.sample.n_levels[child] > 1:
            listed = tuple(extras[j - 1] for j in rest if j)
            gains = np.array(
                self.regressions.score_label(child, tuple(sorted(parents)), listed, unpriced)
            )
            offset = -gains[0] if unpriced else self._labels.family(child, ())
            values[rest] = gains[-len(rest) :] + offset - costs[rest]
