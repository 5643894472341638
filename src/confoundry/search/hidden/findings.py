"""The whole search of `latent`, and what it found."""

from confoundry.graphs.causal import Hidden
from confoundry.scores.mixtures import MixtureFit
from confoundry.scores.scorer import Scorer
from confoundry.search.hidden.evidence import arc_margins
from confoundry.search.hidden.models import CLOSE
from confoundry.search.hidden.pairs import Candidate, cases_against_arcs
from confoundry.search.hidden.search import HiddenSearch
from confoundry.search.hidden.start import Starts
from confoundry.search.structure import Problem, Structure


def find_structure(
    problem: Problem, scorer: Scorer, min_evidence: float, many_children: bool, finds_errors: bool
) -> Structure:
    start = Starts(problem, min_evidence, many_children).best(scorer, finds_errors)
    search = start.search
    model, models = search.run(), search.models
    nodes = sorted(model.children, key=lambda node: -search.evidence[node])
    close_calls = tuple(
        (children[0], children[1])
        for children, evidence in search.refused.items()
        if len(children) == 2
        and evidence > -CLOSE
        and not search.around.spouses[children[0]] >> children[1] & 1
    )
    hidden = tuple(_hidden(search, node, nodes, min_evidence) for node in nodes)
    fits = tuple(fit for fit in model.fits.values() if isinstance(fit, MixtureFit))
    return Structure(
        models.arcs(model),
        hidden,
        close_calls,
        arc_margins(models, model),
        fits,
        tuple(nodes),
        uses_interventions=True,
        dispersion=start.dispersion,
        outliers=start.outliers,
    )


def _hidden(search: HiddenSearch, node: int, nodes: list[int], min_evidence: float) -> Hidden:
    model, around = search.model, search.around
    children, own, fit = model.children[node], model.families[node], model.fit_of(node)
    parents = tuple(p if p >= 0 else len(around.parents) + nodes.index(p) for p in own.parents)
    by_knowledge = False
    if model.is_pair(node):
        a, b = children
        pair = Candidate(
            (a, b), (model.families[a].observed_parents, model.families[b].observed_parents), 0.0
        )
        cases = cases_against_arcs(around, [pair])[0]
        by_knowledge = any(
            case < min_evidence
            and not around.search.allowed[arc]
            and not around.descendants[arc[1]] >> arc[0] & 1
            for case, arc in zip(cases.tolist(), ((a, b), (b, a)), strict=True)
        )
    evidence = search.evidence[node]
    if isinstance(fit, MixtureFit):
        return Hidden(children, parents, own.states, evidence, by_knowledge=by_knowledge)
    return Hidden(children, parents, None, evidence, True, fit.loadings(node), by_knowledge)
