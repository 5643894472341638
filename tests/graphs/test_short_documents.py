import numpy as np
import pytest

from confoundry.errors import InputError
from confoundry.graphs.build import from_dag
from confoundry.graphs.document import complete_graph, hidden_names, to_document
from confoundry.graphs.marks import ARROW, TAIL
from confoundry.metrics.compare import compare
from tests.graphs import naive


def truths(n_hidden):
    rng = np.random.default_rng(n_hidden)
    for _ in range(60):
        yield from_dag(*naive.split(naive.random_dag(rng, 7, n_hidden, 0.35), 7, n_hidden))


def distances(truth, document):
    counts = compare(truth, complete_graph(document, truth.variables))
    return counts["shd"], counts["cpdag_shd"]


@pytest.mark.parametrize("form", ["arcs", "cpdag", "pag"])
def test_a_plain_network_is_at_no_distance_from_itself_in_any_form(form):
    for truth in truths(0):
        assert distances(truth, {form: to_document(truth)[form]}) == (0, 0)


@pytest.mark.parametrize("form", ["arcs", "cpdag"])
def test_hidden_variables_may_stand_beside_arcs_or_a_cpdag(form):
    for truth in truths(2):
        whole = to_document(truth)
        assert distances(truth, {form: whole[form], "hidden": whole["hidden"]})[0] == 0
        assert distances(truth, whole) == distances(truth, whole | {"credit": "ours"})


def test_a_cpdag_under_pag_is_read_as_a_cpdag():
    chain = from_dag("ABC", [(0, 1), (1, 2)])
    assert distances(chain, {"pag": to_document(chain)["cpdag"]}) == (0, 0)


@pytest.mark.parametrize("other", [["B", "C", "tail", "circle"], ["B", "C", "arrow", "arrow"]])
def test_a_pag_with_selection_bias_keeps_its_tails(other):
    graph = complete_graph({"pag": [["A", "B", "tail", "tail"], other]}, "ABC")
    assert graph.pag[0, 1] == graph.pag[1, 0] == TAIL


def test_an_empty_list_does_not_hide_the_form_that_is_filled():
    empty = {"arcs": [], "hidden": [], "cpdag": [], "pag": []}
    assert complete_graph(empty | {"cpdag": [["A", "B", "tail", "tail"]]}, "AB").pag.any()
    assert complete_graph(empty | {"pag": [["A", "B", "arrow", "arrow"]]}, "AB").hidden
    assert not complete_graph(empty, "AB").pag.any()


def test_the_columns_set_the_order_and_the_document_does_without_them():
    document = {"variables": ["L1", "C", "B"], "arcs": [["L1", "B"], ["C", "B"]]}
    assert complete_graph(document).arcs == ((0, 2), (1, 2))
    graph = complete_graph(document | {"hidden": [{"children": ["L1", "C"]}]}, ["B", "C", "L1"])
    assert (graph.arcs, hidden_names(graph)) == (((1, 0), (2, 0)), ("L2",))


def test_a_pattern_that_stands_for_no_class_keeps_its_edges():
    rows = [[a, b, "tail", "arrow"] for a, b in ("AB", "BC", "CD", "DA")]
    graph = complete_graph({"cpdag": rows}, "ABCD")
    assert (np.count_nonzero(graph.pag), np.count_nonzero(graph.pag == ARROW)) == (8, 2)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([["A", "B"]], "found list"),
        ({}, '"arcs", "cpdag" or "pag"'),
        ({"arc": []}, 'Did you mean "arcs"'),
        ({"arcs": [], "Hiden": []}, 'Did you mean "hidden"'),
        ({"arcs": [], "latents": []}, "Known: variables, arcs"),
        ({"arcs": [], "hidden": [{"children": ["A"], "parent": ["B"]}]}, 'mean "parents"'),
        ({"arcs": [], "variables": ["A"]}, "'B'"),
        ({"arcs": [], "variables": [1, "B"]}, "name of its own"),
        ({"cpdag": [["A", "B"]]}, '"cpdag" needs 4 items'),
        ({"cpdag": [["A", "B", "circle", "arrow"]]}, 'under "pag"'),
        ({"cpdag": [["A", "L1", "tail", "tail"]]}, "unknown variable 'L1'"),
    ],
)
def test_a_faulty_document_is_refused_with_its_cause(document, message):
    with pytest.raises(InputError, match=message):
        complete_graph(document, ("A", "B"))
