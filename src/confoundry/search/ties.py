"""How the arcs around two variables would point if a hidden cause, not an arc, joined them.

The arc between the two is removed, and the other edges may turn or go. An orientation is valued
at its DAG's score plus the information that the two still share given their parents, which is
cheap and close to what the pair's own score would say.
"""

import numpy as np

from confoundry.kernels.arrays import Bits, Floats, Ints
from confoundry.kernels.bits import lowest_bit
from confoundry.kernels.columns import Columns
from confoundry.kernels.jit import inner, kernel
from confoundry.scores.pair_table import conditional_information, pair_table
from confoundry.search.order.moves import Rules, improve
from confoundry.search.order.parent_sets import Menu, descendants, members

_KICKS = 2
_SWEEPS = 3


@kernel
def orient_around(
    columns: Columns, menu: Menu, rules: Rules, start: Floats, around: Ints, anchors: Ints
) -> tuple[Floats, Bits, Floats, float, float]:
    """Turn each edge around the tied pair in turn, and keep the turns that raise the value.

    `around` lists the pair, earlier one first, then each edge at it as (member, neighbour).
    `anchors` lists the members that must end with a parent that the other lacks: without one, no
    data can tell the hidden cause from an arc out of that member.

    Returns the ranks, masks, scores and value of the best such orientation, and the best value
    of any.
    """
    a, b = around[0], around[1]
    # Pairs of masks and the information under them, since most turns meet the same few.
    seen, informations = (
        np.zeros((len(around) * _SWEEPS, 2), np.int64),
        np.zeros(len(around) * _SWEEPS),
    )
    n_seen, best_value, chosen_value = 0, -np.inf, -np.inf
    best, chosen = start, (start, np.zeros(0, np.int64), start)
    turn = idle = 0
    n_edges = len(around) // 2 - 1
    while turn <= _SWEEPS * n_edges and idle < max(n_edges, 1):
        ranks, masks, scores = _turn(menu, rules, best, around, turn)
        turn, idle = turn + 1, idle + (turn > 0)
        if ranks[a] != ranks[b] and (rules.tied[a] == b or _ancestral(menu, masks, a, b)):
            continue
        known = 0
        while known < n_seen and (seen[known, 0] != masks[a] or seen[known, 1] != masks[b]):
            known += 1
        if known == n_seen:
            seen[known, 0], seen[known, 1], n_seen = masks[a], masks[b], n_seen + 1
            first, second = _family(menu, a, masks[a]), _family(menu, b, masks[b])
            table = pair_table(columns.codes, columns.n_states, first, second)
            informations[known] = conditional_information(table)
        value = informations[known]
        for score in scores:
            value += score
        if value > chosen_value and _anchored(menu, masks, a, b, anchors):
            chosen, chosen_value = (ranks, masks, scores), value
        if value > best_value + 0.01:
            best, best_value, idle = ranks, value, 0
    return chosen[0], chosen[1], chosen[2], chosen_value, best_value


@kernel
def _turn(
    menu: Menu, rules: Rules, start: Floats, around: Ints, turn: int
) -> tuple[Floats, Bits, Floats]:
    """Turn 0 ties the pair; each later one reverses an edge at it."""
    ranks, pulls = start.copy(), np.zeros(2, np.int64)
    edge = 0 if turn == 0 else 2 + 2 * ((turn - 1) % (len(around) // 2 - 1))
    pulls[0], pulls[1] = around[edge], around[edge + 1]
    if ranks[pulls[1]] < ranks[pulls[0]]:
        pulls[0], pulls[1] = pulls[1], pulls[0]
    first, second = pulls[0], pulls[1]
    banned = rules.banned[second]
    rules.banned[second] |= menu.bit_of[first, second] & ~menu.required[second]
    focus, n_kicks = (around, _KICKS) if turn == 0 else (pulls, 0)
    masks, scores, _ = improve(menu, rules, ranks, pulls, focus, n_kicks, turn)
    rules.banned[second] = banned
    return ranks, masks, scores


@kernel
def _ancestral(menu: Menu, masks: Bits, a: int, b: int) -> bool:
    return bool(descendants(menu, masks, a)[b] or descendants(menu, masks, b)[a])


@kernel
def _family(menu: Menu, child: int, mask: int) -> Ints:
    parents = members(menu, child, mask)
    family = np.zeros(len(parents) + 1, np.int64)
    for i in range(len(parents)):
        family[i] = parents[i]
    family[-1] = child
    return family


@inner
def _anchored(menu: Menu, masks: Bits, a: int, b: int, anchors: Ints) -> bool:
    for v in anchors:
        other, mask = a + b - v, masks[v]
        while mask and menu.bit_of[menu.candidates[v, lowest_bit(mask)], other] & masks[other]:
            mask &= mask - 1
        if mask == 0:
            return False
    return True
