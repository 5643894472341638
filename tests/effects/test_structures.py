from collections import Counter
from dataclasses import replace
from graphlib import CycleError
from itertools import combinations, product

import numpy as np
import pytest

from confoundry.data.constraints import Constraints
from confoundry.effects.class_size import class_size
from confoundry.effects.structures import structures
from confoundry.graphs.bitsets import members, reach
from confoundry.graphs.build import from_dag, from_pag
from confoundry.graphs.causal import Hidden, Margins
from confoundry.graphs.dag import parent_sets, topological_order
from tests.effects.worlds import linear_world, random_graph, regression

CHAIN = [(0, 2), (1, 2), (2, 3), (3, 4)]


def colliders(parents):
    return {
        (a, b, child)
        for child, nodes in enumerate(parents)
        for a, b in combinations(members(nodes), 2)
        if not (parents[a] >> b | parents[b] >> a) & 1
    }


def whole_class(size, arcs, knowledge):
    for turns in product((1, -1), repeat=len(arcs)):
        turned = [arc[::turn] for arc, turn in zip(arcs, turns, strict=True)]
        parents = parent_sets(size, turned)
        allowed = not any(knowledge.forbidden[arc] for arc in turned)
        if allowed and colliders(parents) == colliders(parent_sets(size, arcs)):
            try:
                topological_order(parents)
            except CycleError:
                continue
            yield parents


def effect_under(parents, covariance, cause, outcome):
    if not reach(parents, 1 << outcome) >> cause & 1:
        return 0.0
    return round(regression(covariance, cause, outcome, list(members(parents[cause])))[0], 7)


def test_the_answers_and_their_shares_are_those_of_the_whole_class():
    rng, n_open = np.random.default_rng(0), 0
    for trial in range(200):
        arcs, knowledge = random_graph(rng, 5, 0, density=0.55)[0][:8], Constraints.none(5)
        if arcs and trial % 2:
            knowledge.forbidden[arcs[rng.integers(len(arcs))][::-1]] = True
        covariance, _ = linear_world(rng, parent_sets(5, arcs))
        pair = rng.choice(5, 2, replace=False).tolist()
        expected = Counter(
            effect_under(p, covariance, *pair) for p in whole_class(5, arcs, knowledge)
        )
        found = Counter()
        for structure in structures(from_dag("ABCDE", arcs), *pair, knowledge):
            found[effect_under(structure.parents, covariance, *pair)] += structure.share
        assert dict(found) == pytest.approx({k: n / expected.total() for k, n in expected.items()})
        n_open += len(found) > 1
    assert n_open > 50


def test_a_clique_has_an_order_for_each_permutation_until_it_is_too_large():
    def clique(size):
        return [(1 << size) - 1 ^ 1 << v for v in range(size)], (1 << size) - 1

    assert class_size(*clique(6), []) == 720
    assert class_size(*clique(6), [(0, 1)]) == 360
    assert class_size(*clique(40), []) is None


def listed(graph, cause, outcome, **more):
    return structures(graph, cause, outcome, Constraints.none(len(graph.variables)), **more)


def test_too_many_open_arcs_give_no_list():
    assert listed(from_dag("ABCDEFGHIJKL", combinations(range(12), 2)), 0, 11) == []


@pytest.mark.parametrize(("direction", "n_rivals"), [(1.0, 1), (20.0, 0), (None, 0)])
def test_an_arc_that_won_narrowly_is_turned_in_a_rival(direction, n_rivals):
    graph = replace(from_dag("ABXMY", CHAIN), margins={(2, 3): Margins(50.0, direction)})
    own, *rivals = listed(graph, 2, 4)
    assert own.tied
    assert [(r.arcs, r.behind, r.parents[2] >> 3 & 1) for r in rivals] == [
        (((3, 2),), 1.0, 1)
    ] * n_rivals


def test_an_experiment_settles_a_direction_that_curves_only_favour():
    graph = replace(from_dag("XY", [(0, 1)]), margins={(0, 1): Margins(50.0, 20.0)})
    assert [structure.behind for structure in listed(graph, 0, 1)] == [0, 20]
    assert len(listed(graph, 0, 1, intervened=0b01)) == 1
    slight = replace(graph, margins={(0, 1): Margins(50.0, 7.0)})
    assert all(structure.tied for structure in listed(slight, 0, 1))


@pytest.mark.parametrize(("evidence", "arcs"), [(1.0, [((0, 1),), ((1, 0),)]), (9.0, [])])
def test_a_confounder_that_won_narrowly_gives_way_to_an_arc(evidence, arcs):
    graph = from_dag("ABCD", [(2, 0), (3, 1)], [Hidden((0, 1), evidence=evidence)])
    assert [rival.arcs for rival in listed(graph, 0, 1)[1:]] == arcs


def test_a_confounder_that_lost_narrowly_takes_the_place_of_its_arc():
    _, rival = listed(from_dag("ABXMY", CHAIN, undecided=[(2, 3)]), 2, 4)
    assert rival.confounded == (2, 3)
    assert rival.parents[3] == 1 << 5


def test_a_bare_pag_lists_the_same_answers():
    graph = from_dag("ABC", [(0, 1), (1, 2)])
    shares = [
        {s.arcs: s.share for s in listed(g, 0, 2)} for g in (graph, from_pag("ABC", graph.pag))
    ]
    assert shares[0] == shares[1] == {((0, 1),): 1 / 3, ((1, 0),): 2 / 3}
