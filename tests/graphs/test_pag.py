from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from confoundry.graphs.bitsets import members
from confoundry.graphs.build import from_dag
from confoundry.graphs.dag import parent_sets
from confoundry.graphs.mag import mag_of
from confoundry.graphs.marks import ARROW, CIRCLE, TAIL
from tests.graphs import naive


def test_d_separation_agrees_with_networkx():
    rng = np.random.default_rng(0)
    for _ in range(200):
        arcs = naive.random_dag(rng, 8, 0, 0.3)
        a, b, *given = rng.permutation(8)[: rng.integers(2, 6)].tolist()
        expected = nx.is_d_separator(naive.digraph(arcs, 8), a, b, set(given))
        assert naive.d_separated(parent_sets(8, arcs), a, b, given) == expected


def test_mag_joins_the_pairs_that_their_observed_ancestors_do_not_separate():
    rng = np.random.default_rng(1)
    for draw in [naive.random_dag, naive.random_semi_markovian] * 40:
        parents = parent_sets(20, draw(rng, 12, 8, 0.2))
        mag = mag_of(parents, 12)
        for a, b in combinations(range(12), 2):
            given = set(members(mag.ancestors[a] | mag.ancestors[b])) - {a, b}
            assert bool(mag.adjacent[a] >> b & 1) != naive.d_separated(parents, a, b, given)


@pytest.mark.parametrize("draw", [naive.random_dag, naive.random_semi_markovian])
def test_pag_holds_the_marks_shared_by_all_equivalent_mags(draw):
    rng = np.random.default_rng(2)
    checked = 0
    while checked < 200:
        n_observed, n_hidden = int(rng.integers(4, 7)), int(rng.integers(0, 4))
        arcs = draw(rng, n_observed, n_hidden, 0.38)
        mag = naive.naive_mag(arcs, n_observed, n_hidden)
        if 3 <= np.count_nonzero(mag) // 2 <= n_observed + 2:
            pag = from_dag(*naive.split(arcs, n_observed, n_hidden)).pag
            assert np.array_equal(pag, naive.naive_pag(mag)), arcs
            checked += 1


RARE_RULES = {
    "R3": (4, 0, [(0, 1), (2, 1), (3, 0), (3, 2), (3, 1)]),
    "R4, no collider": (4, 0, [(0, 1), (2, 1), (1, 3), (2, 3)]),
    "R4, collider": (4, 2, [(0, 1), (1, 3), (4, 1), (4, 2), (5, 2), (5, 3)]),
    "R4, long path": (5, 2, [(0, 1), (5, 1), (5, 2), (6, 2), (6, 3), (1, 4), (2, 4), (3, 4)]),
    "R9": (4, 0, [(0, 1), (0, 2), (1, 3), (2, 3)]),
    "R10": (5, 0, [(0, 1), (0, 2), (0, 4), (1, 4), (2, 4), (3, 1), (3, 2), (3, 0)]),
    "no selection bias": (5, 0, [(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (2, 3), (3, 4)]),
}


@pytest.mark.parametrize("rule", RARE_RULES)
def test_pag_is_right_where_a_rare_rule_decides(rule):
    n_observed, n_hidden, arcs = RARE_RULES[rule]
    expected = naive.naive_pag(naive.naive_mag(arcs, n_observed, n_hidden))
    assert np.array_equal(from_dag(*naive.split(arcs, n_observed, n_hidden)).pag, expected)


def test_numpy_integers_work_past_64_nodes():
    arcs = np.array([(70, 99), (80, 99), (99, 3)])
    pag = from_dag(map(str, range(100)), map(tuple, arcs)).pag
    assert (pag[99, 70], pag[70, 99], pag[3, 99], pag[99, 3]) == (CIRCLE, ARROW, TAIL, ARROW)
