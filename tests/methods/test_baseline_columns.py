"""The baselines on numbers, on mixed columns and on blanks."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from confoundry.data.table import MISSING
from confoundry.errors import InputError
from confoundry.graphs.build import from_dag
from confoundry.methods.baselines.independence import linear_test
from confoundry.methods.protocol import Task
from confoundry.methods.registry import make_method
from tests.methods.peer_tables import as_table, random_table

ARCS = [(0, 2), (1, 2), (2, 3), (2, 4), (4, 5)]
SETTINGS = {"fci": {"alpha": 0.001}, "pc": {"alpha": 0.001}, "ges": {}}


def collider(labelled=(), blanks=0.0):
    """A label acts on its children through its state, in no order."""
    rng = np.random.default_rng(1)
    values = rng.normal(size=(6, 5000))
    values[list(labelled)] = rng.integers(3, size=(len(labelled), 5000))
    for parent, child in ARCS:
        values[child] += values[parent] == 1 if parent in labelled else 0.8 * values[parent]
    values[rng.random(values.shape) < blanks] = np.nan
    table = as_table(values, [v for v in range(6) if v not in labelled])
    table.codes[list(labelled)] = np.nan_to_num(values[list(labelled)], nan=MISSING)
    return table


@pytest.mark.parametrize("blanks", [0, 0.2])
@pytest.mark.parametrize("labelled", [(), (0, 1)])
@pytest.mark.parametrize("name", SETTINGS)
def test_numbers_are_used_as_numbers(name, labelled, blanks):
    fit = make_method(name, **SETTINGS[name]).fit(Task(collider(labelled, blanks)))
    assert np.array_equal(fit.graph.pag, from_dag("abcdef", ARCS).pag)
    assert not fit.binned
    assert any("blanks" in note for note in fit.notes) == bool(blanks)


@pytest.mark.parametrize(
    ("name", "settings"),
    [("miic", {}), ("fci", {"test": "gsq"}), ("pc", {"test": "chisq"}), ("ges", {"score": "bdeu"})],
)
def test_a_method_that_needs_labels_says_that_it_took_bins(name, settings):
    method, table = make_method(name, **settings), collider()
    binned, labelled = (method.fit(Task(t)) for t in (table, replace(table, numbers={})))
    assert (binned.binned, labelled.binned) == (True, False)
    assert np.array_equal(binned.graph.pag, labelled.graph.pag)


@pytest.mark.parametrize("name", SETTINGS)
def test_normal_scores_undo_a_monotone_curve(name):
    table = collider()
    table = replace(table, numbers={v: np.exp(2 * x) for v, x in table.numbers.items()})
    right = {
        flag: np.array_equal(
            make_method(name, **SETTINGS[name], normal_scores=flag).fit(Task(table)).graph.pag,
            from_dag("abcdef", ARCS).pag,
        )
        for flag in (True, False)
    }
    assert right == {True: True, False: False}


def test_fisherz_refuses_labels():
    with pytest.raises(InputError, match="'x0' as labels"):
        make_method("pc", test="fisherz").fit(Task(collider((0,))))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("rows", [1, 3, 200])
@pytest.mark.parametrize("numeric", [range(8), range(4), range(4, 8), ()])
@pytest.mark.parametrize("name", [*SETTINGS, "miic"])
def test_constant_blank_and_derived_columns_are_no_error(name, numeric, rows):
    values = np.random.default_rng(0).normal(size=(8, rows))
    values[2], values[3], values[4] = values[0] + values[1], 1e9 * values[5], 0.1
    table = as_table(values, numeric)
    for blank in (False, True):
        if blank:
            values[6], table.codes[6] = np.nan, MISSING
        pag = make_method(name).fit(Task(table)).graph.pag
        assert rows < 200 or (pag[3, 5] and not pag[4].any())


def test_the_mixed_test_keeps_its_level():
    p_values = []
    for seed in range(300):
        table = as_table(np.random.default_rng(seed).normal(size=(4, 120)), [2, 3])
        table.numbers[2][:] += table.codes[1] == 1
        test = linear_test(table, False)
        p_values.append([test(0, 1, [3]), test(0, 2, [1])])
    assert stats.kstest(p_values, "uniform").pvalue.min() > 0.01


def test_a_label_against_a_number_is_the_analysis_of_variance():
    table = random_table(0, 6, 80, numeric=[5])
    for label in range(5):
        groups = [table.numbers[5][table.codes[label] == state] for state in range(3)]
        expected = stats.f_oneway(*groups).pvalue
        assert linear_test(table, False)(label, 5, []) == pytest.approx(expected, rel=1e-6)
