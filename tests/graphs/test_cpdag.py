from itertools import combinations, product

import networkx as nx
import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.graphs.build import from_dag, from_pag
from confoundry.graphs.causal import Hidden
from confoundry.graphs.cpdag import cpdag_of
from confoundry.graphs.extension import nearest_dag, pattern_of
from confoundry.graphs.marks import ARROW, TAIL
from tests.graphs import naive


def colliders(arcs):
    joined = {frozenset(arc) for arc in arcs}
    return {
        (frozenset((a, c)), b)
        for (a, b), (c, d) in combinations(arcs, 2)
        if b == d and frozenset((a, c)) not in joined
    }


def naive_cpdag(arcs, n_nodes, required=()):
    marks = np.zeros((n_nodes, n_nodes), np.int8)
    for other in product(*[(arc, arc[::-1]) for arc in arcs]):
        same = colliders(other) == colliders(arcs) and set(required) <= set(other)
        if same and nx.is_directed_acyclic_graph(nx.DiGraph(other)):
            for a, b in other:
                marks[b, a] = TAIL
    return np.where((marks == 0) & (marks.T == TAIL), ARROW, marks)


def small_dags(seed, count):
    rng = np.random.default_rng(seed)
    return [arcs for _ in range(count) if 0 < len(arcs := naive.random_dag(rng, 6, 0, 0.45)) <= 8]


def test_cpdag_directs_the_arcs_shared_by_all_equivalent_dags():
    for arcs in small_dags(0, 80):
        assert np.array_equal(cpdag_of(from_dag(*naive.split(arcs, 4, 2))), naive_cpdag(arcs, 6))


def test_cpdag_shows_what_a_required_arc_implies():
    for arcs in small_dags(1, 60):
        constraints = Constraints.none(6)
        constraints.required[arcs[-1]] = True
        graph = from_dag("abcdef", arcs, constraints=constraints)
        assert np.array_equal(cpdag_of(graph), naive_cpdag(arcs, 6, arcs[-1:]))


def test_a_pag_alone_is_read_with_hidden_nodes_for_its_bidirected_edges():
    graph = from_dag("ABCDEF", [(2, 0), (3, 1), (4, 5)], [Hidden((0, 1))])
    assert np.array_equal(cpdag_of(from_pag(graph.variables, graph.pag)), cpdag_of(graph))


def test_orienting_a_cpdag_gives_a_dag_of_its_class():
    for arcs in small_dags(2, 80):
        cpdag = cpdag_of(from_dag("abcdef", arcs))
        assert np.array_equal(cpdag_of(from_dag("abcdef", nearest_dag(cpdag))), cpdag)


def test_a_chordless_cycle_is_oriented_with_one_collider():
    dag = list(nearest_dag(pattern_of(4, [], [(0, 1), (1, 2), (2, 3), (3, 0)])))
    assert len(dag) == 4
    assert len(colliders(dag)) == 1


def test_a_directed_cycle_is_broken_by_turning_one_arc():
    cycle = [(0, 1), (1, 2), (2, 3), (3, 0)]
    dag = from_dag("abcd", nearest_dag(pattern_of(4, cycle))).arcs
    assert (len(dag), len(set(dag) - set(cycle))) == (4, 1)
