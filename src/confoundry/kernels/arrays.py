"""Short names for the array types that the kernels pass around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Codes: TypeAlias = NDArray[np.int16]
Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
# States, or places among the values of a number, in whatever width they need.
Levels: TypeAlias = NDArray[np.signedinteger[Any]]
# Values by row, which are kept in single precision.
Rows: TypeAlias = NDArray[np.floating[Any]]
# Single precision holds each whole number, and each half between them, up to this.
LARGEST_EXACT = 1 << 23
# Bitsets are signed words too: Numba turns a mix of signed and unsigned integers into floats.
Bits: TypeAlias = NDArray[np.int64]
