"""A complete table in the form that the counting kernels read."""

from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Bits, Codes, Ints
from confoundry.kernels.jit import kernel


class Columns(NamedTuple):
    """Codes by variable, and one bitset of rows for each state of each variable.

    `bits[w, first_state[v] + s]` marks which of the rows 64w to 64w + 63 have v in state s.
    A constant variable comes last: extending a family by it gives the family itself.
    """

    codes: Codes
    n_states: Ints
    first_state: Ints
    bits: Bits

    @property
    def n_variables(self) -> int:
        return len(self.n_states) - 1

    @property
    def n_rows(self) -> int:
        return int(self.codes.shape[1])


def make_columns(codes: Codes, n_states: Ints) -> Columns:
    n_rows = codes.shape[1]
    codes = np.concatenate([codes, np.zeros((1, n_rows), np.int16)])
    n_states = np.append(n_states, 1)
    first_state = np.append(0, np.cumsum(n_states))
    bits = np.zeros((-(-n_rows // 64), first_state[-1]), np.int64)
    _set_bits(codes, first_state, bits)
    return Columns(codes, n_states, first_state, bits)


@kernel
def _set_bits(codes: Codes, first_state: Ints, bits: Bits) -> None:
    for word in range(len(bits)):
        for variable in range(len(codes)):
            for row in range(64 * word, min(64 * word + 64, codes.shape[1])):
                bits[word, first_state[variable] + codes[variable, row]] |= 1 << (row & 63)
