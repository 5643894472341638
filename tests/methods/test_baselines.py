import tempfile
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from confoundry.data.table import MISSING, Table
from confoundry.errors import InputError
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import Hidden
from confoundry.graphs.marks import ARROW, TAIL
from confoundry.methods.protocol import Task
from confoundry.methods.registry import METHODS, make_method
from tests.graphs.test_knowledge import knowledge

NAMES = ("a#b", 'x"y', "=1+1", "L1", "变量")
TRUTH = from_dag(NAMES, [(2, 0), (3, 1), (1, 4)], [Hidden((0, 1))])


@pytest.fixture(params=["fci", "miic"])
def method(request):
    method = make_method(request.param, **({"alpha": 0.001} if request.param == "fci" else {}))
    method.prepare()
    return method


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    c, d, latent = rng.integers(2, size=(3, 5000))
    a, b = (rng.random(5000) < 0.05 + 0.4 * parent + 0.5 * latent for parent in (c, d))
    e = (rng.random(5000) < 0.2 + 0.6 * b) * 11
    labels = (("0", "1"),) * 4 + (tuple("abcdefghijkl"),)
    return Table(NAMES, labels, np.array([a, b, c, d, e], np.int16))


def test_marks_are_read_the_right_way_round(method, table, capfd, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    fit = method.fit(Task(table))
    assert np.array_equal(fit.graph.pag, TRUTH.pag)
    assert (fit.graph.variables, fit.graph.hidden, fit.notes) == (NAMES, TRUTH.hidden, ())
    assert not capfd.readouterr().out
    assert not list(tmp_path.iterdir())


def test_blanks_are_explained_and_cost_no_row(method, table):
    codes = table.codes.copy()
    rows = np.arange(table.n_rows)
    codes[np.random.default_rng(7).integers(5, size=len(rows)), rows] = MISSING
    fit = method.fit(Task(replace(table, codes=codes)))
    assert "blanks" in fit.notes[0]
    assert fit.graph.pag[TRUTH.pag > 0].all()


def test_shared_blanks_are_not_a_category(method, table):
    codes = table.codes[2:4].copy()
    codes[:, :2000] = MISSING
    assert not method.fit(Task(Table(NAMES[:2], table.labels[:2], codes))).graph.pag.any()


def test_forbidding_both_arcs_keeps_the_confounder(method, table):
    graph = method.fit(Task(table, knowledge(5, forbidden=[(0, 1), (1, 0)]))).graph
    assert np.array_equal(graph.pag, TRUTH.pag)


def test_no_result_breaks_its_knowledge_even_if_that_is_false(method, table):
    rng = np.random.default_rng(1)
    for _ in range(25):
        order = rng.permutation(5).tolist()
        required = [(order[0], order[2]), (order[2], order[3])][: rng.integers(3)]
        forbidden = [arc for arc in np.ndindex(5, 5) if arc not in required and rng.random() < 0.2]
        tiers = [order.index(node) // 2 if rng.random() < 0.6 else -1 for node in range(5)]
        known = knowledge(5, [(a, b) for a, b in forbidden if a != b], required, tiers)
        graph = method.fit(Task(table, known)).graph
        shown = (graph.pag == ARROW) & (graph.pag.T == TAIL)
        assert shown[known.required].all()
        assert not any(known.forbidden[arc] for arc in graph.arcs or ())
        assert not shown[known.forbidden].any()
        paths = nx.transitive_closure(nx.DiGraph(shown)).edges
        assert not any(tiers[a] > tiers[b] >= 0 for a, b in paths)


@pytest.mark.parametrize("columns", [1, 2])
def test_constant_columns_stand_alone(method, columns):
    table = Table(NAMES[:columns], (("x",),) * columns, np.zeros((columns, 30), np.int16))
    assert not method.fit(Task(table)).graph.pag.any()


def test_a_time_limit_is_refused(method, table):
    with pytest.raises(InputError, match="time limit"):
        method.fit(Task(table, time_limit=5))


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("pc", {}, ", ".join(METHODS)),
        ("fci", {"alfa": 0.1}, "test, alpha"),
        ("fci", {"alpha": 5}, "between 0 and 1"),
        ("fci", {"test": "fisherz"}, "gsq, chisq"),
        ("miic", {"correction": "bic"}, "nml, mdl"),
    ],
)
def test_bad_choices_are_refused_with_the_valid_ones(name, settings, message):
    with pytest.raises(InputError, match=message):
        make_method(name, **settings)
