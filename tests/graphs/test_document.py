import json
from dataclasses import replace

import numpy as np
import pytest

from confoundry.errors import InputError
from confoundry.graphs.build import from_dag, from_pag
from confoundry.graphs.causal import Hidden, Margins
from confoundry.graphs.document import from_document, hidden_names, to_document

FORMAT_1 = {
    "format": 1,
    "variables": ["A", "B", "C", "D"],
    "arcs": [["C", "A"], ["D", "B"]],
    "hidden": [{"name": "L1", "children": ["A", "B"], "parents": [], "states": 2, "evidence": 4.2}],
    "pag": [
        ["A", "B", "arrow", "arrow"],
        ["C", "A", "circle", "arrow"],
        ["D", "B", "circle", "arrow"],
    ],
}
PATTERN = from_dag("ABCD", [(2, 0), (3, 1)], [Hidden((0, 1), (), 2, 4.2)])


def test_format_1_is_what_is_written_and_read():
    assert FORMAT_1.items() <= to_document(PATTERN).items()
    assert np.array_equal(from_document(FORMAT_1).pag, PATTERN.pag)


@pytest.mark.parametrize(
    "graph",
    [
        from_pag("ABCD", PATTERN.pag),
        from_dag(["L1", 'x"y', "é"], [], [Hidden((0, 4)), Hidden((1, 2), (3,), 3)], [(0, 1)]),
        replace(
            from_dag("ABC", [(2, 0)], [Hidden((0, 1), (), None, 5.5, True, (0.5, None), True)]),
            margins={(2, 0): Margins(12.5, None)},
        ),
    ],
)
def test_a_graph_survives_json(graph):
    loaded = from_document(json.loads(json.dumps(to_document(graph))))
    for field in ("variables", "arcs", "hidden", "undecided", "margins"):
        assert getattr(loaded, field) == getattr(graph, field)
    assert np.array_equal(loaded.pag, graph.pag)


def test_hidden_names_avoid_those_of_variables():
    assert hidden_names(from_dag(["L1", "L3"], [], [Hidden((0, 1))] * 2)) == ("L2", "L4")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "upgrade"),
        ({"variables": "ABCD"}, "list"),
        ({"variables": ["A", "A"]}, "name of its own"),
        ({"arcs": [["A", "Z"]]}, "'Z'"),
        ({"arcs": [["A", "B"], ["B", "A"]]}, "cycle"),
        ({"pag": [["A", "B"]]}, "4 items"),
        ({"pag": [["A", "B", "tail", "head"]]}, "'head'"),
        ({"pag": [["A", "B", "tail", "arrow"], ["B", "A", "tail", "arrow"]]}, "two different"),
        ({"hidden": ["L1"]}, "object"),
        ({"hidden": [{"name": "L1", "children": ["A"], "states": "two"}]}, "states"),
        ({"hidden": [{"name": "L1", "children": ["A", "B"], "loadings": [1]}]}, "each child"),
        ({"margins": [["C", "A", "high", 1]]}, "numbers"),
    ],
)
def test_a_faulty_document_is_refused_with_its_cause(change, message):
    with pytest.raises(InputError, match=message):
        from_document(FORMAT_1 | change)
