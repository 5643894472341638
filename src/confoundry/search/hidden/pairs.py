"""Candidate pairs: which two variables may be confounded, and what their parents then are.

No EM is run here. A pair's gain is taken to be what the two tell of each other given all their
parents, which is about the most that a fit can give.
"""

from dataclasses import dataclass

import numpy as np

from confoundry.graphs.bitsets import as_set, members, union
from confoundry.graphs.causal import Pair
from confoundry.kernels.arrays import Floats
from confoundry.search.hidden.models import TIE
from confoundry.search.hidden.neighbourhood import Neighbourhood, Parents

# Among numbers the measures here miss what a curve shows, and a fit is cheap.
_SLACK_AMONG_NUMBERS = 12.0
_AFFORDABLE = 20.0  # nats that a turn may always lose


@dataclass
class Candidate:
    """The parents of the pair once the neighbours in `turned` are on its other side."""

    pair: Pair
    parents: tuple[Parents, Parents]
    gain: float
    turned: int = 0


def candidate_pairs(around: Neighbourhood, pairs: list[Pair]) -> list[Candidate]:
    """Those that deserve a fit, the most promising first."""
    if not pairs or around.search.budget.spent():
        return []
    slack = _SLACK_AMONG_NUMBERS * bool(around.search.scorer.sample.quantities)
    apart = [one for one in _best_turns(around, pairs) if one.gain > 2 - slack]
    found = apart + [
        one for a, b in pairs for arc in ((a, b), (b, a)) for one in _beside_path(around, *arc)
    ]
    cases = cases_against_arcs(around, found)
    cases += slack
    # Beside a path the later variable cannot be the cause.
    cases[len(apart) :, 1] = np.inf
    kept = [
        one
        for one, case in zip(found, cases.tolist(), strict=True)
        if all(
            case[side] > TIE or not around.search.allowed[one.pair[:: 1 - 2 * side]]
            for side in (0, 1)
        )
    ]
    return sorted(kept, key=lambda one: -one.gain)


def cases_against_arcs(around: Neighbourhood, candidates: list[Candidate]) -> Floats:
    """The nats against an arc out of the first variable of each pair, and out of the second.

    Under an arc A -> B, knowing A makes its parents tell less of B. Under a confounder, more.
    """
    families = []
    for one in candidates:
        for side in (0, 1):
            cause, effect, given = one.pair[side], one.pair[1 - side], one.parents[1 - side]
            wider = {*given, *one.parents[side], *members(around.spouses[cause])} - {effect}
            families += [(effect, given, cause), (effect, tuple(sorted(wider)), cause)]
    gains = np.array(around.told(families)).reshape(-1, 2, 2)
    return np.nan_to_num(gains[..., 1], neginf=0) - np.nan_to_num(gains[..., 0], neginf=0)


def _best_turns(around: Neighbourhood, pairs: list[Pair]) -> list[Candidate]:
    """Turn each edge at a pair alone, then together all that gained."""
    # A confounder leaves the later variable arcs from the other's neighbours, which go with it.
    around.search.expand(
        (b, members(around.parents[b] & ~around.joined[a] & ~(1 << a)))
        for pair in pairs
        for a, b in (pair, pair[::-1])
        if around.parents[b] & around.joined[a] and around.parents[b] >> a & 1
    )
    plain = {pair: _turned(around, pair, 0) for pair in pairs}
    singles = []
    for (a, b), before in plain.items():
        if around.search.budget.spent():
            return []
        children = as_set(
            v for v in members(around.children[a] | around.children[b]) if not around.spouses[v]
        )
        for v in members((around.parents[a] | around.parents[b] | children) & ~as_set((a, b))):
            one = _turned(around, (a, b), 1 << v)
            # A turn that loses more than the edge between the two is worth will not pay.
            if one.parents != before.parents and one.gain > before.gain + min(
                before.gain, -_AFFORDABLE
            ):
                singles.append(one)
    _add_dependence(around, [*plain.values(), *singles])
    helpful = dict.fromkeys(pairs, 0)
    for one in singles:
        helpful[one.pair] |= one.turned * (one.gain > plain[one.pair].gain)
    joint = [
        _turned(around, pair, turned) for pair, turned in helpful.items() if turned.bit_count() > 1
    ]
    _add_dependence(around, joint)
    ranked = sorted([*plain.values(), *singles, *joint], key=lambda one: one.gain)
    return list({one.pair: one for one in ranked if _has_witnesses(around, one)}.values())


def _turned(around: Neighbourhood, pair: Pair, turned: int) -> Candidate:
    """Each variable picks its best parents on its side of the pair."""
    before = ~union(around.descendants, as_set(pair))
    raised, lowered = turned & ~before, turned & before
    before = (before | raised) & ~union(around.descendants, lowered)
    gain = -around.search.scorer.arc_cost
    for v in members(turned):
        among = (
            before & ~around.descendants[v]
            if raised >> v & 1
            else ~around.descendants[v] | as_set(pair)
        )
        gain += around.best_parents(v, among)[1] - around.scores[v]
    # With a hidden parent already, a variable would pick its spouses to stand in for that.
    picks = [
        around.best_parents(v, before & (around.parents[v] | raised if around.spouses[v] else -1))
        for v in pair
    ]
    gain += sum(score - around.scores[v] for v, (_, score) in zip(pair, picks, strict=True))
    return Candidate(pair, (picks[0][0], picks[1][0]), gain, turned)


def _beside_path(around: Neighbourhood, a: int, b: int) -> list[Candidate]:
    """If a path leads from a to another parent of b, a confounder may spare b the rest."""
    kept = around.parents[b] & ~around.parents[a] & ~(1 << a)
    if kept & around.descendants[a] and around.parents[a] | around.spouses[a]:
        return [Candidate((a, b), (tuple(members(around.parents[a])), tuple(members(kept))), 0.0)]
    return []


def _add_dependence(around: Neighbourhood, candidates: list[Candidate]) -> None:
    families = [
        (one.pair[0], tuple(sorted({*one.parents[0], *one.parents[1]})), one.pair[1])
        for one in candidates
    ]
    gains = around.told(families)
    if around.search.scorer.sample.quantities:  # a curve may show one way round only
        turned = around.told([(b, given, a) for a, given, b in families])
        gains = [*map(max, gains, turned, strict=True)]
    for one, gain in zip(candidates, gains, strict=True):
        one.gain += gain


def _has_witnesses(around: Neighbourhood, one: Candidate) -> bool:
    """No data tell the pair from an arc out of a variable that has no cause of its own."""
    return all(
        (as_set(one.parents[side]) | around.spouses[one.pair[side]])
        & ~as_set(one.parents[1 - side])
        or not around.search.allowed[one.pair[:: 1 - 2 * side]]
        for side in (0, 1)
    )
