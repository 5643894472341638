from importlib.resources import files
from itertools import combinations

import networkx as nx
import numpy as np
import pyagrum
import pytest
from pgmpy.base import DAG

from confoundry.effects.adjustment import BackDoor
from confoundry.effects.diagram import Diagram
from confoundry.effects.formula import by_formula
from confoundry.effects.identification import front_door, identify
from confoundry.effects.paths import biasing_arcs, causal_arcs
from confoundry.effects.question import Question
from confoundry.effects.sensitivity import is_visible
from confoundry.graphs.bitsets import as_set, members
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import Hidden
from confoundry.graphs.dag import parent_sets
from tests.effects.worlds import binary_world, linear_world, random_graph, regression, table_of

EXAMPLES = [p for p in (files("pgmpy.utils") / "example_models").iterdir() if p.suffix == ".txt"]


def questions(count, most_hidden, size=6):
    """Random graphs, each with a cause of its last variable."""
    rng = np.random.default_rng(most_hidden)
    while count:
        arcs, hidden = random_graph(rng, size, rng.integers(most_hidden + 1))
        parents, cause = parent_sets(size, arcs, hidden), int(rng.integers(size - 2))
        if (diagram := Diagram.of(parents, size)).ancestors(1 << size - 1) >> cause & 1:
            count -= 1
            yield rng, parents, diagram, cause, size - 1


def subsets(nodes):
    return [part for size in range(len(nodes) + 1) for part in combinations(nodes, size)]


def check_adjustment(rng, parents, diagram, cause, outcome, candidates):
    """A set is valid exactly if regression on it gives the effect under random weights."""
    covariance, effects = linear_world(rng, parents)
    door, variances = BackDoor(diagram, cause, outcome), {}
    for given in candidates:
        slope, variance = regression(covariance, cause, outcome, given)
        unbiased = abs(slope - effects[outcome, cause]) < 1e-10
        assert door.closed_by(as_set(given)) == unbiased
        if unbiased:
            variances[as_set(given)] = variance
    return door, variances


def test_adjustment_sets_agree_with_brute_force():
    n_adjustable = 0
    for rng, parents, diagram, cause, outcome in questions(400, 3):
        others = subsets([v for v in range(6) if v not in (cause, outcome)])
        door, variances = check_adjustment(rng, parents, diagram, cause, outcome, others)
        if (best := door.optimal()) is None:
            assert not variances
            continue
        n_adjustable += 1
        ancestral = [v for s, v in variances.items() if not s & ~diagram.ancestors(1 << outcome)]
        rivals = variances.values() if len(parents) == 6 else ancestral
        assert variances[best] <= min(rivals) + 1e-9
        needed = door.needed(best)
        assert [s for s in variances if not s & ~needed] == [needed]
    assert 200 < n_adjustable < 380


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_adjustment_sets_on_the_dagitty_examples(path):
    dag, rng = DAG.from_dagitty(path.read_text()), np.random.default_rng(0)
    names = sorted(dag.nodes, key=lambda name: (name in dag.latents, name))
    parents = parent_sets(len(names), [(names.index(a), names.index(b)) for a, b in dag.edges])
    diagram = Diagram.of(parents, len(names) - len(dag.latents))
    cause, outcome = (names.index(min(role)) for role in (dag.exposures, dag.outcomes))
    if not diagram.ancestors(1 << outcome) >> cause & 1:
        cause = next(members(diagram.parents[outcome]))
    others = [v for v in diagram.order if v not in (cause, outcome)]
    best = BackDoor(diagram, cause, outcome).optimal()
    drawn = [[v for v in others if rng.random() < share] for share in np.linspace(0, 1, 200)]
    drawn.append(list(members(best or 0)))
    _, variances = check_adjustment(rng, parents, diagram, cause, outcome, drawn)
    assert best in variances if variances else best is None


