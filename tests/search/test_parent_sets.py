import numpy as np
import pytest

from confoundry.scores.family import make_score, score_family
from confoundry.search.order import parent_sets as menus
from tests.scores.naive import ints, random_columns


def entries(menu):
    size = menu.size[0]
    return list(zip(menu.masks[0, :size].tolist(), menu.scores[0, :size].tolist(), strict=True))


@pytest.mark.parametrize("seed", range(10))
def test_a_menu_holds_exactly_the_sets_without_a_better_subset(seed):
    rng, menu = np.random.default_rng(seed), menus.empty_menu(1)
    offers = [
        (mask, float(rank + 30 * mask.bit_count()))
        for mask, rank in zip(rng.permutation(64).tolist(), rng.permutation(64) * 1.01, strict=True)
    ]
    for mask, value in offers * 2:
        menus.offer_entry(menu, 0, mask, value)
    undominated = [
        (mask, value)
        for mask, value in offers
        if not any(other & ~mask == 0 and better > value for other, better in offers)
    ]
    assert entries(menu) == sorted(undominated, key=lambda entry: -entry[1])


def test_a_full_menu_keeps_its_best_and_the_empty_set():
    menu = menus.empty_menu(1)
    menus.offer_entry(menu, 0, 0, -1.0)
    masks = [mask for mask in range(1 << 13) if mask.bit_count() == 6][: 2 * menus.CAPACITY]
    for value, mask in zip(np.random.default_rng(0).permutation(len(masks)), masks, strict=True):
        menus.offer_entry(menu, 0, mask, float(value))
    values = [value for _, value in entries(menu)]
    assert len(values) == menus.CAPACITY
    assert values == sorted(values, reverse=True)
    assert values[0] == len(masks) - 1
    assert entries(menu)[-1] == (0, -1.0)


def test_expanding_scores_each_entry_truly_even_with_every_bit_in_use():
    columns, menu = random_columns(0, [2] * 80, 500, copying=0.8), menus.empty_menu(80)
    score = make_score(columns, "bic")
    menus.add_candidates(menu, np.arange(1, 80), ints(*[0] * 79))
    assert menu.n_candidates[0] == menus.MAX_CANDIDATES
    for mask in (0, 1 << menus.MAX_CANDIDATES - 1):
        menus.expand(columns, score, menu, 0, mask)
    assert menu.size[0] > 10
    for mask, value in entries(menu):
        assert value == pytest.approx(score_family(columns, score, 0, menus.members(menu, 0, mask)))
