"""The parent sets scored so far that some order of the variables would pick.

A search over orders only reads them, and marks the entries whose neighbours it would like to see.
Those are then listed, scored in bulk, and offered.
"""

from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Bits, Floats, Ints
from confoundry.kernels.jit import inner, kernel
from confoundry.scores.requests import Requests

MAX_CANDIDATES = 63
CAPACITY = 512
FRESH, WANTED, EXPANDED = 0, 1, 2


class ParentSets(NamedTuple):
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


def empty_sets(n_variables: int) -> ParentSets:
    def zeros(*shape: int) -> Ints:
        return np.zeros((n_variables, *shape), np.int64)

    return ParentSets(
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
def add_candidates(sets: ParentSets, parents: Ints, children: Ints) -> None:
    """Let `parents[i]` be tried as a parent of `children[i]`, while there is room."""
    for i in range(len(parents)):
        parent, child = parents[i], children[i]
        count = sets.n_candidates[child]
        if sets.bit_of[parent, child] == 0 and count < MAX_CANDIDATES:
            sets.candidates[child, count] = parent
            sets.bit_of[parent, child] = 1 << count
            sets.n_candidates[child] += 1
            sets.users[parent, sets.n_users[parent]] = child
            sets.n_users[parent] += 1
            for entry in range(sets.size[child]):
                sets.status[child, entry] = FRESH


@inner
def best_entry(sets: ParentSets, child: int, allowed: int) -> int:
    """The first entry within `allowed`, or the last one if a required parent is not allowed."""
    masks = sets.masks[child]
    for entry in range(sets.size[child]):
        if masks[entry] & ~allowed == 0:
            return entry
    return sets.size[child] - 1


@kernel
def best_among(sets: ParentSets, child: int, among: bytes) -> tuple[int, float]:
    """The mask and score of the best entry within a set of variables, given as its bytes."""
    allowed = 0
    for bit in range(sets.n_candidates[child]):
        v = sets.candidates[child, bit]
        allowed |= (np.int64(among[v >> 3]) >> (v & 7) & 1) << bit
    entry = best_entry(sets, child, allowed)
    return sets.masks[child, entry], sets.scores[child, entry]


@kernel
def offer(sets: ParentSets, child: int, mask: int, value: float) -> None:
    """Add a parent set unless a subset is as good, and drop the supersets that it beats."""
    masks, scores, status = sets.masks[child], sets.scores[child], sets.status[child]
    size, place = sets.size[child], 0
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
    sets.size[child] = kept + 1


@kernel
def list_wanted(sets: ParentSets) -> tuple[Ints, Bits]:
    """The child and the mask of each wanted entry, and of its subsets that lack one parent."""
    room = 0
    for child in range(len(sets.size)):
        for entry in range(sets.size[child]):
            if sets.status[child, entry] == WANTED:
                room += 1 + sets.n_candidates[child]
    children, masks, count = np.zeros(room, np.int64), np.zeros(room, np.int64), 0
    for child in range(len(sets.size)):
        first = count
        for entry in range(sets.size[child]):
            if sets.status[child, entry] != WANTED:
                continue
            subset = mask = sets.masks[child, entry]
            optional = mask & ~sets.required[child]
            while True:
                known = _is_expanded(sets, child, subset)
                for earlier in masks[first:count]:
                    known |= earlier == subset
                children[count], masks[count], count = child, subset, count + (not known)
                if not optional:
                    break
                subset, optional = mask & ~(optional & -optional), optional & (optional - 1)
    return children[:count], masks[:count]


@kernel
def as_requests(sets: ParentSets, children: Ints, masks: Bits) -> Requests:
    """Each of these families, and the same with each other candidate as one more parent."""
    variables = np.zeros((len(children), 1 + MAX_CANDIDATES), np.int64)
    n_parents, n_extras = np.zeros(len(children), np.int64), np.zeros(len(children), np.int64)
    for i in range(len(children)):
        child, place = children[i], 1
        variables[i, 0] = child
        for inside in (1, 0):
            for bit in range(sets.n_candidates[child]):
                if masks[i] >> bit & 1 == inside:
                    variables[i, place], place = sets.candidates[child, bit], place + 1
                    n_parents[i], n_extras[i] = n_parents[i] + inside, n_extras[i] + 1 - inside
    return Requests(variables, n_parents, n_extras)


@kernel
def offer_answers(sets: ParentSets, masks: Bits, requests: Requests, values: Floats) -> None:
    """Offer each family that was scored, and each better one that has one more parent."""
    for i in range(len(masks)):
        child, mask = requests.variables[i, 0], masks[i]
        if values[i, 0] == -np.inf:
            continue
        offer(sets, child, mask, values[i, 0])
        for j in range(1, 1 + requests.n_extras[i]):
            if values[i, j] > values[i, 0]:
                extra = requests.variables[i, requests.n_parents[i] + j]
                offer(sets, child, mask | sets.bit_of[extra, child], values[i, j])
        for entry in range(sets.size[child]):
            if sets.masks[child, entry] == mask:
                sets.status[child, entry] = EXPANDED


@inner
def _is_expanded(sets: ParentSets, child: int, mask: int) -> bool:
    for entry in range(sets.size[child]):
        if sets.masks[child, entry] == mask:
            return bool(sets.status[child, entry] == EXPANDED)
    return False
