"""`latent` on numeric and mixed tables."""

import itertools
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from confoundry.data.constraints import Constraints
from confoundry.data.encoding.cleaning import clean
from confoundry.methods.latent import Latent
from confoundry.methods.protocol import Task
from confoundry.metrics.compare import compare
from confoundry.models.structure import Family
from confoundry.scores import continuous
from confoundry.scores.scorer import Scorer
from confoundry.search import budget
from confoundry.search.hidden.models import Model, Models
from confoundry.search.order.search import OrderSearch
from confoundry.simulate.model import ModelSpec, build_model
from confoundry.simulate.sampling import sample
from tests.methods.frames import (
    answer,
    arcs,
    arcs_of,
    claims,
    edges,
    learn,
    linear,
    marks,
    undirected,
)
from tests.methods.random_knowledge import assert_obeys, random_knowledge
from tests.methods.worlds import full_dag, random_world
from tests.scores.numeric_samples import sample_of_numbers

WORLD = {"l": "", "C": "", "D": "", "A": "Cl", "B": "Dl", "E": "B", "F": "", "G": "F", "H": "EG"}
LOADINGS = np.array([0.8, 0.75, -0.7, 0.65, 0.6, -0.55, 0.5])

few_seeds = pytest.mark.parametrize("seed", range(3))


def star(centre, frame):
    return undirected((centre, name) for name in frame if name != centre)


@few_seeds
def test_a_measured_cause_is_not_taken_for_a_hidden_one(seed):
    rng = np.random.default_rng(seed)
    heat = rng.normal(14, 8, 3000)
    slopes = {"ice_cream": 30, "gas": -4, "ozone": 1.5, "swimmers": 9, "colds": -0.2}
    frame = pd.DataFrame({name: k * (heat + rng.normal(0, 7, 3000)) for name, k in slopes.items()})
    result = learn(frame.assign(heat=heat).round(1))
    assert (edges(result), claims(result)) == (star("heat", frame), [])


@few_seeds
@pytest.mark.parametrize(("n_rows", "decimals"), [(800, 0), (5000, 0), (5000, 2)])
def test_age_explains_its_diagnoses(seed, n_rows, decimals):
    rng = np.random.default_rng(seed)
    age = rng.uniform(20, 90, n_rows).round(decimals)
    onsets = {"cataract": (70, 8), "gout": (60, 14), "arthritis": (55, 10), "acne": (30, -12)}
    frame = pd.DataFrame({k: answer(rng, (age - at) / pace) for k, (at, pace) in onsets.items()})
    result = learn(frame.assign(age=age))
    assert (edges(result), claims(result)) == (star("age", frame), [])


@few_seeds
def test_a_numeric_collider_directs_its_arcs_and_those_after_it(seed):
    world = {"A": "", "B": "", "C": "", "S": "ABC", "X": "S", "Y": "S", "Z": "S"}
    result = learn(linear(world, 2000, seed) * [1, -20, 0.01, 5, 1, -1, 300])
    assert (arcs(result), claims(result)) == (arcs_of(world), [])
    assert marks(result, "A", "S") == ("circle", "arrow")
    assert marks(result, "S", "X") == ("tail", "arrow")


@pytest.fixture(scope="module", params=range(2))
def questionnaire(request):
    """Seven items on a scale of seven points, two of them worded the other way round."""
    rng = np.random.default_rng(request.param)
    trait = rng.normal(size=2000)
    leanings = np.outer(trait, LOADINGS) + rng.normal(size=(2000, 7)) * np.sqrt(1 - LOADINGS**2)
    frame = pd.DataFrame(1 + np.digitize(leanings, np.linspace(-1.5, 1.5, 6))).add_prefix("item")
    return frame, trait, learn(frame)


def test_a_questionnaire_has_one_trait_with_its_loadings(questionnaire):
    frame, _, result = questionnaire
    assert (claims(result), arcs(result)) == ([list(frame)], set())
    (trait,) = result.graph.hidden
    assert trait.continuous
    np.testing.assert_allclose(trait.loadings, LOADINGS, atol=0.07)


