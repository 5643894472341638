import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import confoundry
from confoundry.data.table import MISSING, Table
from confoundry.errors import InputError
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import Hidden
from confoundry.graphs.marks import ARROW, TAIL
from confoundry.methods.protocol import Task
from confoundry.methods.registry import METHODS, make_method
from tests.graphs.test_knowledge import knowledge
from tests.methods.peer_tables import random_table
from tests.methods.worlds import PLAIN, draw

NAMES = ("a#b", 'x"y', "=1+1", "L1", "变量")
TRUTH = from_dag(NAMES, [(2, 0), (3, 1), (1, 4)], [Hidden((0, 1))])
BASELINES = ["fci", "miic", "pc", "ges"]
finds_confounders = pytest.mark.parametrize("method", ["fci", "miic"], indirect=True)


@pytest.fixture(params=BASELINES)
def method(request):
    settings = {"alpha": 0.001} if request.param in ("fci", "pc") else {}
    method = make_method(request.param, **settings)
    method.prepare(draw(PLAIN, 10))
    return method


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    c, d, latent = rng.integers(2, size=(3, 5000))
    a, b = (rng.random(5000) < 0.05 + 0.4 * parent + 0.5 * latent for parent in (c, d))
    e = (rng.random(5000) < 0.2 + 0.6 * b) * 11
    labels = (("0", "1"),) * 4 + (tuple("abcdefghijkl"),)
    return Table(NAMES, labels, np.array([a, b, c, d, e], np.int16))


@finds_confounders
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


@finds_confounders
def test_forbidding_both_arcs_keeps_the_confounder(method, table):
    graph = method.fit(Task(table, knowledge(5, forbidden=[(0, 1), (1, 0)]))).graph
    assert np.array_equal(graph.pag, TRUTH.pag)


@finds_confounders
@pytest.mark.parametrize("tiers", [[1, 2, 0, 0, 3], [2, 1, 0, 0, 3]])
def test_true_tiers_keep_the_confounder(method, table, tiers):
    graph = method.fit(Task(table, knowledge(5, tiers=tiers))).graph
    assert graph.hidden == TRUTH.hidden


@pytest.mark.parametrize("method", ["pc", "ges"], indirect=True)
def test_a_method_that_assumes_nothing_hidden_claims_nothing(method, table):
    fit = method.fit(Task(table, knowledge(5, forbidden=[(0, 1), (1, 0)])))
    assert (fit.graph.hidden, fit.graph.pag[0, 1]) == ((), 0)
    assert "does not look for one" in fit.notes[-1]


@pytest.mark.parametrize("name", BASELINES[1:])
def test_knowledge_directs_a_chain_without_making_a_collider(name):
    rng = np.random.default_rng(0)
    chain = np.bitwise_xor.accumulate(rng.random((4, 4000)) < [[0.5], [0.2], [0.2], [0.2]])
    table = Table(tuple("abcd"), (("0", "1"),) * 4, chain.astype(np.int16))
    for path in ([0, 1, 2, 3], [3, 2, 1, 0]):
        graph = make_method(name).fit(Task(table, knowledge(4, [(path[1], path[0])]))).graph
        assert set(graph.arcs) == set(pairwise(path))


@pytest.mark.parametrize("name", BASELINES)
def test_the_order_of_the_columns_does_not_matter(name):
    for seed in range(4):
        codes = random_table(seed, 10, 400, blanks=0.05 * (seed % 2)).codes
        frame = pd.DataFrame(codes.T).mask(codes.T == MISSING).add_prefix("x")
        known = {"tiers": [["x0", "x1"], ["x8", "x9"]]} if seed > 1 else None
        first, second = (
            confoundry.learn(columns, name, knowledge=known, jobs=1).to_dict()
            for columns in (frame, frame.iloc[:, ::-1])
        )
        assert content(first) == content(second)


def content(document):
    marks = {frozenset([(a, at_a), (b, at_b)]) for a, b, at_a, at_b in document["pag"]}
    hidden = {frozenset(entry["children"]) for entry in document["hidden"]}
    return marks, hidden, sorted(document["arcs"] or ())


def test_threads_leave_the_output_and_the_warnings_alone(method, capsys):
    tasks = [Task(random_table(seed, 8, 300 if seed else 5)) for seed in range(4)]
    alone = [method.fit(task).graph.pag for task in tasks]
    stream, filters, interval = sys.stdout, warnings.filters[:], sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(2) as pool:
            fits = [pool.submit(method.fit, task) for task in tasks]
            printed = 0
            while wait(fits, 0.002).not_done:
                print("mine")
                printed += 1
    finally:
        sys.setswitchinterval(interval)
    assert sys.stdout is stream and warnings.filters == filters
    assert capsys.readouterr().out == "mine\n" * printed
    assert np.array_equal([fit.result().graph.pag for fit in fits], alone)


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
        ("lingam", {}, ", ".join(METHODS)),
        ("fci", {"alfa": 0.1}, "test, alpha"),
        ("fci", {"alpha": 5}, "between 0 and 1"),
        ("fci", {"test": "kci"}, "gsq, chisq"),
        ("miic", {"correction": "bic"}, "nml, mdl"),
        ("pc", {"colliders": ["max_p"]}, "max_p, sepset"),
        ("pc", {"normal_scores": "no"}, "true or false"),
        ("ges", {"score": "aic"}, "bdeu, bic"),
        ("ges", {"penalty": 0}, "above 0"),
    ],
)
def test_bad_choices_are_refused_with_the_valid_ones(name, settings, message):
    with pytest.raises(InputError, match=message):
        make_method(name, **settings)
