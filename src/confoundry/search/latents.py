"""The whole search of the `latent` method: a DAG, then pairs, then larger hidden variables."""

from dataclasses import dataclass

import numpy as np

from confoundry.graphs.causal import Hidden
from confoundry.kernels.arrays import Flags
from confoundry.search.confounders import Findings, PairSearch
from confoundry.search.faint_children import add_faint_children
from confoundry.search.hidden_causes import HiddenSearch, Proposal
from confoundry.search.models import ModelScorer
from confoundry.search.nominations import Nominations
from confoundry.search.order.search import OrderSearch
from confoundry.search.structure import Problem, Structure
from confoundry.search.weak_arcs import add_weak_arcs


@dataclass(frozen=True)
class LatentSearch:
    """The settings are those of the method."""

    penalty: float
    min_evidence: float
    weak_arcs: bool
    many_children: bool

    def run(self, problem: Problem) -> Structure:
        n, budget = problem.columns.n_variables, problem.budget
        search = OrderSearch(
            problem.columns, problem.constraints, budget, problem.seed, penalty=self.penalty
        )
        ordering = search.run()
        scorer, nominations = ModelScorer(search), Nominations(search)
        if self.weak_arcs:
            ordering = add_weak_arcs(scorer, nominations, ordering)
        eligible = ~(problem.constraints.required | problem.constraints.required.T)
        pairs = PairSearch(scorer, nominations, eligible, self.min_evidence)
        findings = pairs.run(Findings(scorer.model(ordering, ()), {}), np.ones(n, bool))

        accepted: list[Proposal] = []
        failed: dict[tuple[int, ...], int] = {}
        rng = np.random.default_rng(problem.seed)
        while self.many_children and len(accepted) < n // 3 and not budget.spent():
            hinted = nominations.pairs(findings.model.ordering)
            proposal = HiddenSearch(scorer, findings.model, n, rng).best(hinted, failed)
            if proposal is None:
                break
            accepted.append(proposal)
            scorer, nominations = proposal.scorer, Nominations(proposal.scorer.search)
            eligible = np.pad(eligible, (0, 1))
            touched = np.isin(scorer.search.variables, proposal.blanket.variables)
            pairs = PairSearch(scorer, nominations, eligible, self.min_evidence)
            findings = pairs.run(Findings(proposal.model, findings.evidence), touched)
        return _structure(scorer, findings, accepted, problem.constraints.forbidden)


def _structure(
    scorer: ModelScorer, findings: Findings, accepted: list[Proposal], forbidden: Flags
) -> Structure:
    model, n = findings.model, len(forbidden)
    arcs = scorer.search.arcs(model.ordering)
    hidden = []
    for v, proposal in enumerate(accepted, n):
        add_faint_children(scorer, model, arcs, v, proposal.likeliest)
        children = np.flatnonzero(arcs[v])
        # A path through a hidden variable would show as the arc that the user forbade.
        parents = np.flatnonzero(arcs[:n, v] & ~forbidden[:, children].any(axis=1))
        if len(children) < 2:  # later searches took its children away
            arcs[parents[:, None], children] = True
            continue
        n_states = int(scorer.search.columns.n_states[v])
        hidden.append(Hidden(tuple(children), tuple(parents), n_states, float(proposal.evidence)))
    for pair in model.pairs:
        fewest_states = scorer.pair(model.ordering, pair).n_states
        hidden.append(Hidden(pair, (), fewest_states, float(findings.evidence[pair])))
    close_calls = tuple(pair for pair in findings.evidence if pair not in model.pairs)
    return Structure(arcs[:n, :n], tuple(hidden), close_calls)
