from itertools import product

import numpy as np
import pytest

from confoundry.search.triangles import TriangleSearch
from tests.methods.worlds import PATTERN, closure, draw, problem_of

A, B, C, D = range(4)


def orientations(edges):
    """Every DAG on these edges."""
    for turns in product((1, -1), repeat=len(edges)):
        arcs = np.zeros((4, 4), bool)
        for edge, turn in zip(edges, turns, strict=True):
            arcs[edge[::turn]] = True
        if not closure(arcs).diagonal().any():
            yield arcs


def searcher(world, both_sides=True):
    return TriangleSearch(problem_of(draw(world, 10_000)), 0.01, 0.001, 3, both_sides, True)


@pytest.mark.parametrize("spurious", [[(C, B)], [(D, A)], [(C, B), (D, A)]])
def test_the_pattern_is_recovered_from_every_orientation(spurious):
    search = searcher(PATTERN)
    for arcs in orientations([(C, A), (A, B), (D, B), *spurious]):
        found = search.run(arcs)
        assert [sorted(hidden.children) for hidden in found.hidden] == [[A, B]]
        assert np.argwhere(found.arcs).tolist() == [[C, A], [D, B]]


@pytest.mark.parametrize("both_sides", [True, False])
def test_a_true_triangle_is_left_alone(both_sides):
    search = searcher({"A": "C", "B": "ACD", "C": "", "D": ""}, both_sides)
    for arcs in orientations([(C, A), (A, B), (C, B), (D, B)]):
        found = search.run(arcs)
        assert found.hidden == ()
        np.testing.assert_array_equal(found.arcs, arcs)
