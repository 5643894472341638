import networkx as nx
import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import Hidden
from confoundry.graphs.document import to_document
from confoundry.graphs.knowledge import with_knowledge
from confoundry.graphs.marks import ARROW, CIRCLE, TAIL
from tests.graphs import naive


def knowledge(n, forbidden=(), required=(), tiers=None):
    constraints = Constraints.none(n)
    for arc in forbidden:
        constraints.forbidden[arc] = True
    for arc in required:
        constraints.required[arc] = True
    if tiers is not None:
        constraints.tiers[:] = tiers
        known = constraints.tiers
        constraints.forbidden[np.greater.outer(known, known) & (known >= 0)] = True
    return constraints


def edges(names, arcs, hidden=(), **known):
    graph = from_dag(names, arcs, hidden, constraints=knowledge(len(names), **known))
    return {a + b: (at_a, at_b) for a, b, at_a, at_b in to_document(graph)["pag"]}


def test_a_required_arc_is_directed_and_propagates():
    shown = edges("ABC", [(0, 1), (1, 2)], required=[(0, 1)])
    assert shown == {"AB": ("tail", "arrow"), "BC": ("tail", "arrow")}


def test_tiers_give_an_arrowhead_but_no_tail():
    assert edges("AB", [(0, 1)], tiers=[0, 1]) == {"AB": ("circle", "arrow")}


def test_tiers_reach_through_a_variable_without_one():
    shown = edges("ABC", [(0, 1), (2, 1)], required=[(0, 1)], tiers=[1, -1, 0])
    assert shown["CB"] == ("circle", "arrow")
    shown = edges("ABC", [(0, 1), (2, 0), (2, 1)], required=[(0, 1)], tiers=[1, -1, 0])
    assert shown["CB"][1] == "arrow"


def test_forbidding_an_arc_leaves_room_for_a_confounder():
    assert edges("AB", [(1, 0)], forbidden=[(0, 1)]) == {"BA": ("circle", "arrow")}
    both = edges("AB", [], [Hidden((0, 1))], forbidden=[(0, 1), (1, 0)])
    assert both == {"AB": ("arrow", "arrow")}


def test_a_forbidden_arc_does_not_deny_an_indirect_cause():
    known = {"forbidden": [(0, 2)], "required": [(0, 1), (1, 2)]}
    assert edges("ABC", [(0, 1), (1, 2)], [Hidden((0, 2))], **known)["AC"] == ("circle", "arrow")


def test_true_knowledge_gives_only_true_marks():
    rng = np.random.default_rng(0)
    for _ in range(300):
        arcs = naive.random_semi_markovian(rng, 6, 2, 0.35)
        names, observed, hidden = naive.split(arcs, 6, 2)
        order = list(nx.topological_sort(naive.digraph(observed, 6)))
        known = knowledge(
            6,
            [arc for arc in np.ndindex(6, 6) if arc not in observed and rng.random() < 0.3],
            [arc for arc in observed if rng.random() < 0.2],
            [order.index(node) // 2 if rng.random() < 0.5 else -1 for node in range(6)],
        )
        pag = from_dag(names, observed, hidden, constraints=known).pag
        assert ((pag == naive.naive_mag(arcs, 6, 2)) | (pag == CIRCLE)).all()
        assert not (known.forbidden & (pag.T == TAIL)).any()
        assert (pag.T[known.required] == TAIL).all()


def test_knowledge_wins_over_marks_that_clash_with_it():
    marks = np.zeros((4, 4), np.int8)
    marks[0, 1] = marks[1, 2] = ARROW
    marks[1, 0] = marks[2, 1] = TAIL
    known = knowledge(4, required=[(1, 2), (3, 2)], tiers=[1, -1, 0, -1])
    result = with_knowledge(marks, known)
    assert result[1, 0] == ARROW
    assert (result[2, 1], result[2, 3], result[3, 2]) == (TAIL, TAIL, ARROW)