def test_the_factor_scores_are_the_expected_trait(questionnaire):
    _, trait, result = questionnaire
    scores = result.posterior()["L1", "score"]
    information = (LOADINGS**2 / (1 - LOADINGS**2)).sum()
    assert np.corrcoef(scores, trait)[0, 1] > np.sqrt(information / (1 + information)) - 0.03
    assert np.polyfit(scores, trait, 1) == pytest.approx([1, 0], abs=0.07)


def test_new_rows_with_blanks_get_scores_from_what_they_answered(questionnaire):
    frame, trait, result = questionnaire
    whole = result.posterior()["L1", "score"]
    np.testing.assert_allclose(result.posterior(frame[50:60])["L1", "score"], whole[50:60])
    partial = result.posterior(frame.assign(item0=np.nan, item2=np.nan))["L1", "score"]
    assert 0.75 < np.corrcoef(partial, trait)[0, 1] < np.corrcoef(whole, trait)[0, 1]
    assert np.polyfit(partial, trait, 1)[0] == pytest.approx(1, abs=0.07)


@few_seeds
def test_correlated_traits_each_get_their_own_factor(seed):
    rng = np.random.default_rng(seed)
    traits = rng.normal(size=(4, 1500)) + 0.6 * rng.normal(size=1500)
    items = {
        f"{name}{k}": np.digitize(sign * trait + 1.2 * rng.normal(size=1500), [-2, -0.7, 0.7, 2])
        for name, trait in zip("pqrs", traits, strict=True)
        for k, sign in enumerate([1, -1, 1, 1])
    }
    result = learn(pd.DataFrame(items))
    assert claims(result) == [[f"{name}{k}" for k in range(4)] for name in "pqrs"]
    assert len(arcs(result)) <= 1  # of 120 pairs, chance may join one
    assert sum(len(hidden.parents) for hidden in result.graph.hidden) >= 3


def test_many_small_dependences_raise_the_penalty_and_say_so():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(3000, 20))
    plain, smeared = (noise @ (np.eye(20) + k * rng.normal(size=(20, 20))) for k in (0, 0.022))
    results = [learn(pd.DataFrame(values).add_prefix("x")) for values in (plain, smeared)]
    assert [any("small dependences" in note for note in r.notes) for r in results] == [False, True]


def test_a_reversible_arc_deep_in_a_chain_has_no_direction_margin():
    chain = {"A": "", "B": "A", "C": "B", "D": "C", "E": "D", "F": "E", "G": "F"}
    margins = learn(linear(chain, 3000)).graph.margins.values()
    assert len(margins) == 6 and all(one.direction < 0.01 < 100 < one.arc for one in margins)


def test_a_time_limit_that_one_pass_would_break_leaves_out_rows(monkeypatch):
    monkeypatch.setattr(budget.Budget, "affordable", lambda self, pilot, share: 2.0)
    result = learn(linear({"A": "", "B": "A", "C": "B"}, 12_000), time_limit=600)
    assert result.cut_short and any("only 4,000 of the rows" in note for note in result.notes)
    assert edges(result) == undirected(["AB", "BC"])


RECORDS = {
    "counts": lambda rng, mean: rng.poisson(np.exp(1 + 0.6 * np.clip(mean, -3, 3))),
    "a spike at zero": lambda rng, mean: np.maximum(rng.normal(mean), 0) ** 1.5,
    "a ceiling": lambda rng, mean: np.minimum(rng.normal(mean), 0.7),
}


@pytest.mark.parametrize("record", RECORDS)
@pytest.mark.parametrize("seed", range(2))
def test_awkward_numbers_make_no_false_edges(record, seed):
    world = {"P": "", "Q": "P", "R": "Q", "S": "", "T": "RS", "U": "T", "V": "Q"}
    rng, values = np.random.default_rng([seed, 7]), {}
    for v, parents in world.items():
        causes = ((values[p] - values[p].mean()) / values[p].std() for p in parents)
        values[v] = RECORDS[record](rng, 0.8 * sum(causes, np.zeros(8000)))
    result = learn(pd.DataFrame(values))
    assert (claims(result), edges(result)) == ([], undirected(arcs_of(world)))


