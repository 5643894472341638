"""A value that was set says nothing of the variable's causes, hidden or not."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from confoundry.data.declarations import Declarations
from confoundry.data.encoding.cleaning import clean
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import Hidden
from confoundry.learning.result import Result, Training
from tests.learning.samples import class_frame, noisy_copy

ROWS = 4000
IS_SET = np.arange(ROWS) % 2 == 0


def with_set_rows(frame, name, values, arcs=(), hidden=()):
    frame = frame.assign(
        **{name: np.where(IS_SET, values, frame[name])}, done=np.where(IS_SET, name, None)
    )
    cleaned = clean(frame, None, Declarations.of({"done": "intervened"}, None))
    graph = from_dag(cleaned.table.names, arcs, hidden)
    return Result(graph, columns=cleaned.columns, training=Training(frame, cleaned.table)), frame


@pytest.mark.parametrize("blanks", [0, 0.1])
def test_a_table_rests_on_the_rows_in_which_its_variable_was_not_set(blanks):
    rng = np.random.default_rng(0)
    cause = rng.integers(2, size=ROWS)
    frame = pd.DataFrame({"A": cause, "B": noisy_copy(rng, cause, 0.1)})
    frame["A"] = frame["A"].mask(rng.random(ROWS) < blanks)
    network = with_set_rows(frame, "B", 1, [(0, 1)])[0].to_pyagrum()
    assert network.cpt("B").toarray() == pytest.approx(np.array([[0.9, 0.1], [0.1, 0.9]]), abs=0.03)


def test_a_set_label_is_no_sign_of_a_hidden_state():
    signs, _ = class_frame(ROWS)
    result, frame = with_set_rows(signs, "W", "yes", hidden=[Hidden((0, 1, 2, 3), (), 2)])
    network = result.to_pyagrum()
    assert network.cpt("W").toarray().max(axis=1) == pytest.approx(0.92, abs=0.03)
    posterior, turned = result.posterior(), result.posterior(frame.assign(W="no"))
    assert turned[IS_SET].to_numpy() == pytest.approx(posterior[IS_SET].to_numpy())
    assert (turned - posterior)[~IS_SET].abs().max(axis=None) > 0.5


def test_a_set_number_is_no_sign_of_a_factor():
    rng = np.random.default_rng(0)
    factor = rng.normal(size=ROWS)
    items = pd.DataFrame({name: factor + rng.normal(size=ROWS) for name in "WXYZ"})
    hidden = [replace(Hidden((0, 1, 2, 3)), continuous=True)]
    result, _ = with_set_rows(items, "W", rng.normal(2, 1, ROWS), hidden=hidden)
    scores = result.posterior()["L1", "score"].to_numpy()
    assert scores[IS_SET].mean() == pytest.approx(scores[~IS_SET].mean(), abs=0.1)
    assert np.corrcoef(scores[~IS_SET], factor[~IS_SET])[0, 1] > 0.88  # four items allow 0.894
