import pytest
from pgmpy.base import DAG

from confoundry.effects.dagitty import to_dagitty
from confoundry.graphs.build import from_dag, from_pag
from confoundry.graphs.causal import Hidden


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pgmpy_reads_the_arcs_and_the_roles():
    graph = from_dag(["X", "blood pressure", "L1"], [(0, 1), (1, 2)], [Hidden((0, 2))])
    read = DAG.from_dagitty(to_dagitty(graph, cause=0, outcome=2))
    arcs = {("X", "blood pressure"), ("blood pressure", "L1"), ("L2", "X"), ("L2", "L1")}
    assert set(read.edges) == arcs
    assert (read.latents, read.exposures, read.outcomes) == ({"L2"}, {"X"}, {"L1"})


def test_names_stay_text_and_stay_apart():
    names = ['a" -> "b', "graph", "graph_", "c\\", "c/", "d\n}"]
    assert to_dagitty(from_dag(names, [])).splitlines()[1:-1] == [
        *('"a\\" -> \\"b"', "graph__", "graph_", '"c/_"', '"c/"', '"d }"')
    ]


def test_a_bare_pag_gives_one_of_its_members():
    truth = from_dag("ABCD", [(2, 0), (3, 1)], [Hidden((0, 1))])
    assert to_dagitty(from_pag("ABCD", truth.pag)) == to_dagitty(truth)
