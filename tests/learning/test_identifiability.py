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
