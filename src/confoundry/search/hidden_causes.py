"""Hidden variables with three or more children, sought in the dense patches of a model.

The best blanket found for a patch is fitted by EM, its values are drawn, and the order search
treats them as one more column, so that the edges around it can turn. The score of the completed
table, plus the surprise of the draw, estimates a lower bound on the marginal score. It therefore
competes directly with a model of arcs and pairs.
"""

from dataclasses import dataclass, replace

import numpy as np

from confoundry.graphs.dag import topological_order
from confoundry.kernels.arrays import Bits, Codes, Flags, Floats, Ints
from confoundry.scores.hidden import Blanket
from confoundry.search.blankets import BlanketClimber, Candidate, merit
from confoundry.search.drafts import Draft, Drafter
from confoundry.search.explanations import best_plainer_gain, has_a_stranger, is_starved
from confoundry.search.models import Model, ModelScorer
from confoundry.search.order.moves import Rules
from confoundry.search.order.search import Ordering, OrderSearch
from confoundry.search.patches import dense_patches

# The score is a lower bound, but the best of many searched blankets, so it must win clearly.
_MIN_EVIDENCE = 5.0
# Ordinary networks are full of triangles: one is searched only if it starts this close to a win.
_TRIANGLE_SLACK = 25.0
_TRIANGLE_SLACK_A_ROW = 0.005
_SLACK_PER_MEMBER = 20.0
_ROOT_SLACK = 10.0
_ROUNDS = 5
# A dense graph has patches everywhere. Fruitless ones may take this much work for a table cell.
_WORK_PER_CELL = 150
_KICKS_PER_VARIABLE = 3


@dataclass(frozen=True, eq=False)
class Proposal:
    """A model whose last variable is hidden, and the nats by which it beats the model without."""

    scorer: ModelScorer
    model: Model
    blanket: Blanket
    evidence: float
    likeliest: Codes


