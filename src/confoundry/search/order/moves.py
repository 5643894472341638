"""Moves in the space of variable orders, where each variable takes its best parent set.

An order is a real rank for each variable, so a move changes one number."""

from typing import NamedTuple

import numpy as np

from confoundry.kernels.arrays import Bits, Flags, Floats, Ints
from confoundry.kernels.bits import lowest_bit, scramble, uniform
from confoundry.kernels.jit import inner, kernel
from confoundry.search.order.parent_sets import (
    EXPANDED,
    FRESH,
    MAX_CANDIDATES,
    WANTED,
    ParentSets,
    best_entry,
)

_TOLERANCE = 1e-3
_NEAR_MISS = 15.0


class Rules(NamedTuple):
    """`precedes[a, b]`: a must come before b (empty if nothing must). `banned` holds masks."""

    precedes: Flags
    banned: Bits


class _Walk(NamedTuple):
    """The state of a search. `counters` holds the stack's height and the random stream."""

    ranks: Floats
    earlier: Bits
    entries: Ints
    stack: Ints
    stacked: Flags
    counters: Ints
    places: Floats
    gains: Floats
    group: Ints


@kernel
def improve(
    sets: ParentSets,
    rules: Rules,
    ranks: Floats,
    pulls: Ints,
    focus: Ints,
    n_kicks: int,
    seed: int,
    wanting: bool,
) -> tuple[Bits, Floats, bool]:
    """Improve `ranks` in place around `focus`; return each variable's parents and their score,
    and whether any of those parent sets is still to be expanded, which `wanting` asks for.

    `pulls` holds pairs, flattened: the second of each is first brought before the first.
    After a descent, each kick reverses a few arcs near one variable of
    the focus, descends again, and is undone if that ends worse.
    """
    n = len(ranks)
    room = n + MAX_CANDIDATES + 1
    walk = _Walk(
        ranks,
        np.zeros(n, np.int64),
        np.zeros(n, np.int64),
        np.zeros(n, np.int64),
        np.zeros(n, np.bool_),
        np.zeros(2, np.int64),
        np.zeros(room),
        np.zeros(room),
        np.zeros(n, np.int64),
    )
    walk.counters[1] = scramble(seed)
    saved = np.zeros(n), np.zeros(n, np.int64), np.zeros(n, np.int64)
    _start(sets, rules, walk, pulls, focus)
    _kick_and_descend(sets, rules, walk, focus, n_kicks, saved)
    parents, scores = np.zeros(n, np.int64), np.zeros(n)
    incomplete = False
    for v in range(n):
        parents[v], scores[v] = sets.masks[v, walk.entries[v]], sets.scores[v, walk.entries[v]]
        if wanting:
            _want(sets, v, walk.entries[v])
        incomplete |= sets.status[v, walk.entries[v]] != EXPANDED
    return parents, scores, incomplete


@inner
def _start(sets: ParentSets, rules: Rules, walk: _Walk, pulls: Ints, focus: Ints) -> None:
    for v in range(len(walk.ranks)):
        walk.earlier[v] = _candidates_before(sets, walk.ranks, v, walk.ranks[v])
        walk.entries[v] = best_entry(sets, v, walk.earlier[v] & ~rules.banned[v])
    for v in focus:
        _push(walk, v)
    for i in range(0, len(pulls), 2):
        if walk.ranks[pulls[i]] < walk.ranks[pulls[i + 1]]:
            _tuck(sets, rules, walk, pulls[i], pulls[i + 1], -1)
        if walk.ranks[pulls[i]] < walk.ranks[pulls[i + 1]]:  # a rule holds one of its parents back
            _tuck(sets, rules, walk, pulls[i], pulls[i + 1], 0)
    _descend(sets, rules, walk)


