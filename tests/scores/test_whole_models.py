"""A model's score belongs to the model: it is bounded, and owes nothing to the way there."""

import numpy as np
import pytest

from confoundry.data.constraints import Constraints
from confoundry.models.families.tables import FULL, SHIFT
from confoundry.models.sample import Sample
from confoundry.models.structure import Family, districts_of
from confoundry.scores.scorer import Scorer, Settings
from confoundry.search.budget import Budget
from confoundry.search.hidden.models import TIE, Model, Models
from confoundry.search.order.search import OrderSearch
from tests.scores.districts import draw_columns, hidden, random_families, saturated_likelihood
from tests.scores.numeric_samples import sample_of_numbers

HUB = [hidden(-1), Family(2, (-1, 0)), Family(3, (-1, 1)), Family(4, (-1,)), Family(5, (-1,))]
SECOND = [hidden(-2), Family(5, (-2, -1)), Family(6, (-2,)), Family(7, (-2,))]
ROUTES = {
    "child by child": [HUB[:3], HUB[3:4], HUB[4:], SECOND],
    "the second first": [[SECOND[0], *SECOND[2:]], HUB[:4], SECOND[1:2]],
    "by more states": [[hidden(-1, states=4), *HUB[1:]], SECOND, HUB[:1]],
    "by another form": [HUB, [Family(2, (-1, 0), SHIFT)], SECOND, HUB[1:2]],
    "by a parent": [[hidden(-1, 0), *HUB[1:]], SECOND, HUB[:1]],
    "by a child too many": [HUB, [Family(1, (-1,))], SECOND, [Family(1, ())]],
    "by a node too many": [
        [*HUB, hidden(-3), Family(0, (-3,)), Family(4, (-3, -1))],
        SECOND,
        [Family(0, ()), HUB[3]],
    ],
}


def plain_model(sample):
    scorer = Scorer(sample, Settings(sparing=True))
    search = OrderSearch(scorer, Constraints.none(sample.n_variables), Budget(), 0)
    ordering = search.with_sparing_forms(search.run())
    return Models(search), Model({}, {}, ordering, ordering.total)


def as_sample(columns):
    return Sample(columns.codes[:-1], columns.n_states[:-1])


def at_the_end(route, sample):
    models, model = plain_model(sample)
    for changes in route:
        model = models.changed(model, changes)
    return models.refitted(model, -1)


@pytest.fixture(scope="module")
def samples():
    rng, families = np.random.default_rng(0), [*HUB, *SECOND]
    labels = as_sample(draw_columns(rng, families, [2, 2, 3, 3, 2, 3, 2, 3], 3000))
    values = rng.normal(size=(10, 2000))
    for family in {family.node: family for family in families}.values():
        values[family.node] += values[list(family.parents)].sum(axis=0)
    return {"labels": labels, "numbers": sample_of_numbers(*values[:8])}


@pytest.mark.parametrize("kind", ["labels", "numbers"])
@pytest.mark.parametrize("route", ROUTES)
def test_the_score_does_not_depend_on_the_moves_that_led_to_the_model(samples, kind, route):
    direct, roundabout = (at_the_end(r, samples[kind]) for r in ([HUB + SECOND], ROUTES[route]))
    assert roundabout.families == direct.families
    assert roundabout.score == pytest.approx(direct.score, abs=1e-6)


@pytest.mark.parametrize("kind", ["labels", "numbers"])
def test_the_score_does_not_depend_on_which_hidden_node_came_first(samples, kind):
    def other(v):
        return v if v >= 0 else -3 - v

    swapped = [
        f._replace(node=other(f.node), parents=()).plus(*map(other, f.parents))
        for f in HUB + SECOND
    ]
    first, second = (at_the_end([changes], samples[kind]) for changes in (HUB + SECOND, swapped))
    assert second.score == pytest.approx(first.score, abs=TIE)


@pytest.mark.parametrize("kind", ["labels", "numbers"])
def test_taking_a_hidden_variable_away_takes_its_gain_away(samples, kind):
    models, plain = plain_model(samples[kind])
    with_hub = models.changed(plain, HUB)
    undone = models.changed(with_hub, [family.less(-1) for family in HUB[1:]], n_kicks=30)
    assert (undone.families, undone.fits) == ({}, {})
    assert undone.score == pytest.approx(plain.score, abs=TIE)


@pytest.mark.parametrize("seed", range(20))
def test_no_model_scores_above_the_saturated_likelihood(seed):
    rng = np.random.default_rng(seed)
    truth = random_families(rng, 5)
    columns = draw_columns(rng, truth.values(), [2] * 5, 10_000)
    models, plain = plain_model(as_sample(columns))
    saturated = saturated_likelihood(columns, range(5))
    assert plain.score < saturated
    for families in (truth, random_families(rng, 5)):
        model = models.changed(plain, list(families.values()))
        assert set(model.fits) == set(districts_of(families))
        assert model.score < saturated


@pytest.mark.parametrize(
    "changes",
    [
        [hidden(-1, 2), *HUB[1:]],
        [hidden(-1), Family(2, (-1, 3)), Family(3, (-1, 2))],
        [Family(-2, (-1,), FULL, 2), hidden(-1, -2), *HUB[1:], *SECOND[1:]],
    ],
    ids=["through a hidden node", "among children", "among hidden nodes"],
)
def test_a_cycle_is_no_model(samples, changes):
    models, plain = plain_model(samples["labels"])
    assert models.changed(plain, changes) is None
