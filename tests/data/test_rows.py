"""Rows that may count as independent: copies, subjects and weights."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import confoundry
from confoundry.data.encoding.cleaning import clean
from confoundry.data.rows import independent_rows
from confoundry.data.table import Table
from confoundry.simulate.model import ModelSpec, build_model
from confoundry.simulate.sampling import sample
from tests.data.tables import chain, labels


@pytest.fixture
def rng():
    return np.random.default_rng(100)


def table_of(codes, **design):
    names = tuple(f"v{v}" for v in range(len(codes)))
    states = tuple(map(str, range(int(codes.max()) + 1)))
    return Table(names, (states,) * len(codes), codes.astype(np.int16), **design)


def rows_of(table):
    return sorted(map(tuple, table.codes.T.tolist()))


@pytest.mark.parametrize(
    ("network", "settings"),
    [("asia", {}), ("alarm", {}), ("child", {"blanks": 0.1}), ("child", {"columns": "mixed"})],
)
@pytest.mark.parametrize("copies", [2, 3, 10])
def test_copies_give_back_the_table_with_its_chance_repeats(network, settings, copies):
    once, copied = (
        sample(build_model(ModelSpec(network, "hide", 0, seed=100, copies=k, **settings)), 2000)
        for k in (1, copies)
    )
    assert independent_rows(once) == (once, ())
    thinned, (note,) = independent_rows(copied)
    assert rows_of(thinned) == rows_of(once)
    assert note.startswith(f"{2000 * (copies - 1):,} of {2000 * copies:,} rows")


COPIES = {
    "a few": lambda rng, n: 1 + (rng.random(n) < 0.03),
    "a third": lambda rng, n: 1 + (rng.random(n) < 0.3),
    "some often": lambda rng, n: 1 + 6 * (rng.random(n) < 0.2),
    "up to four": lambda rng, n: rng.integers(1, 5, n),
    "drawn again": lambda rng, n: rng.poisson(1, n),
    "heavy tail": lambda rng, n: rng.zipf(2.2, n).clip(max=200),
}


@pytest.mark.parametrize("copies", COPIES)
@pytest.mark.parametrize("numeric", [False, True])
def test_rows_that_chance_would_not_repeat_count_once(rng, copies, numeric):
    frame = pd.DataFrame(rng.normal(size=(1000, 4)).round(2)) if numeric else labels(rng, 1000, 20)
    times = COPIES[copies](rng, 1000)
    table = clean(frame.loc[frame.index.repeat(times)]).table
    assert independent_rows(table)[0].n_rows == np.count_nonzero(times)


def test_a_part_exported_again_is_dropped_among_chance_repeats(rng):
    frame = chain(rng, 4000, 12)
    table = clean(pd.concat([frame, frame[:2000]])).table
    assert 3600 < independent_rows(table)[0].n_rows < 4200


@pytest.mark.parametrize("rows", [30, 300, 3000, 30_000])
def test_rows_that_repeat_by_chance_all_stay(rng, rows):
    for n_columns in (2, 4, 7, 10, 14):
        fair, rare = rng.integers(2, size=(n_columns, rows)), rng.random((n_columns, rows)) < 0.03
        gates = np.vstack([rare, np.maximum.accumulate(rare), rare[1:] & fair[1:]])
        for codes in (
            fair,
            np.vstack([fair, 1 - fair, fair]),
            np.vstack([fair, fair.sum(0)]),
            gates,
        ):
            assert independent_rows(table_of(codes))[0].n_rows == rows
        rounded = clean(pd.DataFrame(rng.normal(size=(rows, 2)).round(1))).table
        assert independent_rows(rounded)[0] is rounded


@pytest.mark.parametrize("replicates", [2, 3, 5])
def test_the_replicates_of_an_experiment_all_stay(rng, replicates):
    factors = np.indices((4, 4, 4, 4)).reshape(4, -1).repeat(replicates, axis=1)
    outcome = rng.random(factors.shape[1]) < 0.05 + 0.3 * factors[0]
    table = table_of(np.vstack([factors, outcome]))
    assert independent_rows(table)[0] is table


def clustered(rng, persistence, n_columns=12, subjects=300, visits=8):
    own = rng.integers(3, size=(n_columns, subjects)).repeat(visits, axis=1)
    codes = np.where(rng.random(own.shape) < persistence, own, rng.integers(3, size=own.shape))
    return table_of(codes, subjects=np.arange(subjects).repeat(visits))


def inflation(table):
    """The mean chi-squared of all pairs of columns, over its degrees of freedom."""
    pairs = zip(*np.triu_indices(table.n_variables, 1), strict=True)
    cells = (np.bincount(3 * table.codes[a] + table.codes[b]).reshape(3, 3) for a, b in pairs)
    return np.mean([chi2_contingency(counts).statistic for counts in cells]) / 4


@pytest.mark.parametrize(("persistence", "per_subject"), [(0, 8), (0.5, 3), (0.8, 1), (1, 1)])
def test_subjects_keep_as_many_rows_as_stay_calibrated(rng, persistence, per_subject):
    table = clustered(rng, persistence)
    thinned, _ = independent_rows(table)
    assert thinned.n_rows == 300 * per_subject
    assert inflation(thinned) < 1.35
    assert persistence < 0.8 or inflation(table) > 3


def test_numbers_that_are_alike_within_subjects_are_thinned(rng):
    numbers = rng.normal(size=(200, 4)).repeat(6, axis=0) + rng.normal(0, 0.7, (1200, 4))
    table = clean(pd.DataFrame(numbers).assign(id=np.arange(1200) // 6)).table
    assert independent_rows(table)[0].n_rows == 200


def test_weights_undo_the_selection_and_stay_calibrated(rng):
    codes = rng.integers(3, size=(12, 40_000))
    chance = np.where(codes[0] == codes[1], 0.6, 0.15) * rng.uniform(0.5, 1, 40_000)
    taken = rng.random(40_000) < chance
    table = table_of(codes[:, taken], weights=1 / chance[taken])
    thinned, _ = independent_rows(table)
    worth = table.weights.sum() ** 2 / (table.weights**2).sum()
    assert 0.7 * worth < thinned.n_rows < 1.2 * worth
    assert np.mean(thinned.codes[0] == thinned.codes[1]) == pytest.approx(1 / 3, abs=0.02)
    assert inflation(thinned) < 1.4
    assert independent_rows(thinned)[0] is thinned


def test_equal_weights_lose_no_row(rng):
    table = table_of(rng.integers(3, size=(9, 500)), weights=np.full(500, 37.5))
    assert rows_of(independent_rows(table)[0]) == rows_of(table)


@pytest.mark.parametrize("design", ["subjects", "weights", "copies"])
def test_the_choice_depends_on_the_seed_and_on_no_order(rng, design):
    table = clustered(rng, 0.7)
    if design == "weights":
        table = replace(table, subjects=None, weights=rng.integers(1, 9, 2400) / 2)
    elif design == "copies":
        table = replace(table, subjects=None).take(np.arange(3500) % 2400)
    other = table.take(rng.permutation(table.n_rows))
    other = replace(other, codes=(other.codes[::-1] + 1) % 3)
    if design == "subjects":
        other = replace(other, subjects=rng.permutation(300)[other.subjects])
    first, second = (independent_rows(given, seed=1)[0] for given in (table, other))
    assert first.n_rows < table.n_rows
    assert rows_of(first) == rows_of(replace(second, codes=(second.codes[::-1] + 2) % 3))
    assert (rows_of(first) == rows_of(independent_rows(table, 2)[0])) == (design == "copies")


def test_the_row_count_and_the_bootstrap_see_the_rows_once(rng):
    frame = labels(rng, 400, 14)
    result = confoundry.learn(pd.concat([frame] * 4), "dag", bootstrap=4, jobs=1)
    assert (result.rows, result.graph.arcs, dict(result.stability.edges)) == (400, (), {})
    assert "1,200 of 1,600 rows" in result.notes[0]
