import math

import numpy as np
import pandas as pd
import pyagrum
import pytest
from numba import njit

from confoundry.scores import family
from confoundry.scores.family import SCORES, make_score, score_extensions
from confoundry.scores.prices import table_price
from tests.scores import naive
from tests.scores.naive import ints, random_columns
from tests.scores.single_family import score_family

SHAPES = {
    "small": ([2, 3, 4, 2, 3], 333),
    "one row": ([2, 3, 4, 2, 3], 1),
    "constant child": ([1, 3, 1, 2, 3], 100),
    "counts past the cache": ([2] * 5, 10 * family._CACHED_COUNTS),
    "a hundred states": ([100, 100, 2, 100, 3], 700),
    "wide extras": ([2, 2, 2, 100, 100], 3 * family._CACHED_COUNTS),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize(("parents", "penalty"), [((), 1.0), ((2, 1), 2.5)])
def test_scores_equal_their_formulas(shape, name, parents, penalty):
    columns = random_columns(0, *SHAPES[shape])
    score = make_score(columns, name, penalty)
    scores = score_extensions(columns, score, 0, ints(*parents), ints(3, 4, 5))
    expected = [
        naive.family_score(columns, name, 0, parents + extra, penalty) for extra in ((3,), (4,), ())
    ]
    np.testing.assert_allclose(scores, expected, rtol=1e-12, atol=1e-6)


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize("n_rows", [50, 20_000])
def test_dense_and_sparse_counting_agree(name, n_rows):
    """A very wide extra variable sends the whole call down the sparse path."""
    columns = random_columns(1, [3, 2, 4, 1000], n_rows)
    score = make_score(columns, name)
    dense = score_extensions(columns, score, 0, ints(1), ints(2, 4))
    sparse = score_extensions(columns, score, 0, ints(1), ints(2, 4, 3))
    np.testing.assert_allclose(sparse[:2], dense, rtol=0, atol=1e-6)


@pytest.mark.parametrize("name", SCORES)
def test_a_family_with_more_cells_than_a_word_can_number(name):
    columns = random_columns(2, [3] * 46, 200, copying=0.98)
    value = score_family(columns, make_score(columns, name), 0, np.arange(1, 46))
    assert value == pytest.approx(naive.family_score(columns, name, 0, range(1, 46)), rel=1e-9)


@pytest.mark.parametrize(("name", "choose"), [("bic", "useScoreBIC"), ("bdeu", "useScoreBDeu")])
def test_scores_equal_pyagrums(name, choose):
    """pyAgrum looks rounded log-gammas up in steps of 0.01; with these sizes each prior is one."""
    columns, names = random_columns(3, [2, 5, 2, 5], 500), list("abcd")
    learner = pyagrum.BNLearner(pd.DataFrame(columns.codes[:-1].T, columns=names))
    getattr(learner, choose)()
    learner.useNoPrior()
    score = make_score(columns, name)
    for child, *parents in [(0,), (1, 0), (2, 0, 3), (3, 2, 1, 0)]:
        theirs = learner.score(names[child], [names[v] for v in parents]) * math.log(2)
        ours = score_family(columns, score, child, ints(*parents))
        assert ours == pytest.approx(theirs, abs=1e-6, rel=1e-6 * (name == "bdeu"))


def test_dirichlet_score_of_expected_counts():
    counts = np.random.default_rng(0).gamma(0.5, 40, (6, 3))
    counts[2, 1:] = 0
    cells, sizes = (
        np.pad(values, (0, 6))[: len(values) // 8 * 8 + 8]
        for values in (counts.ravel(), counts.sum(axis=1))
    )
    expected = naive.log_likelihood(counts) - naive.dirichlet(counts)
    assert njit(table_price)(cells, sizes, 3) == pytest.approx(expected, abs=1e-4)
