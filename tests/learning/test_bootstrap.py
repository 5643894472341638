import itertools
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

import confoundry
from confoundry.data.encoding.cleaning import clean
from confoundry.errors import InputError
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import Hidden
from confoundry.learning import bootstrap, learner, refit
from confoundry.learning.stability import measure_stability
from confoundry.methods.protocol import Fit, Task
from confoundry.simulate.dataset import simulate
from tests.learning.samples import chain_frame


@dataclass(frozen=True)
class Fingerprint:
    """Gives the sum of the rows that it saw as its evidence."""

    def prepare(self, table):
        pass

    def fit(self, task):
        hidden = Hidden((0, 1), evidence=float(task.table.codes.sum()))
        return Fit(from_dag(task.table.names, [], [hidden]))


def fingerprints(seed, workers):
    task = Task(clean(chain_frame("ABC")).table, seed=seed)
    graphs = bootstrap.resampled_graphs(Fingerprint(), task, 6, None, workers)
    return sorted(graph.hidden[0].evidence for graph in graphs)


def test_resamples_depend_on_the_seed_and_not_on_the_workers():
    alone = fingerprints(0, ("threading", 1))
    assert len(set(alone)) > 3
    assert alone == fingerprints(0, ("threading", 2)) == fingerprints(0, ("loky", 2))
    assert alone != fingerprints(1, ("threading", 1))


def test_a_clear_confounder_comes_back_and_resamples_add_no_edges():
    dataset = simulate("child", rows=5000, latents=2, seed=100)
    document = confoundry.learn(dataset.data, bootstrap=6, jobs=1).to_dict()
    strongest = max(document["hidden"], key=lambda hidden: hidden["evidence"])
    assert strongest["frequency"] == 1
    assert len(document["bootstrap"]["edges"]) <= len(document["pag"]) + 1


def test_processes_start_only_for_long_work():
    assert bootstrap.choose_workers("latent", 4, 1.0) == ("threading", 4)
    assert bootstrap.choose_workers("fci", 4, 1.0) == ("threading", 1)
    assert bootstrap.choose_workers("fci", 4, 100.0) == ("loky", 4)


def test_frequencies_of_edges_and_of_their_marks():
    collider = from_dag("ABCD", [(0, 1), (2, 1)])
    others = [collider, from_dag("ABCD", [(0, 1), (0, 3)])] * 2 + [
        from_dag("ABCD", [(0, 3), (2, 3)])
    ]
    stability = measure_stability(collider, others, 5)
    assert stability.edges == {(0, 1): 0.8, (1, 2): 0.4, (0, 3): 0.6}
    assert stability.marks == {(0, 1): 0.4, (1, 2): 0.4, (0, 3): 0}
    assert stability.rare == {(1, 2)}


@pytest.mark.parametrize(
    ("claimed", "resampled", "frequency"),
    [
        ((0, 1), (1, 0), 1),
        ((0, 1), (0, 1, 2, 3, 4), 1),
        ((0, 1), (0, 2), 0),
        ((0, 1, 2), (1, 2, 3), 1),
        ((0, 1, 2), (1, 2, 3, 4), 0),
    ],
)
def test_confounders_are_matched_by_their_children(claimed, resampled, frequency):
    graph, other = (from_dag("ABCDE", [], [Hidden(children)]) for children in (claimed, resampled))
    assert measure_stability(graph, [other], 1).hidden == (frequency,)


def learn_with(monkeypatch, fit, **options):
    monkeypatch.setattr(Fingerprint, "fit", fit)
    monkeypatch.setattr(learner, "make_method", lambda name: Fingerprint())
    return confoundry.learn(chain_frame("AB"), jobs=1, **options)


def test_the_records_say_what_the_method_decided(monkeypatch):
    fit = Fit(from_dag("AB", []), quantities=frozenset({1}), error_rates={0: 0.04})
    columns = learn_with(monkeypatch, lambda self, task: fit).columns
    assert [(c.kind, c.error_rate) for c in columns] == [("category", 0.04), ("number", None)]


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, time=lambda: clock.now)
    for module in (bootstrap, learner, refit):
        monkeypatch.setattr(module, "time", clock)
    return clock


@pytest.mark.parametrize(("getting_ready", "least", "most"), [(3, 8, 9), (30, 33, 33)])
def test_getting_ready_counts_against_the_limit_but_leaves_time_for_a_graph(
    monkeypatch, clock, getting_ready, least, most
):
    def slow_clean(*arguments):
        clock.now += getting_ready
        return clean(*arguments)

    def endless_fit(self, task):
        clock.now += task.time_limit
        return Fit(from_dag("AB", []), cut_short=True)

    monkeypatch.setattr(learner, "clean", slow_clean)
    learn_with(monkeypatch, endless_fit, time_limit=9)
    assert least <= clock.now <= most


def test_a_confirmation_that_lacked_time_is_reported(monkeypatch, clock):
    def six_second_fit(self, task):
        clock.now += min(6, task.time_limit)
        return Fit(from_dag("AB", [], [Hidden((0, 1), evidence=50)]), cut_short=task.time_limit < 6)

    hurried, whole = (learn_with(monkeypatch, six_second_fit, time_limit=s) for s in (9, 20))
    assert (hurried.cut_short, hurried.strength(0)) == (True, "unconfirmed")
    assert "no time to confirm" in hurried.notes[-1]
    assert (whole.cut_short, whole.strength(0), whole.notes) == (False, "strong", ())


def test_the_time_limit_covers_the_bootstrap_and_unfinished_fits_do_not_count(monkeypatch, clock):
    def two_second_fit(self, task):
        clock.now += min(2, task.time_limit)
        finished = task.time_limit >= 2
        return Fit(from_dag("AB", [(0, 1)] * finished), cut_short=not finished)

    result = learn_with(monkeypatch, two_second_fit, bootstrap=100, time_limit=9)
    assert (clock.now, result.cut_short, result.stability.finished) == (9, True, 3)
    assert result.stability.edges == {(0, 1): 1.0}
    assert "Only 3 of 100" in result.notes[-1]


def test_an_unusable_resample_costs_only_itself(monkeypatch):
    calls = itertools.count()

    def fit(self, task):
        if next(calls) == 2:
            raise InputError("no complete rows")
        return Fit(from_dag("AB", []))

    result = learn_with(monkeypatch, fit, bootstrap=4)
    assert (result.cut_short, result.stability.finished) == (False, 3)
    assert "could not be used" in result.notes[-1]
