from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from confoundry.kernels.columns import make_columns
from confoundry.kernels.counting import count_extensions, group_rows
from tests.scores.naive import contingency, ints, random_columns


def check_extensions(columns, variables, extras):
    counts = count_extensions(columns, ints(*variables), ints(*extras))
    expected = np.hstack(
        [contingency(columns, [*variables, v]).reshape(-1, columns.n_states[v]) for v in extras]
    )
    np.testing.assert_array_equal(counts[:, : expected.shape[1]], expected)
    assert not counts[:, expected.shape[1] :].any()


def check_groups(columns, variables):
    groups, firsts, sizes = group_rows(columns.codes, columns.n_states, ints(*variables))
    rows = list(map(tuple, columns.codes[list(variables)].T.tolist()))
    assert [rows[firsts[group]] for group in groups] == rows
    assert [(rows[first], size) for first, size in zip(firsts, sizes, strict=True)] == list(
        Counter(rows).items()
    )
    assert firsts.tolist() == np.unique(groups, return_index=True)[1].tolist()


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 999),
    n_states=st.lists(st.integers(1, 7), min_size=6, max_size=6),
    n_rows=st.integers(1, 300),
    order=st.permutations(range(6)),
    split=st.integers(0, 4),
)
def test_counts_and_groups_equal_plain_ones(seed, n_states, n_rows, order, split):
    columns = random_columns(seed, n_states, n_rows)
    check_extensions(columns, order[:split], [*order[split:], columns.n_variables])
    check_groups(columns, order[:split])


@pytest.mark.parametrize("n_rows", [1, 63, 64, 65, 128, 1001])
def test_more_variables_than_a_word_has_bits(n_rows):
    check_extensions(random_columns(0, [2, 3] * 40, n_rows), [79, 64, 0], range(1, 64))


def test_every_row_of_a_word_in_a_cell_of_its_own():
    codes = np.indices((100, 2, 2), np.int16).reshape(3, -1)
    codes = np.ascontiguousarray(codes[:, np.lexsort(codes)])
    check_extensions(make_columns(codes, ints(100, 2, 2)), [0, 1], [2])


@pytest.mark.parametrize(
    "n_states", [[3] * 3, [9] * 6, [2] * 62, [2] * 63, [2] * 200, [1000] * 12, [256] * 20]
)
def test_groups_of_small_hashed_and_overflowing_tables(n_states):
    distinct = random_columns(1, n_states, 150).codes[:-1]
    codes = np.take(distinct, np.random.default_rng(0).integers(150, size=500), axis=1)
    check_groups(make_columns(codes, ints(*n_states)), range(len(n_states)))


def test_no_variable_is_shifted_out_of_an_overflowing_key():
    codes = np.eye(130, 131, dtype=np.int16)
    check_groups(make_columns(codes, np.full(130, 2)), range(130))
