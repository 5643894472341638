from dataclasses import replace

import numpy as np
import pytest

from confoundry.data.table import Table
from confoundry.effects.fit_check import fit_check
from confoundry.graphs.build import from_dag, from_pag
from confoundry.graphs.causal import Hidden
from confoundry.simulate.model import ModelSpec, build_model
from confoundry.simulate.sampling import sample


def child(columns="labels", repeat=0, **settings):
    return build_model(ModelSpec("child", seed=100, repeat=repeat, columns=columns, **settings))


def without(graph, arc):
    return from_dag(graph.variables, set(graph.arcs) - {arc}, graph.hidden)


@pytest.mark.parametrize("columns", ["labels", "skewed", "curved", "mixed"])
def test_a_true_graph_is_seldom_contradicted(columns):
    models = [child(columns, repeat, blanks=0.1 * (repeat % 2)) for repeat in range(10)]
    assert sum(bool(fit_check(m.truth, sample(m, 3000)).contradictions) for m in models) <= 1


@pytest.mark.parametrize("columns", ["labels", "linear", "mixed"])
def test_a_strong_arc_that_is_taken_out_is_named_first(columns):
    model = child(columns, latents=0)
    arc = tuple(map(model.network.names.index, ("Disease", "CardiacMixing")))
    worst = fit_check(without(model.truth, arc), sample(model, 3000)).contradictions[0]
    assert set(worst.pair) == {model.truth.variables[v] for v in arc}
    assert all(name in str(worst) for name in (*worst.pair, *worst.given))


def test_a_missing_confounder_is_named():
    model = child("linear", latents=1)
    check = fit_check(from_dag(model.truth.variables, model.truth.arcs), sample(model, 3000))
    children = {model.truth.variables[v] for v in model.truth.hidden[0].children}
    assert set(check.contradictions[0].pair) == children


def test_a_bare_pag_is_checked_through_one_of_its_members():
    model = child(latents=1)
    check = fit_check(from_pag(model.truth.variables, model.truth.pag), sample(model, 3000))
    assert check.n_tests > 100
    assert not check.contradictions


def test_repeated_rows_of_a_subject_are_no_further_evidence():
    model = child(copies=10)
    table = sample(model, 500)
    assert fit_check(model.truth, table).contradictions
    assert not fit_check(model.truth, replace(table, subjects=np.arange(5000) // 10)).contradictions


def test_one_meeting_of_two_rare_labels_is_no_contradiction():
    codes = np.zeros((2, 5000), np.int16)
    codes[0, :3] = codes[1, 2:5] = 1
    table = Table(("a", "b"), (("0", "1"),) * 2, codes)
    assert not fit_check(from_dag("ab", []), table).contradictions


@pytest.mark.parametrize("codes", [[[0], [0], [1]], [[0, -1], [-1, 1], [-1, -1]]])
def test_tables_that_say_nothing(codes):
    table = Table(tuple("abc"), (("0", "1"),) * 3, np.array(codes, np.int16))
    assert not fit_check(from_dag("abc", [(0, 1)]), table).contradictions
    assert "no independence" in str(fit_check(from_dag("abc", [], [Hidden((0, 1, 2))]), table))
