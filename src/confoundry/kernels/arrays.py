"""Short names for the array types that the kernels pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Codes = NDArray[np.int16]
type Flags = NDArray[np.bool_]
type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
# States, or places among the values of a number, in whatever width they need.
type Levels = NDArray[np.signedinteger[Any]]
# Values by row, which are kept in single precision.
type Rows = NDArray[np.floating[Any]]
# Single precision holds each whole number, and each half between them, up to this.
LARGEST_EXACT = 1 << 23
# Bitsets are signed words too: Numba turns a mix of signed and unsigned integers into floats.
type Bits = NDArray[np.int64]
