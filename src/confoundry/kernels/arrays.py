"""Short names for the array types that the kernels pass around."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Codes: TypeAlias = NDArray[np.int16]
Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
# Bitsets are signed words too: Numba turns a mix of signed and unsigned integers into floats.
Bits: TypeAlias = NDArray[np.int64]
