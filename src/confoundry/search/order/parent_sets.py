"""Each variable's menu: the parent sets scored so far that some order of the variables would pick.

Counting happens only here. A search over orders reads the menus, and marks the entries whose
neighbours it would like to see; `expand_wanted` then scores those in bulk.
"""

from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Bits, Flags, Floats, Ints
from confoundry.kernels.bits import lowest_bit
from confoundry.kernels.columns import Columns
from confoundry.kernels.jit import inner, kernel
from confoundry.scores.family import Score, score_extensions

MAX_CANDIDATES = 63
CAPACITY = 512
FRESH, WANTED, EXPANDED = 0, 1, 2


class Menu(NamedTuple):
    """Entry i of variable v is the parent set `masks[v, i]`; entries go from best to worst.

    Bit b of a mask stands for `candidates[v, b]`, and `bit_of[u, v]` is that bit's value for u, or
    0. `users[u]` lists the variables that have u as a candidate. No entry has a better subset.
    """

    candidates: Ints
    n_candidates: Ints
    bit_of: Bits
    users: Ints
    n_users: Ints
    required: Bits
    masks: Bits
    scores: Floats
    status: np.ndarray
    size: Ints


def empty_menu(n_variables: int) -> Menu:
    def zeros(*shape: int) -> Ints:
        return np.zeros((n_variables, *shape), np.int64)

    return Menu(
        candidates=zeros(MAX_CANDIDATES),
        n_candidates=zeros(),
        bit_of=zeros(n_variables),
        users=zeros(n_variables),
        n_users=zeros(),
        required=zeros(),
        masks=zeros(CAPACITY),
        scores=np.zeros((n_variables, CAPACITY)),
        status=np.zeros((n_variables, CAPACITY), np.int8),
        size=zeros(),
    )


@kernel
def add_candidates(menu: Menu, parents: Ints, children: Ints) -> None:
    """Let `parents[i]` be tried as a parent of `children[i]`, while there is room."""
    for i in range(len(parents)):
        parent, child = parents[i], children[i]
        count = menu.n_candidates[child]
        if menu.bit_of[parent, child] == 0 and count < MAX_CANDIDATES:
            menu.candidates[child, count] = parent
            menu.bit_of[parent, child] = 1 << count
            menu.n_candidates[child] += 1
            menu.users[parent, menu.n_users[parent]] = child
            menu.n_users[parent] += 1
            for entry in range(menu.size[child]):
                menu.status[child, entry] = FRESH


@kernel
def members(menu: Menu, child: int, mask: int) -> Ints:
    """The variables that `mask` stands for."""
    result = np.zeros(MAX_CANDIDATES + 1, np.int64)
    count = 0
    while mask:
        result[count] = menu.candidates[child, lowest_bit(mask)]
        count += 1
        mask &= mask - 1
    return result[:count]


@inner
def best_entry(menu: Menu, child: int, allowed: int) -> int:
    """The first entry within `allowed`, or the last one if a required parent is not allowed."""
    masks = menu.masks[child]
    for entry in range(menu.size[child]):
        if masks[entry] & ~allowed == 0:
            return entry
    return menu.size[child] - 1


@inner
def offer(menu: Menu, child: int, mask: int, value: float) -> None:
    """Add a parent set unless a subset is as good, and drop the supersets that it beats."""
    masks, scores, status = menu.masks[child], menu.scores[child], menu.status[child]
    size, place = menu.size[child], 0
    while place < size and scores[place] >= value - 1e-4:
        if masks[place] & ~mask == 0:
            return
        place += 1
    kept = place
    for entry in range(place, size):
        if masks[entry] & mask != mask:
            masks[kept], scores[kept], status[kept] = masks[entry], scores[entry], status[entry]
            kept += 1
    if kept == CAPACITY:
        # The last entry is the smallest parent set, which every order must be able to pick.
        kept -= 1
        masks[kept - 1], scores[kept - 1] = masks[kept], scores[kept]
        status[kept - 1] = status[kept]
        place = min(place, kept - 1)
    for entry in range(kept, place, -1):
        masks[entry], scores[entry] = masks[entry - 1], scores[entry - 1]
        status[entry] = status[entry - 1]
    masks[place], scores[place], status[place] = mask, value, FRESH
    menu.size[child] = kept + 1


@kernel
def expand(columns: Columns, score: Score, menu: Menu, child: int, mask: int) -> None:
    """Offer a parent set, and each better set that has one more candidate."""
    others = ((1 << menu.n_candidates[child]) - 1) & ~mask
    listed = members(menu, child, others)
    extras = np.zeros(len(listed) + 1, np.int64)
    extras[0] = len(menu.size)
    for i in range(len(listed)):
        extras[i + 1] = listed[i]
    values = score_extensions(columns, score, child, members(menu, child, mask), extras)
    offer(menu, child, mask, values[0])
    for i in range(1, len(extras)):
        if values[i] > values[0]:
            offer(menu, child, mask | menu.bit_of[extras[i], child], values[i])
    for entry in range(menu.size[child]):
        if menu.masks[child, entry] == mask:
            menu.status[child, entry] = EXPANDED


@kernel
def expand_wanted(columns: Columns, score: Score, menu: Menu, children: Ints) -> None:
    """Expand each wanted entry, and its subsets that lack one parent."""
    for child in children:
        wanted = np.zeros(menu.size[child], np.int64)
        n_wanted = 0
        for entry in range(menu.size[child]):
            if menu.status[child, entry] == WANTED:
                wanted[n_wanted] = menu.masks[child, entry]
                n_wanted += 1
        for mask in wanted[:n_wanted]:
            expand(columns, score, menu, child, mask)
            optional = mask & ~menu.required[child]
            while optional:
                subset = mask & ~(optional & -optional)
                if not _is_expanded(menu, child, subset):
                    expand(columns, score, menu, child, subset)
                optional &= optional - 1


@inner
def _is_expanded(menu: Menu, child: int, mask: int) -> bool:
    for entry in range(menu.size[child]):
        if menu.masks[child, entry] == mask:
            return bool(menu.status[child, entry] == EXPANDED)
    return False


@kernel
def descendants(menu: Menu, masks: Bits, source: int) -> Flags:
    """Which variables descend from `source`, itself included, when each takes its mask."""
    reached, stack = np.zeros(len(masks), np.bool_), np.zeros(len(masks), np.int64)
    reached[source], stack[0], height = True, source, 1
    while height:
        height -= 1
        parent = stack[height]
        for child in menu.users[parent, : menu.n_users[parent]]:
            if masks[child] & menu.bit_of[parent, child] and not reached[child]:
                reached[child], stack[height] = True, child
                height += 1
    return reached


@kernel
def offer_entry(menu: Menu, child: int, mask: int, value: float) -> None:
    """`offer`, for a parent set that was scored elsewhere."""
    offer(menu, child, mask, value)


def with_spare_variable(menu: Menu) -> Menu:
    """A copy with one more variable, which has no candidates yet and is nobody's."""
    n = len(menu.size)
    larger = empty_menu(n + 1)
    for source, target in zip(menu, larger, strict=True):
        target[tuple(map(slice, source.shape))] = source
    return larger
