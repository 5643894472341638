"""Vector arithmetic in compiled code, against NumPy."""

import numpy as np
import pytest
from numba import njit

from confoundry.kernels.counting import count_rows
from confoundry.kernels.logarithms import exp, log
from confoundry.kernels.vectors import BLOCK, aligned, gather, is_equal, larger, load, store, total


@njit
def logs_and_exponentials(values, results):
    store(results, 0, 0, log(load(values, 0, 0)))
    store(results, 1, 0, exp(load(values, 1, 0)))


@pytest.mark.parametrize(("dtype", "count", "digits"), [(float, 8, 11), (np.float32, BLOCK, 6)])
def test_logarithms_and_exponentials_have_their_digits(dtype, count, digits):
    rng = np.random.default_rng(0)
    for _ in range(50):
        values = np.array([np.exp(rng.uniform(-80, 80, count)), rng.uniform(-60, 1, count)], dtype)
        results, exact = np.empty_like(values), values.astype(float)
        logs_and_exponentials(values, results)
        np.testing.assert_allclose(results[0], np.log(exact[0]), 10.0**-digits, 10.0**-digits)
        np.testing.assert_allclose(results[1], np.exp(exact[1]), 1e-5)


def test_whole_numbers_are_loaded_gathered_and_stored():
    @njit
    def work(places, table):
        own = load(places, 0, BLOCK)
        store(places, 0, 0, larger(own - 3, 0) * 2)
        return total(gather(table, 5, own) * is_equal(own, 7))

    rng = np.random.default_rng(0)
    places, table = rng.integers(9, size=2 * BLOCK, dtype=np.int32), rng.random(14, np.float32)
    assert work(places, table) == pytest.approx(table[12] * (places[BLOCK:] == 7).sum())
    np.testing.assert_array_equal(places[:BLOCK], np.maximum(places[BLOCK:] - 3, 0) * 2)


@pytest.mark.parametrize("dtype", [float, np.float32])
def test_an_aligned_array_starts_on_a_line_of_the_cache(dtype):
    arrays = [aligned((size, 3), dtype) for size in range(1, 20)]
    assert {array.ctypes.data % 64 for array in arrays} == {0}
    assert [array.shape for array in arrays] == [(size, 3) for size in range(1, 20)]


@pytest.mark.parametrize("shape", [(3,), (2, 5), (4, 1, 3)])
@pytest.mark.parametrize("n_rows", [0, 3, 1001])
def test_rows_are_counted_unless_they_have_a_blank(shape, n_rows):
    rng = np.random.default_rng(0)
    levels = np.array([rng.integers(-1, size, n_rows) for size in shape])
    expected = np.zeros(shape)
    np.add.at(expected, tuple(levels[:, (levels >= 0).all(axis=0)]), 1)
    np.testing.assert_array_equal(count_rows(levels, np.array(shape)), expected)
