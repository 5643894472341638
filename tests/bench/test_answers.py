import numpy as np

from confoundry.bench.methods.answers import as_frame
from confoundry.data.table import MISSING, Table

CODES = np.array([[0, 1, 1], [1, MISSING, 0], [0, MISSING, 1]], np.int16)
TABLE = Table(tuple("abc"), (("x", "y"),) * 3, CODES, {2: np.array([2.0, np.nan, 0.1 + 0.2])})


def test_the_types_tell_labels_from_numbers_even_with_blanks():
    frame = as_frame(TABLE)
    assert [dtype.kind for dtype in frame.dtypes] == ["i", "i", "f"]
    assert frame["a"].dtype == np.int64
    expected = [[0, 1, 2], [1, np.nan, np.nan], [1, 0, 0.1 + 0.2]]
    np.testing.assert_array_equal(frame.to_numpy(float), expected)


def test_a_command_reads_whole_labels_exact_numbers_and_empty_cells():
    lines = as_frame(TABLE).to_csv(index=False).split()
    assert lines == ["a,b,c", "0,1,2.0", "1,,", "1,0,0.30000000000000004"]
