"""Hidden variables with many children, or with parents: structural EM from each dense patch.

A round fits the hidden variable by EM, draws its values, and lets the order search treat them as
one more column. The score of the completed table, plus the surprise of the draw, estimates a lower
bound on the marginal score, so it competes directly with a model of arcs and pairs.
"""

from dataclasses import dataclass

import numpy as np

from confoundry.scores.arrays import Codes, Flags
from confoundry.scores.hidden import Blanket, HiddenFit, HiddenScore
from confoundry.scores.mixture import MAX_HIDDEN_STATES
from confoundry.search.models import Model, ModelScorer
from confoundry.search.nominations import Nominations
from confoundry.search.patches import dense_patches

H = dict(screen=-30, rounds=6, drop=-1e9, accept=15, kicks=3, guest=1, nom=1)
LOG = []


@dataclass(frozen=True, eq=False)
class Proposal:
    """A model whose last variable is hidden, and the nats by which it beats the model without."""

    scorer: ModelScorer
    model: Model
    blanket: Blanket
    evidence: float


class HiddenSearch:
    """Proposals of one more hidden variable. Variables from `n_observed` on are earlier ones."""

    def __init__(
        self, scorer: ModelScorer, model: Model, n_observed: int, rng: np.random.Generator
    ) -> None:
        self._scorer, self._search, self._model = scorer, scorer.search, model
        self._observed: Flags = scorer.search.variables < n_observed
        self._rng = rng
        self._arcs = scorer.search.arcs(model.ordering)

    def best(self, nominations: Nominations, tried: set[tuple[int, ...]]) -> Proposal | None:
        joined = self._scorer.skeleton(self._model)
        hinted = nominations.pairs(self._model.ordering) if H["nom"] else joined
        observed = self._observed & self._observed[:, None]
        starts = []
        for patch in dense_patches(joined & observed, hinted & observed):
            if patch not in tried:
                starts.append((patch, *self._start(patch)))
        for patch, gain, blanket, score, fit in sorted(starts, key=lambda s: -s[1]):
            tried.add(patch)
            if gain > H["screen"]:
                self.trace = [gain]
                proposal = self._refine(blanket, score, fit)
                LOG.append((patch, self.trace, proposal, fit.mixture.n_states))
                if proposal is not None and proposal.evidence > H["accept"]:
                    return proposal
        return None

    def _start(self, patch: tuple[int, ...]) -> tuple[float, Blanket, HiddenScore, HiddenFit]:
        """The patch as the children of a hidden variable, with the arcs among them removed."""
        ordering = self._model.ordering
        children = {
            v: tuple(p for p in self._search.parents(ordering, v).tolist() if p not in patch)
            for v in patch
        }
        blanket = Blanket((), children)
        score = HiddenScore(self._search.columns, blanket)
        fit = self._more_states(score, score.fit(2, self._seed()), None)
        inside = tuple(pair for pair in self._model.pairs if set(pair) <= set(patch))
        present = ordering.scores[list(patch)].sum() + self._scorer.model(ordering, inside).total
        n_arcs = sum(len(parents) + 1 for parents in children.values())
        gain = fit.score - n_arcs * self._search.score.arc_cost - (present - ordering.total)
        return gain, blanket, score, fit

    def _seed(self) -> int:
        return int(self._rng.integers(2**20))

    def _more_states(self, score: HiddenScore, fit: HiddenFit, near: Codes | None) -> HiddenFit:
        while fit.mixture.n_states < MAX_HIDDEN_STATES:
            larger = score.fit(fit.mixture.n_states + 1, self._seed(), near)
            if larger.score <= fit.score:
                break
            fit = larger
        return fit

    def _refine(self, blanket: Blanket, score: HiddenScore, fit: HiddenFit) -> Proposal | None:
        best, ranks = None, self._model.ordering.ranks
        ranks = np.append(ranks, ranks[list(blanket.children)].min() - 1e-9)
        for done in range(H["rounds"]):
            values, surprise = score.draw(fit, self._rng)
            proposal = self._search_with(values, fit.mixture.n_states, surprise, blanket, ranks)
            self.trace.append(proposal.evidence)
            blanket, ranks = proposal.blanket, proposal.model.ordering.ranks
            if len(blanket.children) < 2 or len(blanket.children) + len(blanket.parents) < 3:
                break
            improved = best is None or proposal.evidence > best.evidence + 2
            if best is None or proposal.evidence > best.evidence:
                best = proposal
            if done >= 2 and not improved:
                break
            if H["guest"] and done % 2 == 0:
                blanket = self._with_guests(proposal)
            score = HiddenScore(self._search.columns, blanket)
            n_states = fit.mixture.n_states
            fit = score.fit(n_states, self._seed(), values)
            fit = self._more_states(score, fit, values)
            if fit.mixture.n_states == n_states > 2 and done % 2:
                fit = max(fit, score.fit(n_states - 1, self._seed(), values), key=lambda f: f.score)
        return best

    def _with_guests(self, proposal: Proposal) -> Blanket:
        """The blanket, and as further children those who now depend on its children or parents.

        The drawn values say nothing of a variable that EM did not see, so the order search alone
        would keep a child's stand-in for the hidden variable.
        """
        search, ordering, blanket = (
            proposal.scorer.search,
            proposal.model.ordering,
            proposal.blanket,
        )
        arcs = search.arcs(ordering)[:-1, :-1]
        below = arcs[list(blanket.children)].any(axis=0) & self._observed
        guests = {
            v: tuple(search.parents(ordering, v).tolist()) for v in np.flatnonzero(below).tolist()
        }
        return Blanket(blanket.parents, guests | blanket.children)

    def _search_with(self, values, n_states, surprise, blanket: Blanket, ranks) -> Proposal:
        base, hidden = self._search, len(self._search.variables)
        children = list(blanket.children)
        varies = base.columns.n_states[:-1] > 1
        may_cause = (base.allowed[:, children] | (base.variables[:, None] == children)).all(axis=1)
        search = base.with_variable(
            values, n_states, self._observed & may_cause, self._observed & varies
        )
        start = self._model.ordering
        near = np.zeros(hidden, bool)
        near[blanket.variables] = True
        near |= self._arcs[children].any(axis=0)
        near = np.flatnonzero(near)
        masks, itself = np.append(start.masks, 0), np.full(len(near), hidden)
        search.propose(np.append(near, itself), np.append(itself, near), masks)
        bit_of = search.menu.bit_of
        for child, parents in [*blanket.children.items(), (hidden, blanket.parents)]:
            search.expand(
                child, bit_of[[*parents, hidden], child].sum() | search.menu.required[child]
            )
        scorer = self._scorer.on(search)
        pairs = tuple(
            pair
            for pair in self._model.pairs
            if not set(pair) & set(children) or not set(pair) <= set(near.tolist())
        )
        padded = type(start)(ranks, masks, start.scores, start.total)
        rules = scorer.keeping_apart(padded, pairs)
        focus = np.append(near, hidden)
        ordering = search.settle(ranks, rules, focus, H["kicks"] * len(focus))
        model = scorer.model(ordering, pairs)
        found = {
            child: tuple(p for p in search.parents(ordering, child).tolist() if p != hidden)
            for child in np.flatnonzero(bit_of[hidden] & ordering.masks).tolist()
        }
        blanket = Blanket(tuple(search.parents(ordering, hidden).tolist()), found)
        return Proposal(scorer, model, blanket, model.total + surprise - self._model.total)
