from dataclasses import replace

from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import Hidden, Margins
from confoundry.graphs.exports.edges import list_edges
from confoundry.graphs.exports.meanings import EdgeMeanings


def meanings(graph):
    words = EdgeMeanings(graph)
    return {"".join(graph.variables[v] for v in e.pair): words.of(e) for e in list_edges(graph)}


def test_a_direction_that_barely_wins_is_not_stated_as_fact():
    margins = {
        (0, 2): Margins(50, 1),
        (1, 2): Margins(2, 9),
        (2, 3): Margins(50, 2.9),
        (2, 4): Margins(50, None),
    }
    words = meanings(replace(from_dag("ABCDE", margins), margins=margins))
    assert words["AC"] == "A and C are linked. The direction from A to C barely wins."
    assert words["CD"] == "C and D are linked. The direction from C to D barely wins."
    assert words["BC"].startswith("C does not cause B.") and words["BC"].endswith("is weak.")
    assert words["CE"] == "C is a cause of E."


def test_a_confounder_beside_a_path_is_no_arc():
    graph = from_dag("WAMB", [(0, 1), (1, 2), (2, 3)], [Hidden((3, 1))])
    words = meanings(graph)
    assert words["AB"] == (
        "A and B share the hidden cause L1; no arc is needed. "
        "The model also has the indirect path A -> M -> B."
    )
    assert "share" not in words["WB"] and words["WB"].endswith("W -> A -> M -> B.")
    assert EdgeMeanings(graph).path_beside(0) == ["A", "M", "B"]


def test_a_confounder_on_an_arc_is_named_beside_it():
    words = meanings(from_dag("AB", [(0, 1)], [Hidden((0, 1))]))
    assert words["AB"].endswith("Beside the arc, they share the hidden cause L1.")


def test_a_confounder_that_rests_on_knowledge_says_so():
    for by_knowledge in (True, False):
        graph = from_dag("ABCD", [(2, 0), (3, 1)], [Hidden((0, 1), by_knowledge=by_knowledge)])
        assert ("rests on the knowledge" in meanings(graph)["AB"]) is by_knowledge
        assert EdgeMeanings(graph).path_beside(0) == []