@inner
def _kick_and_descend(
    sets: ParentSets,
    rules: Rules,
    walk: _Walk,
    focus: Ints,
    n_kicks: int,
    saved: tuple[Floats, Bits, Ints],
) -> None:
    ranks, earlier, entries = saved
    for _ in range(n_kicks):
        for v in range(len(ranks)):
            ranks[v], earlier[v], entries[v] = walk.ranks[v], walk.earlier[v], walk.entries[v]
        v = focus[int(_draw(walk) * len(focus))]
        for _ in range(1 + int(_draw(walk) * 4)):
            other = _random_neighbour(sets, walk, v)
            if walk.ranks[other] < walk.ranks[v]:
                _tuck(sets, rules, walk, other, v, -1)
            elif walk.ranks[other] > walk.ranks[v]:
                _tuck(sets, rules, walk, v, other, -1)
            if _draw(walk) < 0.5:
                v = other
        _descend(sets, rules, walk)
        gain = 0.0
        for v in range(len(ranks)):
            if walk.entries[v] != entries[v]:
                gain += sets.scores[v, walk.entries[v]] - sets.scores[v, entries[v]]
        if gain < -_TOLERANCE:
            for v in range(len(ranks)):
                if gain > -_NEAR_MISS and walk.entries[v] != entries[v]:
                    _want(sets, v, walk.entries[v])
                walk.ranks[v], walk.earlier[v], walk.entries[v] = ranks[v], earlier[v], entries[v]


@inner
def _want(sets: ParentSets, v: int, entry: int) -> None:
    if sets.status[v, entry] == FRESH:
        sets.status[v, entry] = WANTED


@inner
def _draw(walk: _Walk) -> float:
    walk.counters[1] += 1
    return uniform(walk.counters[1])


@inner
def _push(walk: _Walk, v: int) -> None:
    if not walk.stacked[v]:
        walk.stacked[v] = True
        walk.stack[walk.counters[0]] = v
        walk.counters[0] += 1


@inner
def _descend(sets: ParentSets, rules: Rules, walk: _Walk) -> None:
    """Move the stacked variables, in random order, until none gains by moving."""
    while walk.counters[0] > 0:
        pick = int(_draw(walk) * walk.counters[0])
        v = walk.stack[pick]
        walk.counters[0] -= 1
        walk.stack[pick] = walk.stack[walk.counters[0]]
        rank = _best_rank(sets, rules, walk, v)
        if rank != walk.ranks[v]:
            walk.ranks[v] = rank
            _refresh(sets, rules, walk, v)
        walk.stacked[v] = False


@inner
def _candidates_before(sets: ParentSets, ranks: Floats, v: int, rank: float) -> int:
    mask = 0
    for bit in range(sets.n_candidates[v]):
        mask |= int(ranks[np.uint64(sets.candidates[v, bit])] < rank) << bit
    return mask


@inner
def _refresh(sets: ParentSets, rules: Rules, walk: _Walk, v: int) -> None:
    """Bring the choices of v, and of those who may pick v, up to date with its rank."""
    _choose(sets, rules, walk, v, _candidates_before(sets, walk.ranks, v, walk.ranks[v]))
    for user in sets.users[v, : sets.n_users[v]]:
        bit = sets.bit_of[v, user]
        if (walk.earlier[user] & bit != 0) != (walk.ranks[v] < walk.ranks[user]):
            _choose(sets, rules, walk, user, walk.earlier[user] ^ bit)


@inner
def _choose(sets: ParentSets, rules: Rules, walk: _Walk, v: int, earlier: int) -> None:
    walk.earlier[v] = earlier
    entry = best_entry(sets, v, earlier & ~rules.banned[v])
    if entry != walk.entries[v]:
        touched = sets.masks[v, entry] | sets.masks[v, walk.entries[v]]
        walk.entries[v] = entry
        _push(walk, v)
        while touched:
            _push(walk, sets.candidates[v, lowest_bit(touched)])
            touched &= touched - 1


@inner
def _best_rank(sets: ParentSets, rules: Rules, walk: _Walk, v: int) -> float:
    """The best rank for v. The score steps by `gains[i]` at `places[i]`."""
    ranks = walk.ranks
    n_steps = _user_steps(sets, rules, walk, v, _own_steps(sets, rules, walk, v))
    lowest, highest = -np.inf, np.inf
    for other in range(len(rules.precedes)):
        if rules.precedes[other, v]:
            lowest = max(lowest, ranks[other])
        if rules.precedes[v, other]:
            highest = min(highest, ranks[other])
    total, current, best, left, right = 0.0, 0.0, -np.inf, 0.0, 0.0
    for step in range(n_steps + 1):
        low = max(walk.places[step - 1], lowest) if step else lowest
        high = min(walk.places[step], highest) if step < n_steps else highest
        if high - low > 1e-9 and total > best:
            best, left, right = total, low, high
        if step < n_steps:
            total += walk.gains[step]
            if walk.places[step] < ranks[v]:
                current = total
    if best <= current + _TOLERANCE:
        return ranks[v]
    left = right - 1 if left == -np.inf else left
    right = left + 1 if right == np.inf else right
    return left + (0.25 + 0.5 * _draw(walk)) * (right - left)