class HiddenSearch:
    """Proposals of one more hidden variable. Variables from `n_observed` on are earlier ones."""

    def __init__(
        self, scorer: ModelScorer, model: Model, n_observed: int, rng: np.random.Generator
    ) -> None:
        self._scorer, self._search, self._model = scorer, scorer.search, model
        self._observed = (scorer.search.variables < n_observed) & (
            scorer.search.columns.n_states[:-1] > 1
        )
        self._joined = scorer.skeleton(model)
        self._drafter = Drafter(scorer.search.arcs(model.ordering), self._joined, self._observed)
        self._climber = BlanketClimber(scorer, model, self._drafter, rng)

    def best(self, hinted: Flags, failed: dict[tuple[int, ...], int]) -> Proposal | None:
        """The best proposal from the patches not in `failed`, which keeps each failure's work."""
        observed, budget = self._observed & self._observed[:, None], self._search.budget
        patches = dense_patches(self._joined & observed, hinted & observed)
        patches = sorted((patch for patch in patches if patch not in failed), key=len, reverse=True)
        proposals: list[Proposal] = []
        allowance = _WORK_PER_CELL * self._search.columns.codes.size
        for done, patch in enumerate(patches):
            if budget.spent() or sum(failed.values()) > allowance:
                break
            if any(proposal.blanket.children.keys() >= set(patch) for proposal in proposals):
                continue
            budget.report("looking for larger hidden variables", done / len(patches))
            before, proposal = self._climber.work, self._propose(patch)
            if proposal is None or proposal.evidence < _MIN_EVIDENCE or budget.cut_short:
                failed[patch] = self._climber.work - before
            else:
                proposals.append(proposal)
        return max(proposals, key=lambda one: merit(one.evidence, one.blanket), default=None)

    def _propose(self, patch: tuple[int, ...]) -> Proposal | None:
        if is_starved(self._scorer, self._model, patch):
            return None
        climber = self._climber
        fits = (climber.with_best_states(climber.fit(d)) for d in self._drafter.from_patch(patch))
        whole = max(fits, key=lambda candidate: candidate.merit)
        n_rows = self._search.columns.n_rows
        if len(patch) == 3 and whole.gain < -min(_TRIANGLE_SLACK, _TRIANGLE_SLACK_A_ROW * n_rows):
            return None
        starts = dict.fromkeys([whole, climber.trimmed(whole)])
        best = max(map(climber.climb, starts), key=lambda candidate: candidate.merit)
        proposal = self._refine(best) if best.gain > -_SLACK_PER_MEMBER * (len(patch) - 2) else None
        if proposal is None or proposal.evidence < _MIN_EVIDENCE:
            return None
        starved = is_starved(self._scorer, self._model, proposal.blanket.children)
        if starved or has_a_stranger(self._scorer, proposal.blanket):
            return None
        plainer = best_plainer_gain(self._scorer, self._model, proposal.blanket)
        return replace(proposal, evidence=proposal.evidence - plainer)

    def _refine(self, candidate: Candidate) -> Proposal | None:
        """Structural EM: search with drawn values and refit, until that stops gaining."""
        best, ranks = None, self._first_ranks(candidate.draft)
        for _ in range(_ROUNDS):
            proposal = self._search_with(candidate, ranks)
            if not proposal.blanket.is_identifiable:
                break
            previous = -np.inf if best is None else best.evidence
            best = proposal if proposal.evidence > previous else best
            if proposal.evidence < previous + 3 or self._search.budget.spent():
                break
            ranks, values = proposal.model.ordering.ranks, proposal.scorer.search.columns.codes[-2]
            candidate = self._climber.fit(Draft(proposal.blanket), candidate.n_states, values)
            candidate = self._climber.with_best_states(candidate, values)
        return best

    def _first_ranks(self, draft: Draft) -> Floats:
        """An order that the draft obeys or, if knowledge has a say, just the present one."""
        if len(self._search.free.precedes) == 0:
            return np.argsort(topological_order(self._drafter.parent_sets(draft))).astype(float)
        ranks = self._model.ordering.ranks
        return np.append(ranks, ranks[list(draft.blanket.children)].min() - 1e-9)

    def _search_with(self, candidate: Candidate, ranks: Floats) -> Proposal:
        blanket, start = candidate.draft.blanket, self._model.ordering
        values, surprise = self._climber.draw(candidate)
        children = list(blanket.children)
        # A path through a hidden variable would show as the arc that the user forbade.
        may_cause = (
            self._search.allowed[:, children] | (self._search.variables[:, None] == children)
        ).all(axis=1)
        search = self._search.with_variable(
            values, candidate.n_states, self._observed & may_cause, self._observed
        )
        near = np.union1d(blanket.variables, np.flatnonzero(self._joined[children].any(axis=0)))
        masks = np.append(start.masks, 0)
        _offer_blanket(search, blanket, near, masks)
        scorer, hidden = self._scorer.on(search), len(masks) - 1
        pairs = tuple(pair for pair in self._model.pairs if not blanket.replaces(pair))
        rules, focus = (
            scorer.keeping_apart(replace(start, masks=masks), pairs),
            np.append(near, hidden),
        )
        ordering = search.settle(ranks, rules, focus, _KICKS_PER_VARIABLE * len(focus))
        ordering = _with_fewest_parents(search, ordering, rules, focus)
        search.free.banned[hidden] = ~ordering.masks[hidden]
        model = scorer.model(ordering, pairs)
        found = {
            child: tuple(p for p in sorted(search.parents(ordering, child).tolist()) if p != hidden)
            for child in np.flatnonzero(search.menu.bit_of[hidden] & ordering.masks).tolist()
        }
        blanket = Blanket(tuple(search.parents(ordering, hidden).tolist()), found)
        return Proposal(
            scorer,
            model,
            blanket,
            model.total + surprise - self._model.total,
            candidate.score.likeliest(candidate.fit),
        )


def _offer_blanket(search: OrderSearch, blanket: Blanket, near: Ints, masks: Bits) -> None:
    """Put the blanket's families on the menus, and make its neighbourhood candidates."""
    hidden, menu = len(masks) - 1, search.menu
    itself = np.full(len(near), hidden)
    search.propose(np.append(near, itself), np.append(itself, near), masks)
    for child, parents in [*blanket.children.items(), (hidden, blanket.parents)]:
        search.expand(child, menu.bit_of[[*parents, hidden], child].sum() | menu.required[child])


def _with_fewest_parents(
    search: OrderSearch, ordering: Ordering, rules: Rules, focus: Ints
) -> Ordering:
    """Turn the hidden variable's parents into children where that costs next to nothing.

    The two graphs are then equivalent or nearly so, and a common cause is the plainer account.
    """
    hidden = len(ordering.masks) - 1
    for parent in search.parents(ordering, hidden).tolist():
        banned = rules.banned.copy()
        banned[hidden] = ~ordering.masks[hidden] | search.menu.bit_of[parent, hidden]
        turned = search.settle(ordering.ranks, rules._replace(banned=banned), focus, len(focus))
        if turned.total > ordering.total - _ROOT_SLACK:
            ordering = turned
    return ordering
