"""The search for confounded pairs: try every candidate, and accept the best supported first."""

from dataclasses import dataclass

import numpy as np

from confoundry.graphs.causal import Pair
from confoundry.kernels.arrays import Flags
from confoundry.search.models import Model, ModelScorer
from confoundry.search.nominations import Nominations
from confoundry.search.trials import UNDECIDED_WITHIN, Trials

_MAX_PASSES = 4


@dataclass(frozen=True, eq=False)
class Findings:
    """A model, and the latest evidence for each of its pairs and for the pairs that came close."""

    model: Model
    evidence: dict[Pair, float]


class PairSearch:
    """`eligible[a, b]` says whether a and b may be confounded at all."""

    def __init__(
        self, scorer: ModelScorer, nominations: Nominations, eligible: Flags, min_evidence: float
    ) -> None:
        self._scorer, self._search, self._nominations = scorer, scorer.search, nominations
        self._eligible, self._min_evidence = eligible & nominations.testable, min_evidence

    def run(self, start: Findings, touched: Flags) -> Findings:
        """Try the pairs at the `touched` variables, then those wherever the model changes."""
        self._trials, self._evidence = Trials(self._scorer, start.model), dict(start.evidence)
        budget = self._search.budget
        for done in range(_MAX_PASSES):
            if not touched.any() or budget.spent():
                break
            budget.report("looking for confounded pairs", done / _MAX_PASSES)
            before = self._trials.model
            self._pass(self._candidates(before, touched))
            after = self._trials.model
            changed = self._search.arcs(after.ordering) != self._search.arcs(before.ordering)
            for pair in set(before.pairs) ^ set(after.pairs):
                changed[pair] = True
            touched = changed.any(axis=0) | changed.any(axis=1)
        return Findings(self._trials.model, self._evidence)

    def _candidates(self, model: Model, touched: Flags) -> list[Pair]:
        joined = self._scorer.skeleton(model)
        anchored = (joined.sum(axis=0)[:, None] > joined) | ~self._search.allowed
        chosen = (joined | self._nominations.pairs(model.ordering)) & anchored & anchored.T
        for pair in model.pairs:
            chosen[pair] = True
        chosen &= self._eligible & (touched | touched[:, None])
        return [(a, b) for a, b in np.argwhere(np.triu(chosen, 1)).tolist()]

    def _pass(self, candidates: list[Pair]) -> None:
        standing = self._trials.model.pairs
        for pair in standing:
            if pair in candidates:
                self._try(pair, accept=True)
        for pair in candidates:
            if pair not in self._trials.model.pairs:
                self._evidence.pop(pair, None)
        shortlist = self._trials.shortlist([pair for pair in candidates if pair not in standing])
        gains = {pair: self._try(pair, accept=False) for pair in shortlist}
        for pair in sorted(gains, key=lambda pair: -gains[pair]):
            if gains[pair] > -np.inf:
                self._try(pair, accept=True)

    def _try(self, pair: Pair, accept: bool) -> float:
        """Give a verdict and act on it. Return what the pair would gain, or -inf if it fails."""
        trials, model = self._trials, self._trials.model
        if self._search.budget.spent():
            return -np.inf
        verdict = trials.verdict(pair)
        if self._search.budget.cut_short:
            # A rival search that was stopped would flatter the pair.
            return -np.inf
        self._evidence.pop(pair, None)
        if verdict is None:
            if pair in model.pairs:
                self._move_to(trials.best_without(pair, model.ordering))
            elif (chain := trials.as_chain(pair)) is not None:
                self._try_chain(chain)
            return -np.inf
        if verdict.evidence > -UNDECIDED_WITHIN:
            self._evidence[pair] = verdict.evidence
        if verdict.evidence >= self._min_evidence:
            if accept and (pair not in model.pairs or verdict.with_pair.total > model.total + 0.5):
                self._move_to(verdict.with_pair)
            return verdict.with_pair.total - verdict.without.total
        if pair in model.pairs or verdict.without.total > model.total + 0.5:
            self._move_to(verdict.without)
        return -np.inf

    def _try_chain(self, chain: Model) -> None:
        """Adopt a chain that gains, then let each of its links stand trial."""
        model = self._trials.model
        links = [pair for pair in chain.pairs if pair not in model.pairs]
        gain = chain.total - model.total
        if gain >= self._min_evidence and all(self._eligible[pair] for pair in links):
            self._move_to(chain)
            self._evidence |= dict.fromkeys(links, gain)
            for pair in links:
                self._try(pair, accept=True)

    def _move_to(self, model: Model) -> None:
        self._trials = Trials(self._scorer, model)
