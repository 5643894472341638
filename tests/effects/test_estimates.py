from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from confoundry.data.constraints import Constraints
from confoundry.effects.analysis import analyse, crude
from confoundry.effects.answer import Route
from confoundry.effects.doubly_robust import adjusted
from confoundry.effects.question import Estimate, Question
from confoundry.effects.sensitivity import e_value, robustness_value
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import Hidden
from confoundry.graphs.extension import pattern_of
from tests.effects.worlds import table_of

LABEL, NUMBER = Question(0, 1, (0, 1)), Question(0, 1, (0, 1), numeric=True)
CHANCE = replace(LABEL, state=1)
FORK = [(0, 1), (2, 0), (2, 1)]


def known(size, arcs, hidden=()):
    """A graph that leaves no direction open. Node 0 is the cause, and node 1 the outcome."""
    graph = from_dag([f"v{v}" for v in range(size)], arcs, [Hidden(pair) for pair in hidden])
    return replace(graph, pag=pattern_of(size, arcs))


def coin(rng, chance):
    return (rng.random(len(chance)) < chance).astype(int)


def fork(rng, rows, **design):
    z = rng.normal(size=rows)
    x = coin(rng, expit(z))
    return table_of(x, x + 2 * z + rng.normal(size=rows), z, **design), known(3, FORK), LABEL, 1


def bent_dose(rng, rows):
    z = rng.normal(size=rows)
    x = z + rng.normal(size=rows)
    y = np.tanh(x) + z**2 + z + rng.normal(size=rows)
    return table_of(x, y, np.exp(z)), known(3, FORK), NUMBER, np.tanh(1)


