"""A claim is strong only if two halves of the rows each give it again."""

import time

import numpy as np
import pytest

from confoundry.data.encoding.cleaning import clean
from confoundry.errors import InputError
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import Hidden
from confoundry.graphs.exports.edges import STRONG_NATS
from confoundry.learning.confirmation import confirm
from confoundry.methods.latent import Latent
from confoundry.methods.protocol import Fit, Task
from tests.methods.frames import learn, linear, logistic
from tests.methods.worlds import make_table

WORLD = {"l": ""} | dict.fromkeys("ABCDEF", "l") | {"G": "", "H": "G"}
NUMBERED_ROWS = Task(make_table([np.arange(101)] * 8), seed=7)


def claiming(*claims):
    """Each claim is the children and the evidence."""
    return from_dag("ABCDEFGH", [], [Hidden(children, (), 2, nats) for children, nats in claims])


STRONG = claiming(((0, 1), 50))


class Scripted:
    """A method that gives these answers in turn, and keeps its tasks."""

    def __init__(self, *answers):
        self.answers, self.tasks = list(answers), []

    def fit(self, task):
        self.tasks.append(task)
        if isinstance(answer := self.answers.pop(0), Exception):
            raise answer
        return answer


@pytest.mark.parametrize("draw", [logistic, linear])
def test_a_clear_confounder_is_confirmed_and_called_strong(draw):
    (entry,) = learn(draw(WORLD, 2000)).to_dict()["hidden"]
    assert entry["evidence"] > STRONG_NATS
    assert (entry["confirmed"], entry["strength"]) == (True, "strong")


@pytest.mark.parametrize("jobs", [1, 2])
def test_only_the_claim_that_the_rows_bear_out_is_confirmed(jobs):
    task = Task(clean(logistic(WORLD, 2000)).table, jobs=jobs)
    graph = claiming(((6, 7), 900), (tuple(range(6)), 40), ((0, 7), STRONG_NATS))
    assert confirm(graph, Latent(), task, None) == (False, True, None)


@pytest.mark.parametrize(
    ("halves", "expected"),
    [((STRONG, STRONG), True), ((STRONG, claiming()), False), ((claiming(), STRONG), False)],
)
def test_both_halves_must_give_the_claim(halves, expected):
    assert confirm(STRONG, Scripted(*map(Fit, halves)), NUMBERED_ROWS, None) == (expected,)


def test_the_halves_share_no_row_and_no_seed():
    method = Scripted(Fit(STRONG), Fit(STRONG))
    confirm(STRONG, method, NUMBERED_ROWS, None)
    first, second = (task.table.codes[0].tolist() for task in method.tasks)
    assert sorted(first + second) == list(range(101))
    assert abs(len(first) - len(second)) == 1
    assert max(first) > min(second)
    assert len({NUMBERED_ROWS.seed, *(task.seed for task in method.tasks)}) == 3


def test_nothing_is_learnt_again_for_weak_claims_or_after_the_deadline():
    method = Scripted()
    assert confirm(claiming(((0, 1), 4), ((2, 3), None)), method, NUMBERED_ROWS, None) == ()
    assert confirm(STRONG, method, NUMBERED_ROWS, time.time() - 1) == ()
    assert method.tasks == []


@pytest.mark.parametrize("failure", [Fit(claiming(), cut_short=True), InputError("too few rows")])
def test_a_half_that_could_not_be_learnt_gives_no_verdict(failure):
    assert confirm(STRONG, Scripted(Fit(STRONG), failure), NUMBERED_ROWS, None) == ()
