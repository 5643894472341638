"""What `dag`, `triangle` and `latent` promise on any table."""

import itertools
import math
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from confoundry.data.constraints import Constraints
from confoundry.errors import InputError
from confoundry.methods.protocol import Task
from confoundry.methods.registry import make_method
from confoundry.search import budget
from tests.methods.random_knowledge import assert_obeys, random_knowledge
from tests.methods.worlds import (
    METHODS,
    PLAIN,
    draw,
    learnt,
    make_table,
    random_world,
    rewritten,
    with_blanks,
)

NOISE = np.random.default_rng(0).integers(3, size=(30, 200))
DEGENERATE = {
    "one row": NOISE[:4, :1],
    "two rows": NOISE[:6, :2],
    "one variable": NOISE[:1],
    "one cell": [[0]],
    "all constant": np.zeros((3, 50)),
    "some constant": [NOISE[0], NOISE[0] * 0, NOISE[0] // 2],
    "exact copies": NOISE[[0, 0, 0, 0, 1, 1]],
    "more columns than rows": NOISE[:, :8],
    "identifiers": [np.arange(200), np.arange(200)[::-1], NOISE[0]],
    "all blank": np.full((3, 20), -1),
}


def by_name(graph):
    def names(variables):
        return frozenset(graph.variables[v] for v in variables)

    order = np.argsort(graph.variables)
    return (
        {(graph.variables[a], graph.variables[b]) for a, b in graph.arcs},
        [(names(h.children), names(h.parents), h.states, h.evidence) for h in graph.hidden],
        set(map(names, graph.undecided)),
        graph.pag[np.ix_(order, order)].tolist(),
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("blanks", [0, 0.05])
@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_rows_columns_and_states_does_not_matter(method, blanks, seed):
    table = with_blanks(random_world(seed, 9, n_hidden=2)[0], blanks)
    assert by_name(learnt(method, rewritten(table, seed))) == by_name(learnt(method, table))


@pytest.mark.parametrize("method", METHODS)
def test_threads_do_not_change_the_graph(method, monkeypatch):
    threaded = []

    class Pool(budget.ThreadPoolExecutor):
        def map(self, work, batches):
            threaded.append(len(batches))
            return super().map(work, batches)

    monkeypatch.setattr(budget, "ThreadPoolExecutor", Pool)
    monkeypatch.setattr(budget, "_BATCH_CELLS", 100_000)
    table = with_blanks(random_world(0, 20, n_hidden=3, n_rows=4000)[0], 0.01)
    assert by_name(learnt(method, table, jobs=2)) == by_name(learnt(method, table, jobs=1))
    assert max(threaded) > 2


@pytest.mark.parametrize("method", METHODS)
def test_a_blank_column_stays_apart_and_blanks_are_reported(method):
    table = draw(PLAIN, 2000)
    fit = METHODS[method].fit(Task(make_table([*table.codes, np.full(2000, -1)])))
    assert fit.graph.hidden == ()
    assert not fit.graph.pag[-1].any()
    np.testing.assert_array_equal(fit.graph.pag[:-1, :-1], learnt(method, table).pag)
    assert any("Blanks" in note for note in fit.notes)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(3))
def test_a_search_stopped_at_any_moment_obeys_knowledge(method, seed, monkeypatch):
    """The clock ticks once each time that it is read."""
    clock = itertools.count()
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    table, truth = random_world(seed, 8, n_hidden=2)
    table = with_blanks(table, 0.02 * (seed % 2))
    knowledge = random_knowledge(seed, truth, true=False)
    assert not METHODS[method].fit(Task(table, knowledge, time_limit=1e9)).cut_short
    n_ticks = next(clock)
    for share in (1e-9, 0.1, 0.3, 0.5, 0.7):
        fit = METHODS[method].fit(Task(table, knowledge, time_limit=share * n_ticks))
        assert fit.cut_short
        assert_obeys(fit.graph, knowledge)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_tables_give_a_valid_graph_and_no_confounder(method, case):
    table = make_table(DEGENERATE[case])
    graph = learnt(method, table)
    assert_obeys(graph, Constraints.none(table.n_variables))
    assert graph.hidden == ()
    assert not graph.pag[np.ptp(table.codes, axis=1) == 0].any()


@pytest.mark.parametrize(
    ("method", "setting", "values"),
    [
        ("dag", "search", ["tabu", None]),
        ("dag", "score", ["aic", 1]),
        ("dag", "penalty", [0, -1, math.nan, math.inf, "1", True]),
        ("triangle", "penalty", [0]),
        ("triangle", "alpha", [0, 1, None]),
        ("triangle", "collider_alpha", [0, 1]),
        ("triangle", "max_separator", [-1, 1.5, True]),
        ("triangle", "both_sides", ["no", 1]),
        ("triangle", "restore_arcs", [None]),
        ("latent", "penalty", [0, math.nan]),
        ("latent", "min_evidence", [-1, "high"]),
        ("latent", "weak_arcs", ["yes"]),
        ("latent", "many_children", [0]),
    ],
)
def test_bad_settings_are_refused_by_name(method, setting, values):
    for value in values:
        with pytest.raises(InputError, match=setting):
            make_method(method, **{setting: value})


def test_after_prepare_no_fit_compiles_or_loads_a_kernel():
    finished = subprocess.run(
        [sys.executable, "-m", "tests.methods.late_kernels"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0, finished.stderr
    assert finished.stdout.splitlines() == []
