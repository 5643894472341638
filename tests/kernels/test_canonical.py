import numpy as np
import pytest

from confoundry.kernels.canonical import canonical_form
from tests.methods.worlds import make_table, rewritten, with_blanks
from tests.scores.naive import random_columns


def random_table(seed, blanks, n_rows=200):
    columns = random_columns(seed, [2, 2, 3, 5, 1, 4] * (1 + 5 * (seed % 2)), n_rows)
    return with_blanks(make_table(columns.codes[:-1]), blanks, seed)


@pytest.mark.parametrize("blanks", [0, 0.1])
@pytest.mark.parametrize("seed", range(8))
def test_every_way_of_writing_a_table_has_one_form(seed, blanks):
    table = random_table(seed, blanks)
    other = rewritten(table, seed)
    first, second = canonical_form(table), canonical_form(other)
    np.testing.assert_array_equal(first.codes, second.codes)
    assert [table.names[v] for v in first.source] == [other.names[v] for v in second.source]


@pytest.mark.parametrize("seed", range(8))
def test_equally_frequent_states_have_one_form_too(seed):
    rng = np.random.default_rng(seed)
    table = make_table([rng.permutation(120) % size for size in (2, 2, 3, 3, 4, 4)])
    np.testing.assert_array_equal(
        canonical_form(table).codes, canonical_form(rewritten(table, seed)).codes
    )


@pytest.mark.parametrize("blanks", [0, 0.1])
def test_the_form_keeps_the_data(blanks):
    table = random_table(0, blanks)
    form = canonical_form(table)
    restored = np.empty_like(table.codes)
    for column, source in zip(form.codes, form.source, strict=True):
        states, counts = np.unique(
            table.codes[source][table.codes[source] >= 0], return_counts=True
        )
        assert np.bincount(column[column >= 0]).tolist() == sorted(counts, reverse=True)
        # States are compared by their frequency, which no recoding changes.
        restored[source] = np.append(np.bincount(column[column >= 0]), -1)[column]
        assert form.n_states[form.source == source] == len(states)
    original = np.array([np.append(np.bincount(c[c >= 0]), -1)[c] for c in table.codes])
    assert sorted(restored.T.tolist()) == sorted(original.T.tolist())


def test_unused_labels_go_and_a_blank_column_stays_blank():
    form = canonical_form(make_table([[5, 9, 9], [-1, -1, -1]]))
    used, blank = np.argsort(form.source)
    assert sorted(form.codes[used]) == [0, 0, 1]
    assert form.codes[blank].tolist() == [-1] * 3
    assert form.n_states[[used, blank]].tolist() == [2, 1]
