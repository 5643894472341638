"""Dense patches of a graph, where a hidden variable may lie behind the edges."""

import numpy as np

from confoundry.graphs.bitsets import members, rows_as_sets
from confoundry.kernels.arrays import Flags

_LARGEST = 8


def dense_patches(joined: Flags, hinted: Flags) -> list[tuple[int, ...]]:
    """Cliques that cover the triangles. One side of a triangle may be a mere hint."""
    edges, near = rows_as_sets(joined), rows_as_sets(joined | hinted)
    patches: list[int] = []
    for a, b in np.argwhere(np.triu(joined | hinted)).tolist():
        for c in members(edges[a] & edges[b]):
            patch = 1 << a | 1 << b | 1 << c
            if any(patch & known == patch for known in patches):
                continue
            common = near[a] & near[b] & near[c]
            while common and patch.bit_count() < _LARGEST:
                v = max(members(common), key=lambda v: (edges[v] & patch).bit_count())
                patch, common = patch | 1 << v, common & near[v]
            patches.append(patch)
    return [tuple(members(patch)) for patch in patches]
