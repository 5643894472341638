import numpy as np
import pytest

from confoundry.data.constraints import Constraints
from confoundry.data.knowledge import Knowledge
from confoundry.errors import InputError
from confoundry.graphs.build import from_dag
from confoundry.graphs.marks import ARROW
from confoundry.metrics.structure import shd
from tests.methods.random_knowledge import assert_obeys, random_knowledge
from tests.methods.worlds import (
    LATENT_CLASS,
    METHODS,
    PATTERN,
    confounded,
    draw,
    learnt,
    make_table,
    random_world,
)


@pytest.mark.parametrize("true", [True, False])
@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("method", METHODS)
def test_no_result_breaks_knowledge(method, seed, true):
    table, truth = random_world(seed, 5 + seed % 6, n_hidden=seed % 3)
    knowledge = random_knowledge(seed, truth, true)
    assert_obeys(learnt(method, table, knowledge), knowledge)


@pytest.mark.parametrize("method", METHODS)
def test_true_knowledge_does_not_raise_the_mean_distance(method):
    changes = []
    for seed in range(25):
        table, truth = random_world(seed, 7, n_hidden=seed % 2)
        knowledge = random_knowledge(seed, truth, true=True)
        target = from_dag(truth.variables, truth.arcs, truth.hidden, (), knowledge).pag
        informed, blind = learnt(method, table, knowledge), learnt(method, table)
        changes.append(shd(target, informed.pag) - shd(target, blind.pag))
    assert np.mean(changes) <= 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "world",
    [
        {"A": "", "F": "", "G": "", "U": "AF", "B": "UG"},
        LATENT_CLASS | {"A": "", "F": "", "G": "l", "l": "AF"},
    ],
    ids=["untiered", "hidden"],
)
def test_no_path_goes_back_in_time_through_another_variable(method, world):
    table = draw(world, 4000)
    knowledge = Knowledge(tiers=[["B"], ["A"]]).resolve(table.names)
    assert_obeys(learnt(method, table, knowledge), knowledge)


@pytest.mark.parametrize("method", ["triangle", "latent"])
@pytest.mark.parametrize(
    "statements",
    [
        {"forbidden": [("A", "B"), ("B", "A")]},
        {"tiers": [["A"], ["B"]]},
        {"tiers": [["C", "D"], ["B"], ["A"]]},
    ],
    ids=["forbidden both ways", "two tiers", "three tiers"],
)
def test_knowledge_that_rules_out_arcs_leaves_room_for_a_confounder(method, statements):
    table = draw(PATTERN, 10_000)
    graph = learnt(method, table, Knowledge(**statements).resolve(table.names))
    assert confounded(graph) == ["AB"]
    assert graph.pag[0, 1] == graph.pag[1, 0] == ARROW


def test_a_bare_pair_forbidden_both_ways_is_confounded():
    table = draw({"A": "l", "B": "l", "l": ""}, 3000)
    knowledge = Knowledge(forbidden=[("A", "B"), ("B", "A")]).resolve(table.names)
    assert confounded(learnt("latent", table, knowledge)) == ["AB"]


@pytest.mark.parametrize("method", METHODS)
def test_many_required_parents_are_kept_and_too_many_refused(method):
    table = make_table(np.random.default_rng(0).integers(2, size=(70, 60)))
    knowledge = Constraints.none(70)
    knowledge.required[1:25, 0] = True
    assert_obeys(learnt(method, table, knowledge), knowledge)
    knowledge.required[1:, 0] = True
    with pytest.raises(InputError, match="required parents"):
        learnt(method, table, knowledge)