def test_an_arc_between_factors_makes_no_cycle():
    """X causes the first factor and is caused by an item of the second, so that may not follow."""
    world = {"m": "", "D": "m", "E": "m", "F": "m", "X": "D", "l": "X"} | dict.fromkeys("ABC", "l")
    frame = linear(world, 2000)
    d, e, f, x, a, b, c = range(7)
    scorer = Scorer(sample_of_numbers(*frame.to_numpy().T))
    orders = OrderSearch(scorer, Constraints.none(7), budget.Budget(), 0)
    ordering, models = orders.run(), Models(orders)
    families = [Family(-1, (x,), states=2), Family(-2, (), states=2)]
    families += [Family(v, (-1,)) for v in (a, b, c)] + [Family(v, (-2,)) for v in (d, e, f)]
    model = models.changed(Model({}, {}, ordering, ordering.total), families)
    assert models.arcs(model)[d, x]
    linked = models.changed(model, [families[1].plus(-1)])
    assert not models.arcs(linked)[d, x]


@few_seeds
def test_noise_that_is_not_normal_is_not_bent_into_edges(seed):
    model = build_model(ModelSpec("child", columns="tangled", latents=0, seed=100 + seed))
    counts = compare(model.truth, Latent().fit(Task(sample(model, 3000))).graph)
    assert counts["adjacency_claimed"] - counts["adjacency_correct"] <= 2
    assert counts["adjacency_found"] >= counts["adjacency_true"] - 2
    assert not counts["false_hidden"]


def table_of(kind, seed):
    frame, rng = linear(WORLD, 1500, seed), np.random.default_rng([seed, 1])
    if kind != "numeric":
        bands = np.digitize(frame.G + rng.logistic(size=1500) / 2, [-0.7, 0.7])
        frame = frame.assign(G=np.array(["low", "mid", "top"])[bands], H=answer(rng, frame.H))
        frame["E"] = np.exp(frame.E / 2)
    return frame.mask(rng.random(frame.shape) < 0.04 * (kind == "blanks"))


def findings(result):
    pag = {pair: marks(result, *pair) for pair in map(tuple, map(sorted, edges(result)))}
    return arcs(result), claims(result), pag


@pytest.mark.parametrize("kind", ["numeric", "mixed", "blanks"])
@few_seeds
def test_units_do_not_change_the_graph(kind, seed):
    frame = table_of(kind, seed)
    converted = frame.assign(A=frame.A * 1.8 + 32, C=frame.C * 1e-6, E=frame.E * 2.54e7)
    assert findings(learn(converted)) == findings(learn(frame))


@pytest.mark.parametrize("kind", ["numeric", "mixed", "blanks"])
@pytest.mark.parametrize("seed", range(2))
def test_order_and_label_names_do_not_change_the_graph(kind, seed):
    frame = table_of(kind, seed)
    expected = findings(learn(frame))
    assert ["A", "B"] in expected[1] and len(expected[0]) >= 4
    shuffled = frame.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    assert findings(learn(shuffled)) == expected
    if kind != "numeric":
        renamed = frame.replace({"yes": "absent", "no": "present", "low": "z", "top": "a"})
        assert findings(learn(renamed)) == expected


def random_numbers(seed):
    """A table of numbers and one label, and its true graph."""
    rng, truth = np.random.default_rng(seed), random_world(seed, 7, n_hidden=2, n_rows=1)[1]
    dag = full_dag(truth)
    slopes = dag * rng.uniform(0.5, 1, dag.shape)
    values = rng.normal(size=(600, len(dag))) @ np.linalg.inv(np.eye(len(dag)) - slopes)
    frame = pd.DataFrame(values[:, :7], columns=truth.variables)
    return clean(frame.assign(v0=answer(rng, 2 * values[:, 0]))).table, truth


