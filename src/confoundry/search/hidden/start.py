"""The DAG from which hidden variables are sought, under a score that suits the table."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from confoundry.scores.scorer import Scorer
from confoundry.search.completion import without_outliers
from confoundry.search.hidden.models import Model, Models
from confoundry.search.hidden.search import HiddenSearch
from confoundry.search.misfit import caution, dispersion, leans_on_curves, shortcuts_beyond
from confoundry.search.order.search import OrderSearch
from confoundry.search.structure import Problem


@dataclass(frozen=True)
class Start:
    """`dispersion` is the factor by which a poor fit raised the penalty, and `outliers` the share
    of the numbers that were drawn again."""

    search: HiddenSearch
    dispersion: float = 1.0
    outliers: float = 0.0

    @cached_property
    def misfit(self) -> float:
        """The dispersion that its DAG still leaves."""
        return dispersion(self.search.models.search, self.search.model.ordering)


class Starts:
    """Each check may learn the DAG again. One that the time limit cuts short is not used."""

    def __init__(self, problem: Problem, min_evidence: float, many_children: bool) -> None:
        self._problem, self._settings = problem, (min_evidence, many_children)

    def best(self, scorer: Scorer, finds_errors: bool) -> Start:
        budget = self._problem.budget
        checks = [self._without_outliers] * finds_errors
        checks += [self._with_traits, self._on_lines, self._with_dispersion, self._for_few_arcs]
        start = Start(self._search(scorer))
        for check in checks:
            if start.search.model.fits or budget.spent():
                break
            checked = check(start)
            start = start if budget.cut_short else checked
        return start

    def _search(self, scorer: Scorer) -> HiddenSearch:
        problem = self._problem
        orders = OrderSearch(scorer, problem.constraints, problem.budget, problem.seed)
        ordering = orders.run()
        if scorer.settings.sparing:
            ordering = orders.with_sparing_forms(ordering)
        return HiddenSearch(
            Models(orders), Model({}, {}, ordering, ordering.total), *self._settings
        )

    def _without_outliers(self, start: Start) -> Start:
        models, budget = start.search.models, self._problem.budget
        sample = models.scorer.sample
        tested = sorted(set(sample.measurements) - sample.intervened.keys())
        if not tested:
            return start
        from confoundry.search.outliers import has_wrong_numbers  # compiled only for numbers

        families = {v: models.family(start.search.model, v).parents for v in tested}
        if not has_wrong_numbers(models.scorer.regressions, families):
            return start
        with budget.share(0.5):
            sample, share = without_outliers(sample, budget, self._problem.seed)
        if budget.spent():
            return start
        return Start(self._search(Scorer(sample, models.scorer.settings)), outliers=share)

    def _with_traits(self, start: Start) -> Start:
        start.search.try_traits()
        return start

    def _on_lines(self, start: Start) -> Start:
        """Noise that is not normal lets curves gain in a wrong order, which needs shortcuts."""
        models, model = start.search.models, start.search.model
        if start.misfit > 1 or not leans_on_curves(models.search, model.ordering):
            return start
        plain = self._search(Scorer(models.scorer.sample.as_lines(), models.scorer.settings))
        fewer = plain.models.arcs(plain.model)
        if not (n_shortcuts := shortcuts_beyond(fewer, models.arcs(model))):
            return start
        lines = replace(start, search=plain)
        factor = caution(n_shortcuts, int(fewer.sum()))
        return self._raised(lines, factor) if factor > 1 else self._with_traits(lines)

    def _with_dispersion(self, start: Start) -> Start:
        return self._raised(start, start.misfit) if start.misfit > 1 else start

    def _raised(self, start: Start, factor: float) -> Start:
        scorer = start.search.models.scorer
        search = self._search(scorer.under(penalty=factor * scorer.settings.penalty))
        return self._with_traits(Start(search, factor * start.dispersion, start.outliers))

    def _for_few_arcs(self, start: Start) -> Start:
        """The prior expects an arc a variable. Among far fewer, it would let chance ones in."""
        models, n = start.search.models, self._problem.sample.n_variables
        n_arcs = int(models.arcs(start.search.model).sum())
        if start.dispersion > 1 or not 0 < n_arcs < n / 2:
            return start
        rarity = math.log(n * (n - 1) / n_arcs, n)
        return replace(start, search=self._search(models.scorer.under(rarity=rarity)))