@inner
def _add_step(walk: _Walk, n_steps: int, place: float, gain: float) -> int:
    step = n_steps
    while step > 0 and walk.places[step - 1] > place:
        walk.places[step], walk.gains[step] = walk.places[step - 1], walk.gains[step - 1]
        step -= 1
    walk.places[step], walk.gains[step] = place, gain
    return n_steps + 1


@inner
def _own_steps(sets: ParentSets, rules: Rules, walk: _Walk, v: int) -> int:
    """What v gains as it moves past the last parent of each better entry."""
    barred, n_steps = rules.banned[v], 0
    excluded, better, place = barred, -1, 0.0
    masks = sets.masks[v]
    for entry in range(sets.size[v]):
        mask = masks[entry]
        if mask & excluded == 0:
            if better >= 0:
                gain = sets.scores[v, better] - sets.scores[v, entry]
                n_steps = _add_step(walk, n_steps, place, gain)
            better, place = entry, -np.inf
            while mask:
                place = max(place, walk.ranks[sets.candidates[v, lowest_bit(mask)]])
                mask &= mask - 1
            excluded = barred | ~_candidates_before(sets, walk.ranks, v, place)
    return n_steps


@inner
def _user_steps(sets: ParentSets, rules: Rules, walk: _Walk, v: int, n_steps: int) -> int:
    """What each variable that may pick v loses as v moves past it."""
    for user in sets.users[v, : sets.n_users[v]]:
        bits = sets.bit_of[v, user]
        within = without = walk.entries[user]
        if walk.ranks[v] >= walk.ranks[user]:
            within = best_entry(sets, user, (walk.earlier[user] | bits) & ~rules.banned[user])
        elif sets.masks[user, within] & bits:
            without = best_entry(sets, user, walk.earlier[user] & ~bits & ~rules.banned[user])
        if within != without:
            loss = sets.scores[user, without] - sets.scores[user, within]
            n_steps = _add_step(walk, n_steps, walk.ranks[user], loss)
    return n_steps


@inner
def _random_neighbour(sets: ParentSets, walk: _Walk, v: int) -> int:
    """A parent or child of v, or v itself if it has none."""
    count, mask = 0, sets.masks[v, walk.entries[v]]
    while mask:
        walk.group[count] = sets.candidates[v, lowest_bit(mask)]
        count += 1
        mask &= mask - 1
    for user in sets.users[v, : sets.n_users[v]]:
        if sets.masks[user, walk.entries[user]] & sets.bit_of[v, user]:
            walk.group[count] = user
            count += 1
    return walk.group[int(_draw(walk) * count)] if count else v


@inner
def _tuck(sets: ParentSets, rules: Rules, walk: _Walk, first: int, second: int, kept: int) -> None:
    """Bring `second` just before `first`, with what must precede it, and with its ancestors in
    between unless the mask `kept` is 0."""
    ranks, group, rank = walk.ranks, walk.group, walk.ranks[first]
    floor = rank - 1
    for v in range(len(ranks)):
        if floor < ranks[v] < rank:
            floor = ranks[v]
    group[0], size, done, span = second, 1, 0, ranks[second] - rank
    while done < size:
        v = group[done]
        done += 1
        mask = sets.masks[v, walk.entries[v]] & kept
        while mask:
            size = _enlist(walk, size, sets.candidates[v, lowest_bit(mask)], rank)
            mask &= mask - 1
        for other in range(len(rules.precedes)):
            if rules.precedes[other, v]:
                if ranks[other] == rank:
                    return
                size = _enlist(walk, size, other, rank)
    if rank - floor < 1e-6:
        return
    # Squeezed too far, two ranks would round to one, and the order that a rule gives be lost.
    for a in group[: size if len(rules.precedes) else 0]:
        for b in group[:size]:
            if rules.precedes[a, b] and abs(ranks[b] - ranks[a]) * (rank - floor) < 1e-11 * span:
                return
    for v in group[:size]:
        ranks[v] = floor + (rank - floor) * (0.1 + 0.8 * (ranks[v] - rank) / span)
    for v in group[:size]:
        _refresh(sets, rules, walk, v)


@inner
def _enlist(walk: _Walk, size: int, v: int, above: float) -> int:
    if walk.ranks[v] <= above:
        return size
    for member in walk.group[:size]:
        if member == v:
            return size
    walk.group[size] = v
    return size + 1