@pytest.mark.parametrize("true", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_no_graph_of_numbers_breaks_knowledge(seed, true):
    table, truth = random_numbers(seed)
    knowledge = random_knowledge(seed, truth, true)
    assert_obeys(Latent().fit(Task(table, knowledge)).graph, knowledge)


def test_tiers_direct_a_chain_of_numbers():
    frame = linear({"A": "", "B": "A", "C": "B"}, 1000)
    result = learn(frame, knowledge={"tiers": [["C"], ["B"], ["A"]]})
    assert (arcs(result), claims(result)) == ({("C", "B"), ("B", "A")}, [])


@few_seeds
def test_a_search_of_numbers_stops_soon_after_its_time_and_obeys_knowledge(seed, monkeypatch):
    """The clock ticks once each time that it is read, and for each fit of a hidden variable."""
    clock, fitted_at, fit_continuous = itertools.count(), [], continuous.fit_continuous

    def timed(*arguments):
        fitted_at.append(next(clock))
        return fit_continuous(*arguments)

    monkeypatch.setattr(continuous, "fit_continuous", timed)
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    table, truth = random_numbers(seed)
    knowledge = random_knowledge(seed, truth, true=False)
    assert not Latent().fit(Task(table, knowledge, time_limit=1e9)).cut_short
    assert len(fitted_at) > 3
    n_ticks = next(clock)
    for share in (1e-9, 0.1, 0.4, 0.7):
        deadline = next(clock) + 1 + share * n_ticks
        fit = Latent().fit(Task(table, knowledge, time_limit=share * n_ticks))
        assert fit.cut_short
        assert sum(tick > deadline for tick in fitted_at) <= 2
        assert_obeys(fit.graph, knowledge)


def chain_of_numbers(seed, n_rows, draw_noise=None):
    """Two chains of five from one root, and their edges."""
    rng, names = np.random.default_rng(seed), list("abcdefghijk")
    noise = draw_noise(rng, (11, n_rows)) if draw_noise else rng.normal(size=(11, n_rows))
    parents = {child: 0 if child == 6 else child - 1 for child in range(1, 11)}
    for child, parent in parents.items():
        noise[child] = 0.8 * noise[parent] + 0.6 * noise[child]
    frame = pd.DataFrame(50 + 10 * noise.T, columns=names)
    return frame, undirected((names[a], names[b]) for b, a in parents.items())


def says_outliers(result):
    return any("far from what the rest of their row suggests" in note for note in result.notes)


@few_seeds
@pytest.mark.parametrize("fault", ["another row's", "ten times", "a code"])
def test_wrongly_recorded_numbers_add_no_edge(seed, fault):
    (frame, true), rng = chain_of_numbers(seed, 10_000), np.random.default_rng(seed + 10)
    share, values = {
        "another row's": (0.05, rng.permutation(frame.to_numpy())),
        "ten times": (0.005, 10 * frame),
        "a code": (0.005, 900 + frame),
    }[fault]
    spoilt = frame.mask(rng.random(frame.shape) < share, values)
    result = learn(spoilt)
    assert (edges(result), claims(result), says_outliers(result)) == (true, [], True)


def test_without_the_search_for_errors_wrong_numbers_do_add_edges():
    (frame, true), rng = chain_of_numbers(0, 10_000), np.random.default_rng(10)
    spoilt = frame.mask(rng.random(frame.shape) < 0.05, rng.permutation(frame.to_numpy()))
    assert edges(learn(spoilt, errors=False)) - true


@few_seeds
def test_outliers_that_their_effects_follow_are_left_as_they_are(seed):
    frame, _ = chain_of_numbers(seed, 5000, lambda rng, shape: rng.standard_t(5, shape))
    assert not says_outliers(learn(frame))


@few_seeds
def test_a_label_of_many_states_is_not_carried_by_a_hidden_variable(seed):
    rng = np.random.default_rng(seed)
    town, (wealth, housing) = rng.integers(150, size=5000), rng.normal(size=(2, 150))
    income, rent, noise = rng.normal(size=(3, 5000))
    income, rent = income + wealth[town], rent + (0.7 * wealth + 0.5 * housing)[town]
    frame = pd.DataFrame({"income": income, "rent": rent, "savings": income + noise})
    result = learn(frame.assign(town=[f"town {k}" for k in town]))
    assert claims(result) == []
    assert edges(result) >= undirected([("town", "income"), ("town", "rent")])
