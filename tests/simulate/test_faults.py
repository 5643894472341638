from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy import stats

from confoundry.data.table import MISSING
from confoundry.simulate.faults import BLANK_KINDS, ERROR_KINDS
from confoundry.simulate.model import ModelSpec, build_model
from confoundry.simulate.sampling import sample

ROWS = 20_000


@cache
def table_of(columns="labels", rows=ROWS, **faults):
    return sample(build_model(ModelSpec("child", columns=columns, **faults)), rows)


def cells(*args, **faults):
    """Numbers, and labels as their index, with NaN for a blank."""
    table = table_of(*args, **faults)
    codes = np.where(table.codes == MISSING, np.nan, table.codes)
    return np.array([table.numbers.get(v, column) for v, column in enumerate(codes)])


@pytest.mark.parametrize("columns", ["labels", "mixed"])
@pytest.mark.parametrize(("kind", "share"), list(product(ERROR_KINDS, [0.05, 0.7])))
def test_errors_change_their_share_of_the_cells(columns, kind, share):
    wrong = cells(columns, errors=share, error_kind=kind) != cells(columns)
    assert wrong.mean() == pytest.approx(share, abs=0.002)
    rates, room = wrong.mean(axis=1), min(share, 1 - share)
    if kind == "even":
        assert abs(rates - share).max() < 0.012
    else:
        assert rates.min() < share - 0.8 * room and rates.max() > share + 0.8 * room


def test_an_even_error_is_any_other_state_and_an_uneven_one_a_neighbour():
    clean, node = cells(), int(table_of().n_states.argmax())
    shifts = (cells(errors=0.3)[node] - clean[node]) % 6
    assert stats.chisquare(np.bincount(shifts.astype(int))[1:6]).pvalue > 0.001
    slipped = cells(errors=0.3, error_kind="uneven")
    assert set(np.unique(slipped - clean)) == {-1, 0, 1}
    assert slipped.min() == 0 and (slipped.max(axis=1) < table_of().n_states).all()


def test_an_even_wrong_number_looks_like_its_column_and_tells_nothing():
    clean, spoilt = cells("skewed"), cells("skewed", errors=0.5)
    for true, recorded in zip(clean, spoilt, strict=True):
        wrong = true != recorded
        assert stats.ks_2samp(true, recorded[wrong]).statistic < 0.03
        assert abs(stats.spearmanr(true[wrong], recorded[wrong]).statistic) < 0.045
        assert len(np.unique(recorded)) == ROWS
    both = (clean != spoilt)[:, None] & (clean != spoilt)
    ranks = stats.zscore(stats.rankdata(spoilt, axis=1), axis=1)
    together = np.einsum("ar,br,abr->ab", ranks, ranks, both) / both.sum(axis=2)
    assert abs(np.triu(together, 1)).max() < 0.065


def test_an_uneven_wrong_number_slips_by_the_width_of_its_column():
    specs = (ModelSpec("magic-irri", errors=share, error_kind="uneven") for share in (0, 0.6))
    clean, spoilt = (sample(build_model(spec), 5000).numbers for spec in specs)
    for true, recorded in zip(clean.values(), spoilt.values(), strict=True):
        slips = (recorded - true)[recorded != true] / true.std()
        assert abs(slips.mean()) < 0.12 and abs(slips.std() - 1) < 0.1


@pytest.mark.parametrize("columns", ["labels", "mixed"])
@pytest.mark.parametrize(("kind", "share"), list(product(BLANK_KINDS, [0.2, 0.7])))
def test_blanks_take_their_share_and_leave_the_rest(columns, kind, share):
    faults = {"errors": 0.1, "blanks": share, "blank_kind": kind}
    spoilt = cells(columns, **faults)
    blank = np.isnan(spoilt)
    assert blank.mean() == pytest.approx(share, abs=0.006)
    assert np.array_equal(spoilt[~blank], cells(columns, errors=0.1)[~blank])
    assert np.array_equal(table_of(columns, **faults).codes == MISSING, blank)


def test_random_blanks_depend_on_nothing():
    blank = np.isnan(cells(blanks=0.2))
    correlations = np.corrcoef(blank, cells())[:20]
    assert abs(np.triu(correlations, 1)).max() < 4.5 / np.sqrt(ROWS)


@pytest.mark.parametrize("columns", ["labels", "linear"])
def test_dependent_blanks_follow_a_column_that_is_complete(columns):
    spoilt = cells(columns, blanks=0.2, blank_kind="dependent")
    gappy = np.isnan(spoilt).any(axis=1)
    assert gappy.sum() == 16
    correlations = np.corrcoef(np.isnan(spoilt[gappy]), spoilt[~gappy])[:16, 16:]
    assert correlations.max(axis=1).min() > 0.1


def test_blocks_of_columns_go_blank_together():
    blocks, sizes = np.unique(
        np.isnan(cells(blanks=0.2, blank_kind="blocks")), axis=0, return_counts=True
    )
    assert sizes.tolist() == [5] * 4
    assert abs(np.triu(np.corrcoef(blocks), 1)).max() < 0.03


def test_a_copy_repeats_a_row_with_its_faults():
    once = cells("mixed", 300, errors=0.1, blanks=0.1)
    thrice = cells("mixed", 300, errors=0.1, blanks=0.1, copies=3)
    assert np.array_equal(thrice, np.repeat(once, 3, axis=1), equal_nan=True)


@pytest.mark.parametrize(("error_kind", "blank_kind"), list(product(ERROR_KINDS, BLANK_KINDS)))
def test_a_smaller_sample_is_a_prefix_under_all_faults(error_kind, blank_kind):
    faults = {"errors": 0.2, "blanks": 0.2, "error_kind": error_kind, "blank_kind": blank_kind}
    small, large = (cells("mixed", rows, copies=2, **faults) for rows in (1, 500))
    assert np.array_equal(small, large[:, :2], equal_nan=True)
    assert np.array_equal(cells("mixed", 77, copies=2, **faults), large[:, :154], equal_nan=True)


def test_a_higher_rate_spoils_the_same_cells_and_more():
    few, many = cells(errors=0.05), cells(errors=0.1)
    assert np.array_equal(few[few != cells()], many[few != cells()])
    assert np.isnan(cells(blanks=0.2))[np.isnan(cells(blanks=0.1))].all()