def identified_by_pyagrum(parents, n_observed, cause, outcome):
    network = pyagrum.BayesNet()
    for node in range(n_observed):
        network.add(f"v{node}", 2)
    for child in range(n_observed):
        for parent in members(parents[child] & (1 << n_observed) - 1):
            network.addArc(parent, child)
    network.generateCPTs()
    hidden = [
        (f"u{node}", [f"v{v}" for v in range(n_observed) if parents[v] >> node & 1])
        for node in range(n_observed, len(parents))
    ]
    model = pyagrum.CausalModel(network, hidden, True)
    return pyagrum.causalImpact(model, on=f"v{outcome}", doing=f"v{cause}")[1] is not None


def test_identification_agrees_with_pyagrum():
    verdicts = []
    for _, parents, diagram, cause, outcome in questions(400, 5):
        verdicts.append(identify(diagram, cause, outcome) is not None)
        assert verdicts[-1] == identified_by_pyagrum(parents, 6, cause, outcome)
    assert 100 < sum(verdicts) < 330


def beyond_adjustment(count):
    for rng, parents, diagram, cause, outcome in questions(count, 4):
        if BackDoor(diagram, cause, outcome).optimal() is None and (
            formula := identify(diagram, cause, outcome)
        ):
            yield rng, parents, diagram, cause, outcome, formula


def test_formulas_are_exact_on_exact_distributions():
    cases = list(beyond_adjustment(1500))
    assert len(cases) > 40
    assert any(len(steps) > 1 for *_, formula in cases for steps in formula.factors)
    for rng, parents, _, cause, outcome, formula in cases:
        table, truth = binary_world(rng, parents, 6, cause, outcome)
        found = by_formula(table, Question(cause, outcome, (0, 1), state=1), formula)
        assert found.value == pytest.approx(truth, abs=1e-7)

        covariance, effects = linear_world(rng, parents)
        noise = rng.standard_normal((30, 6))
        white = np.linalg.qr(noise - noise.mean(axis=0)).Q
        table = table_of(*np.linalg.cholesky(covariance[:6, :6]) @ white.T)
        found = by_formula(table, Question(cause, outcome, (0, 1), numeric=True), formula)
        assert found.value == pytest.approx(effects[outcome, cause], abs=1e-5)


def test_front_doors_are_exact_on_exact_distributions():
    n_doors = 0
    for rng, parents, diagram, cause, outcome, _ in beyond_adjustment(1500):
        if door := front_door(diagram, cause, outcome):
            n_doors += 1
            covariance, effects = linear_world(rng, parents)
            through, given = list(members(door.mediators)), list(members(door.covariates))
            total = sum(
                regression(covariance, cause, m, given)[0]
                * regression(covariance, m, outcome, [cause, *given, *{*through} - {m}])[0]
                for m in through
            )
            assert total == pytest.approx(effects[outcome, cause])
    assert n_doors > 15


def test_marked_arcs_hold_those_of_every_open_path():
    for _, parents, _, cause, outcome in questions(100, 2):
        dag = nx.DiGraph([(a, b) for b, nodes in enumerate(parents) for a in members(nodes)])
        causal, biasing = set(), set()
        for path in nx.all_simple_paths(dag.to_undirected(), cause, outcome):
            forwards = [dag.has_edge(*step) for step in nx.utils.pairwise(path)]
            if forwards == sorted(forwards):
                arcs = {
                    s if f else s[::-1]
                    for s, f in zip(nx.utils.pairwise(path), forwards, strict=True)
                }
                (causal if forwards[0] else biasing).update(arcs)
        assert causal_arcs(parents, cause, outcome) == causal
        marked = biasing_arcs(parents, cause, outcome)
        assert marked >= biasing
        assert bool(marked) == bool(biasing)


def test_an_edge_is_visible_only_where_a_confounder_would_show():
    assert is_visible(from_dag("ABXY", [(0, 2), (1, 2), (2, 3)]).pag, 2, 3)
    assert not is_visible(from_dag("XY", [(0, 1)]).pag, 0, 1)
    assert not is_visible(from_dag("ABXY", [(0, 2), (1, 2), (2, 3)], [Hidden((2, 3))]).pag, 2, 3)
