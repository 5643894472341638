import numpy as np
import pytest

from confoundry.graphs.bitsets import members
from confoundry.scores.family import make_score
from confoundry.scores.labels import LabelScorer
from confoundry.search.order import parent_sets
from tests.scores.naive import ints, random_columns
from tests.scores.single_family import score_family


def entries(sets):
    size = sets.size[0]
    return list(zip(sets.masks[0, :size].tolist(), sets.scores[0, :size].tolist(), strict=True))


@pytest.mark.parametrize("seed", range(10))
def test_a_list_holds_exactly_the_sets_without_a_better_subset(seed):
    rng, sets = np.random.default_rng(seed), parent_sets.empty_sets(1)
    offers = [
        (mask, float(rank + 30 * mask.bit_count()))
        for mask, rank in zip(rng.permutation(64).tolist(), rng.permutation(64) * 1.01, strict=True)
    ]
    for mask, value in offers * 2:
        parent_sets.offer(sets, 0, mask, value)
    undominated = [
        (mask, value)
        for mask, value in offers
        if not any(other & ~mask == 0 and better > value for other, better in offers)
    ]
    assert entries(sets) == sorted(undominated, key=lambda entry: -entry[1])


def test_a_full_list_keeps_its_best_and_the_empty_set():
    sets = parent_sets.empty_sets(1)
    parent_sets.offer(sets, 0, 0, -1.0)
    masks = [mask for mask in range(1 << 13) if mask.bit_count() == 6][: 2 * parent_sets.CAPACITY]
    for value, mask in zip(np.random.default_rng(0).permutation(len(masks)), masks, strict=True):
        parent_sets.offer(sets, 0, mask, float(value))
    values = [value for _, value in entries(sets)]
    assert len(values) == parent_sets.CAPACITY
    assert values == sorted(values, reverse=True)
    assert values[0] == len(masks) - 1
    assert entries(sets)[-1] == (0, -1.0)


def test_expanding_scores_each_entry_truly_even_with_every_bit_in_use():
    columns, sets = random_columns(0, [2] * 80, 500, copying=0.8), parent_sets.empty_sets(80)
    score = make_score(columns, "bic")
    parent_sets.add_candidates(sets, np.arange(1, 80), ints(*[0] * 79))
    assert sets.n_candidates[0] == parent_sets.MAX_CANDIDATES
    for mask in (0, 1 << parent_sets.MAX_CANDIDATES - 1):
        requests = parent_sets.as_requests(sets, ints(0), ints(mask))
        parent_sets.offer_answers(
            sets, ints(mask), requests, LabelScorer(columns, "bic", 1.0).full(requests)
        )
    assert sets.size[0] > 10
    for mask, value in entries(sets):
        parents = sets.candidates[0, list(members(mask))]
        assert value == pytest.approx(score_family(columns, score, 0, parents))
