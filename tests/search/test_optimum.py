"""The two DAG searches against exhaustive search."""

from functools import cache
from itertools import combinations, permutations

import numpy as np
import pytest

from confoundry.methods.dag import Dag
from confoundry.scores.family import SCORES, make_score
from tests.methods.worlds import closure, problem_of, random_world
from tests.scores.naive import ints
from tests.scores.single_family import score_family


def scorer(columns, name):
    score = make_score(columns, name)
    return cache(lambda child, parents: score_family(columns, score, child, ints(*parents)))


def total(family, arcs):
    return sum(family(v, tuple(np.flatnonzero(column))) for v, column in enumerate(arcs.T))


def optimum(family, n):
    @cache
    def best(child, earlier):
        sets = (parents for size in range(n) for parents in combinations(earlier, size))
        return max(family(child, parents) for parents in sets)

    return max(
        sum(best(v, tuple(sorted(order[:i]))) for i, v in enumerate(order))
        for order in permutations(range(n))
    )


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize(("search", "n", "share"), [("order", 5, 0.95), ("hill", 4, 0.8)])
def test_the_search_nearly_always_ends_within_half_a_nat_of_the_optimum(search, n, share, name):
    gaps = []
    for seed in range(30):
        problem = problem_of(random_world(seed, n, n_hidden=0, n_rows=1000)[0])
        arcs = Dag(search, name).search_structure(problem).arcs
        assert not closure(arcs).diagonal().any()
        family = scorer(problem.sample.columns, name)
        gaps.append(optimum(family, n) - total(family, arcs))
    assert min(gaps) > -1e-6
    assert np.mean(np.array(gaps) < 0.5) >= share, np.round(gaps, 2)


@pytest.mark.parametrize("seed", range(10))
def test_hill_climbing_ends_where_no_single_change_gains(seed):
    problem = problem_of(random_world(seed, 7, n_hidden=1)[0])
    arcs, family = Dag("hill").search_structure(problem).arcs, scorer(problem.sample.columns, "bic")
    for a, b in permutations(range(7), 2):
        changed = arcs.copy()
        changed[a, b], changed[b, a] = not arcs[a, b], False
        if not closure(changed).diagonal().any():
            assert total(family, changed) <= total(family, arcs) + 1e-5
