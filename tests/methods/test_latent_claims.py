"""What `latent` claims, and how sure it says it is, on labels and on numbers."""

import numpy as np
import pytest

from confoundry.graphs.causal import Margins
from confoundry.graphs.exports.edges import MODERATE_NATS, STRONG_NATS
from tests.methods.frames import (
    answer,
    arcs,
    arcs_of,
    claims,
    edges,
    learn,
    linear,
    logistic,
    marks,
    undirected,
)

PAIR = {"l": "", "C": "", "D": "", "A": "Cl", "B": "Dl"}
THREE = {"l": "", "P": "", "Q": "", "R": "", "A": "Pl", "B": "Ql", "C": "Rl", "Z": "C"}
CLASS = {"l": ""} | dict.fromkeys("ABCDE", "l")
PATH = {"l": "", "C": "", "D": "", "E": "", "A": "CEl", "M": "AD", "B": "Ml"}
ONE_PARENT = {"l": "", "C": "", "D": "", "A": "Cl", "M": "AD", "B": "Ml"}
COLLIDER = {"A": "", "B": "", "C": "AB", "D": "", "E": "D"}

either_kind = pytest.mark.parametrize("draw", [logistic, linear])


def margins(result):
    names = result.graph.variables
    return {names[a] + names[b]: nats for (a, b), nats in result.graph.margins.items()}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("draw", "world", "children"),
    [
        pytest.param(logistic, PAIR, "AB", id="two labels"),
        pytest.param(linear, PAIR, "AB", id="two numbers"),
        pytest.param(logistic, THREE, "ABC", id="three labels with a parent each"),
        pytest.param(logistic, PATH, "AB", id="beside a path of labels"),
        pytest.param(linear, PATH, "AB", id="beside a path of numbers"),
        pytest.param(linear, THREE, "ABC", id="three numbers with parents"),
        pytest.param(logistic, ONE_PARENT, "AB", id="beside a path from a label with one parent"),
        pytest.param(linear, ONE_PARENT, "AB", id="beside a path from a number with one parent"),
        pytest.param(linear, PAIR | {"E": "B", "F": "E"}, "AB", id="above a chain"),
    ],
)
def test_a_confounder_is_found_among_the_right_arcs(seed, draw, world, children):
    result = learn(draw(world, 6000, seed))
    assert claims(result) == [list(children)]
    assert arcs(result) == arcs_of(world)
    assert result.graph.hidden[0].continuous == (draw is linear)


@either_kind
@pytest.mark.parametrize("seed", range(2))
def test_a_path_alone_gets_no_confounder(draw, seed):
    world = PATH | {"A": "CE", "B": "M"}
    result = learn(draw(world, 6000, seed))
    assert (claims(result), edges(result)) == ([], undirected(arcs_of(world)))


@pytest.mark.parametrize(
    ("draw", "world"),
    [(logistic, PAIR), (linear, PAIR), (logistic, THREE), (logistic, CLASS), (linear, CLASS)],
)
def test_a_claim_of_any_size_needs_the_evidence_that_is_asked_for(draw, world):
    frame = draw(world, 3000)
    (claim,) = learn(frame).graph.hidden
    assert 1 <= claim.evidence < 1000
    assert claims(learn(frame, min_evidence=1000)) == []
    (same,) = learn(frame, min_evidence=claim.evidence / 2).graph.hidden
    assert same.children == claim.children


@either_kind
def test_many_children_can_be_turned_off(draw):
    result = learn(draw(CLASS, 2000), many_children=False)
    assert all(len(children) == 2 for children in claims(result))


@either_kind
def test_a_collider_has_large_margins_and_a_reversible_arc_none_for_its_direction(draw):
    result = learn(draw(COLLIDER, 4000))
    found = margins(result)
    assert set(map(tuple, found)) == arcs(result)
    assert all(nats.arc > 100 for nats in found.values())
    assert min(found.pop("AC").direction, found.pop("BC").direction) > STRONG_NATS
    (reversible,) = found.values()
    assert reversible.direction < 0.5


def test_the_margin_of_a_lone_arc_is_its_gain_by_bic_less_its_prior_cost():
    frame = linear({"A": "", "B": "A"}, 1000)
    (nats,) = margins(learn(frame)).values()
    gain = -500 * np.log(1 - frame.A.corr(frame.B) ** 2)
    assert nats.arc == pytest.approx(gain - np.log(1000) / 2 - np.log(2), abs=0.05)


@either_kind
def test_knowledge_leaves_no_margin_where_it_leaves_no_choice(draw):
    knowledge = {"required": ["A -> C"], "forbidden": ["D -> E"]}
    found = margins(learn(draw(COLLIDER, 2000), knowledge=knowledge))
    assert found["AC"] == Margins(None, None)
    assert found["ED"].direction is None
    assert found["ED"].arc > 100


@either_kind
@pytest.mark.parametrize(("cause", "effect"), ["AB", "BA"])
@pytest.mark.parametrize("target", ["cause", "effect"])
def test_an_experiment_settles_a_direction_that_observation_leaves_open(
    draw, cause, effect, target
):
    frame = draw({cause: "", effect: cause}, 3000)
    assert marks(learn(frame), cause, effect) == ("circle", "circle")
    rng, was_set = np.random.default_rng(1), frame.index >= 2000
    # Setting the cause at random changes no value. Setting the effect cuts it loose.
    if target == "effect":
        frame.loc[was_set, effect] = rng.permutation(frame.loc[was_set, effect])
    frame["set"] = np.where(was_set, cause if target == "cause" else effect, "none")
    result = learn(frame, columns={"set": "intervened"})
    assert (arcs(result), claims(result)) == ({(cause, effect)}, [])
    assert marks(result, cause, effect)[1] == "arrow"
    assert margins(result)[cause + effect].direction > MODERATE_NATS


@pytest.mark.parametrize("seed", range(2))
def test_a_confounder_of_a_number_and_a_label(seed):
    frame = linear(PAIR, 4000, seed)
    result = learn(frame.assign(B=answer(np.random.default_rng(9), 2 * frame.B)))
    assert (claims(result), arcs(result)) == ([["A", "B"]], arcs_of(PAIR))
