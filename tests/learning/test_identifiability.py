import itertools
import math
import random

import pytest

from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import Hidden
from confoundry.learning.identifiability import states_identifiable


@pytest.mark.parametrize(
    ("states", "n_states", "arcs", "expected"),
    [
        (2, [5, 5], [], False),
        (2, [2, 2, 2], [], True),
        (None, [2, 2, 2], [], False),
        (3, [2, 2, 2], [], False),
        (3, [3, 3, 2], [], True),
        (3, [2, 2, 2, 2], [], False),  # Goodman's example: enough cells, yet not identifiable
        (3, [2, 2, 2, 2, 2], [], True),
        (2, [2, 2, 2], [(0, 1)], False),
        (2, [2, 2, 2, 2], [(0, 1)], True),
    ],
)
def test_known_latent_class_models(states, n_states, arcs, expected):
    children = tuple(range(len(n_states)))
    graph = from_dag(map(str, children), arcs, [Hidden(children, states=states)])
    assert states_identifiable(graph, 0, n_states) is expected


def test_any_split_that_meets_the_condition_is_found():
    rng, answers = random.Random(0), set()
    cases = [
        (rng.randint(2, 14), rng.choices(range(2, 7), k=rng.randint(3, 6))) for _ in range(150)
    ]
    for states, sizes in cases:
        best = max(
            sum(
                min(states, math.prod(n for n, v in zip(sizes, split, strict=True) if v == view))
                for view in range(3)
            )
            for split in itertools.product(range(3), repeat=len(sizes))
        )
        children = tuple(range(len(sizes)))
        graph = from_dag(map(str, children), [], [Hidden(children, states=states)])
        assert states_identifiable(graph, 0, sizes) is (best >= 2 * states + 2)
        answers.add(best >= 2 * states + 2)
    assert answers == {True, False}


def test_a_factor_needs_three_separate_children():
    for arcs, expected in [([], True), ([(0, 1)], False)]:
        graph = from_dag("ABC", arcs, [Hidden((0, 1, 2), continuous=True)])
        assert states_identifiable(graph, 0, [3, 3, 3]) is expected