def clustered(rng, rows):
    subjects = np.arange(rows) // 20
    z, luck = rng.normal(size=(2, rows // 20))
    x = coin(rng, expit(z))[subjects]
    y = x + (z + luck)[subjects] + rng.normal(size=rows)
    return table_of(x, y, z[subjects], subjects=subjects), known(3, FORK), LABEL, 1


def surveyed(rng, rows):
    """The group in which the effect is 4 is half of the people, and a fifth of the rows."""
    group = coin(rng, np.full(rows, 0.2))
    x = coin(rng, 0.3 + 0.4 * group)
    y = 4.0 * x * group + rng.normal(size=rows)
    return table_of(x, y, group, weights=1 + 3.0 * group), known(3, FORK), LABEL, 2


def with_blanks(rng, rows):
    """A later symptom decides who has an outcome, and the confounder has blanks at random."""
    z = rng.normal(size=rows)
    x = coin(rng, expit(z))
    y = x + z + rng.normal(size=rows)
    symptom = (y > 0.5).astype(int)
    y[rng.random(rows) < 0.7 * symptom] = z[rng.random(rows) < 0.3] = np.nan
    return table_of(x, y, z, symptom), known(4, [*FORK, (1, 3)]), LABEL, 1


def mediated(rng, rows):
    hidden = rng.normal(size=rows)
    x = hidden + rng.normal(size=rows)
    m = coin(rng, expit(2 * x))
    y = 2 * m + 2 * hidden + rng.normal(size=rows)
    return table_of(x, y, m), known(3, [(0, 2), (2, 1)], [(0, 1)]), NUMBER, 2 * (expit(2) - 0.5)


def mediated_labels(rng, rows):
    hidden = rng.integers(2, size=rows)
    x = coin(rng, 0.2 + 0.6 * hidden)
    m = coin(rng, 0.2 + 0.6 * x)
    y = coin(rng, 0.1 + 0.8 * m * hidden)
    return table_of(x, y, m), known(3, [(0, 2), (2, 1)], [(0, 1)]), CHANCE, 0.6 * 0.4


BESIDE_THE_DOOR = known(4, [(0, 2), (2, 3), (3, 1), (0, 1)], [(0, 3)])


def general_numbers(rng, rows):
    hidden, *noise = rng.normal(size=(5, rows))
    x = hidden + noise[0]
    b = (m := x + noise[1]) + 2 * hidden + noise[2]
    return table_of(x, b - x / 2 + noise[3], m, b), BESIDE_THE_DOOR, NUMBER, 0.5


def general_labels(rng, rows):
    hidden = rng.integers(2, size=rows)
    x = coin(rng, 0.2 + 0.6 * hidden)
    m = coin(rng, 0.2 + 0.6 * x)
    b = coin(rng, 0.1 + 0.3 * m + 0.5 * hidden)
    y = x + 4 * b + rng.normal(size=rows)
    return table_of(x, y, m, b), BESIDE_THE_DOOR, LABEL, 1 + 4 * 0.3 * 0.6


WORLDS = {
    **dict.fromkeys((fork, bent_dose, clustered, surveyed, with_blanks), Route.ADJUSTMENT),
    **dict.fromkeys((mediated, mediated_labels), Route.FRONT_DOOR),
    general_numbers: Route.LINEAR_FORMULA,
    general_labels: Route.FORMULA,
}


@pytest.mark.parametrize("world", WORLDS, ids=lambda world: world.__name__)
def test_intervals_hold_the_truth_and_are_no_wider_than_the_errors_ask(world):
    rng, errors, margins, crude_errors = np.random.default_rng(100), [], [], []
    for _ in range(50):
        table, graph, question, truth = world(rng, 1000)
        analysis = analyse(graph, table, question)
        assert analysis.answers[0].route is WORLDS[world]
        errors.append(analysis.estimate - truth)
        margins.append(np.ptp(analysis.interval) / 2)
        crude_errors.append(crude(table, question).value - truth)
    assert np.mean(np.abs(errors) <= margins) >= 0.86
    assert np.median(margins) < 3 * np.std(errors)
    assert abs(np.mean(errors)) < abs(np.mean(crude_errors)) / 2


@pytest.mark.parametrize("hard", ["cause", "outcome"])
def test_one_right_regression_is_enough(hard):
    """No term holds a product of three numbers."""
    rng = np.random.default_rng(100)
    z = rng.uniform(0, 2, size=(3, 40_000))
    easy, beyond = z.sum(axis=0) - 3, 4 * np.prod(z - 1, axis=0) + z[0] - 1
    x = coin(rng, expit(beyond if hard == "cause" else easy))
    y = x + 3 * (easy if hard == "cause" else beyond) + rng.normal(size=len(x))
    estimate = adjusted(table_of(x, y, *z), LABEL, (2, 3, 4), ())
    assert abs(estimate.value - 1) < estimate.margin < 0.2


def test_few_labels_give_the_stratified_estimate():
    rng = np.random.default_rng(100)
    z = rng.integers(3, size=20_000)
    x = coin(rng, np.array([0.2, 0.8, 0.4])[z])
    y = coin(rng, np.array([[0.1, 0.7], [0.6, 0.5], [0.3, 0.9]])[z, x])
    means = [sum(np.mean(z == s) * y[(z == s) & (x == v)].mean() for s in range(3)) for v in (0, 1)]
    assert adjusted(table_of(x, y, z), CHANCE, (2,), (2,)).levels == pytest.approx(means, abs=1e-4)


def test_a_dropped_arc_is_made_up_for_by_tiers_or_by_the_rows():
    table, _, _, truth = fork(np.random.default_rng(100), 2000)
    tiers = replace(Constraints.none(3), tiers=np.array([1, 2, 0]))
    by_tiers = analyse(known(3, []), table, LABEL, tiers)
    by_rows = analyse(known(3, [(2, 0), (0, 1)]), table, LABEL)
    assert by_tiers.answers[0].covariates.earlier == by_rows.answers[0].covariates.suspected == (2,)
    assert by_tiers.estimate == by_rows.estimate == pytest.approx(truth, abs=0.15)


def test_an_earlier_variable_that_would_open_a_path_is_left_out():
    table, *_ = fork(np.random.default_rng(100), 500)
    tiers = replace(Constraints.none(3), tiers=np.array([1, 2, 0]))
    [answer] = analyse(known(3, [(0, 1)], [(0, 2), (1, 2)]), table, LABEL, tiers).answers
    assert (answer.route, answer.covariates.all) == (Route.ADJUSTMENT, ())


def test_without_a_path_or_an_order_the_interval_allows_for_a_missed_arc():
    table, _, _, truth = fork(np.random.default_rng(100), 2000)
    analysis = analyse(known(3, FORK[1:]), table, LABEL)
    assert analysis.estimate == analysis.interval[0] == 0
    assert analysis.interval[1] > truth - 0.1


@pytest.mark.parametrize("labelled", [True, False])
def test_values_that_do_not_overlap_are_reported(labelled):
    rng = np.random.default_rng(100)
    z = rng.normal(size=3000)
    x = np.where(z > 0, 1, rng.integers(2, size=3000))
    table = table_of(x, x * (z < 0) + rng.normal(size=3000), (z > 0).astype(int) if labelled else z)
    estimate = adjusted(table, LABEL, (2,), (2,))
    assert estimate.rare == pytest.approx((0.45, 0), abs=0.1)
    assert not labelled or abs(estimate.value - 0.5) < estimate.margin


def test_a_hidden_cause_of_an_arc_gives_no_number_unless_the_cause_was_set():
    rng, bow = np.random.default_rng(100), known(2, [(0, 1)], [(0, 1)])
    hidden, was_set = rng.normal(size=4000), np.arange(4000) < 2000
    x = coin(rng, np.where(was_set, 0.5, expit(3 * hidden)))
    table = table_of(x, x + hidden)
    analysis = analyse(bow, table, LABEL)
    assert (analysis.estimate, analysis.interval) == (None, None)
    trial = analyse(bow, replace(table, intervened={0: was_set}), LABEL)
    assert trial.estimate == pytest.approx(1, abs=0.15)


def test_rows_in_which_the_outcome_was_set_are_left_out():
    table, graph, _, truth = fork(np.random.default_rng(100), 4000)
    was_set = np.arange(4000) < 2000
    table.numbers[1][was_set] = 0
    analysis = analyse(graph, replace(table, intervened={1: was_set}), LABEL)
    assert analysis.estimate == pytest.approx(truth, abs=0.15)


def test_an_open_direction_gives_an_estimate_only_where_most_dags_agree_on_an_effect():
    rng = np.random.default_rng(100)
    hub = rng.normal(size=2000)
    table = table_of(hub, *(hub + rng.normal(size=(5, 2000))))
    star = from_dag(table.names, [(0, leaf) for leaf in range(1, 6)])
    outwards = analyse(star, table, NUMBER)
    assert outwards.estimate == pytest.approx(1, abs=0.1)
    assert (outwards.groups[0].weight, outwards.interval[0]) == (pytest.approx(5 / 6), 0)
    inwards = analyse(star, table, replace(NUMBER, cause=1, outcome=0))
    assert (inwards.estimate, inwards.interval[0]) == (None, 0)


def test_the_robustness_value_is_the_strength_of_a_confounder_that_makes_the_whole_effect():
    rng = np.random.default_rng(100)
    hidden, *noise = rng.normal(size=(3, 50_000))
    estimate = adjusted(table_of(hidden + 2 * noise[0], hidden + 2 * noise[1]), NUMBER, (), ())
    # It explains a fifth of the cause, and given the cause a sixth of the outcome.
    assert 1 / 6 < robustness_value(estimate.value, estimate.fragility) < 1 / 5
    assert e_value(Estimate((0.1, 0.39), 0, 0)) == pytest.approx(7.26, abs=0.01)


@pytest.mark.parametrize("world", [fork, mediated_labels, general_labels])
def test_a_value_that_no_row_has_gets_no_answer(world):
    table, graph, question, _ = world(np.random.default_rng(100), 300)
    analysis = analyse(graph, table.take(np.flatnonzero(table.codes[0])), question)
    assert analysis.interval is None
    assert "fewer than two" in analysis.answers[0].obstacle
