"""The whole search of `latent`, and what it found."""

from confoundry.graphs.causal import Hidden
from confoundry.scores.mixtures import MixtureFit
from confoundry.scores.scorer import Scorer
from confoundry.search.hidden.evidence import arc_margins
from confoundry.search.hidden.models import CLOSE, Model, Models
from confoundry.search.hidden.pairs import Candidate, cases_against_arcs
from confoundry.search.hidden.search import HiddenSearch
from confoundry.search.misfit import caution, dispersion, leans_on_curves, shortcuts_beyond
from confoundry.search.order.search import OrderSearch
from confoundry.search.structure import Problem, Structure


def find_structure(
    problem: Problem, scorer: Scorer, min_evidence: float, many_children: bool
) -> Structure:
    search, misfit = _calibrated(problem, scorer, min_evidence, many_children)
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
        dispersion=misfit,
    )


def _calibrated(
    problem: Problem, scorer: Scorer, min_evidence: float, many_children: bool
) -> tuple[HiddenSearch, float]:
    """The search at its first model, and the factor by which a poor fit raised its penalty."""

    def start(scorer: Scorer) -> HiddenSearch:
        orders = OrderSearch(scorer, problem.constraints, problem.budget, problem.seed)
        ordering = orders.run()
        if scorer.is_sparing:
            ordering = orders.with_sparing_forms(ordering)
        dag = Model({}, {}, ordering, ordering.total)
        search = HiddenSearch(Models(orders), dag, min_evidence, many_children)
        search.try_traits()
        return search

    def misfit_of(search: HiddenSearch) -> float:
        return 1.0 if search.model.fits else dispersion(search.models.search, search.model.ordering)

    search = first = start(scorer)
    if first.model.fits or problem.budget.spent():
        return first, 1.0
    arcs, misfit, raised = first.models.arcs(first.model), misfit_of(first), 1.0
    if misfit == 1 and leans_on_curves(first.models.search, first.model.ordering):
        plain = start(scorer.of_sample(scorer.sample.as_lines()))
        fewer = plain.models.arcs(plain.model)
        if n_shortcuts := shortcuts_beyond(fewer, arcs):
            raised = caution(n_shortcuts, int(fewer.sum()))
            search = start(plain.models.scorer.for_dispersion(raised)) if raised > 1 else plain
            misfit = misfit_of(search)
    if misfit > 1:
        search = start(search.models.scorer.for_dispersion(misfit))
    elif search is first and 0 < arcs.sum() < problem.sample.n_variables / 2:
        # The prior expects an arc for each variable. Among far fewer, it would let chance ones in.
        search = start(scorer.for_few_arcs(int(arcs.sum())))
    return (first, 1.0) if problem.budget.cut_short else (search, raised * misfit)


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
