"""`latent` on tables with blanks in blocks and with wrong cells."""

import numpy as np
import pytest

from confoundry.methods.latent import Latent
from confoundry.methods.protocol import Task
from confoundry.simulate.model import ModelSpec, build_model
from confoundry.simulate.sampling import sample
from tests.methods.frames import arcs_of, claims, edges, learn, linear, logistic, relay, undirected

CHAIN = {"A": "", "B": "A", "C": "B", "D": "C", "E": "D", "F": "E"}


def rates(result):
    return [column.error_rate for column in result.columns if column.error_rate is not None]


def speaks_of_errors(result):
    return any("recorded wrongly" in note for note in result.notes)


def miswritten(seed, rate, n_rows=15_000):
    """A chain in which this share of the cells holds one of the other labels."""
    rng = np.random.default_rng(seed)
    frame, chain = relay(rng, n_rows, 6)
    labels, codes = np.unique(frame.to_numpy(str), return_inverse=True)
    slips = (rng.random(frame.shape) < rate) * rng.integers(1, len(labels), frame.shape)
    frame[:] = labels[(codes + slips) % len(labels)]
    return frame, chain


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", ["labels", "numbers"])
def test_questions_put_to_a_third_of_the_rows_make_no_false_edges(kind, seed):
    rng = np.random.default_rng(seed)
    if kind == "labels":
        frame, chain = relay(rng, 6000, 6)
    else:
        frame, chain = linear(CHAIN, 3000, seed), undirected(arcs_of(CHAIN))
    frame.loc[rng.random(len(frame)) > 1 / 3, frame.columns[1:4]] = None
    result = learn(frame)
    assert (edges(result), claims(result), rates(result)) == (chain, [], [])
    assert result.rows == len(frame)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rate", [0.025, 0.08])
def test_wrong_cells_are_found_and_make_no_false_edges(seed, rate):
    frame, chain = miswritten(seed, rate)
    result = learn(frame)
    assert (edges(result), claims(result)) == (chain, [])
    assert len(rates(result)) == frame.shape[1]
    assert np.median(rates(result)) == pytest.approx(rate, abs=0.015)
    assert speaks_of_errors(result)


def test_errors_that_show_in_triangles_more_than_in_chains_are_no_hidden_variables():
    spec = ModelSpec("insurance", latents=0, repeat=1, seed=100, errors=0.05, error_kind="uneven")
    fit = Latent().fit(Task(sample(build_model(spec), 10_000)))
    assert np.median(list(fit.error_rates.values())) == pytest.approx(0.05, abs=0.025)
    assert fit.graph.hidden == ()


@pytest.mark.parametrize(("network", "seed"), [("alarm", 101), ("insurance", 120)])
def test_errors_that_few_chains_show_are_no_hidden_variables(network, seed):
    spec = ModelSpec(network, latents=0, seed=seed, errors=0.05, error_kind="uneven")
    fit = Latent().fit(Task(sample(build_model(spec), 1000), seed=seed))
    assert np.median(list(fit.error_rates.values())) == pytest.approx(0.05, abs=0.025)
    assert fit.graph.hidden == ()


def test_the_search_for_errors_can_be_turned_off():
    frame, chain = miswritten(0, 0.04)
    result = learn(frame, errors=False)
    assert not rates(result)
    assert not speaks_of_errors(result)
    assert edges(result) > chain or claims(result)


CLEAN = {
    "chain": lambda seed: miswritten(seed, 0)[0],
    "short": lambda seed: miswritten(seed, 0, n_rows=300)[0],
    "yes and no": lambda seed: logistic(CHAIN, 8000, seed),
    "colliders": lambda seed: logistic(CHAIN | {"B": "", "C": "AB", "F": "EB"}, 8000, seed),
    "shortcuts": lambda seed: logistic(CHAIN | {"C": "AB", "E": "CD"}, 8000, seed),
    "a class": lambda seed: logistic({"l": ""} | dict.fromkeys("ABCDEF", "l"), 4000, seed),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("table", CLEAN)
def test_no_errors_are_found_in_a_clean_table(table, seed):
    result = learn(CLEAN[table](seed))
    assert not rates(result)
    assert not speaks_of_errors(result)
