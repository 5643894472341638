"""Small tables and graphs that the tests of `learn` and its outputs share."""

import numpy as np
import pandas as pd

from confoundry.data.encoding.cleaning import clean
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import Hidden
from confoundry.learning.result import Result, Training

ODD_NAMES = ("a#b", 'x"y', "=1+1", "<b>", "L1", "back\\N\\", "年齢", "&amp; {{ 1 }}")


def noisy_copy(rng, values, error):
    return values ^ (rng.random(len(values)) < error)


def confounded_frame(rows, seed=0):
    """C -> A <- hidden -> B <- D."""
    rng = np.random.default_rng(seed)
    c, d, hidden = rng.integers(2, size=(3, rows))
    a, b = (rng.random(rows) < 0.05 + 0.35 * cause + 0.55 * hidden for cause in (c, d))
    return pd.DataFrame({"A": a, "B": b, "C": c, "D": d}).astype(int)


def chain_frame(names, rows=600):
    rng = np.random.default_rng(0)
    values = rng.integers(2, size=rows)
    return pd.DataFrame({name: (values := noisy_copy(rng, values, 0.15)) for name in names})


def class_frame(rows):
    """Four noisy signs of one hidden class, and that class."""
    rng = np.random.default_rng(0)
    hidden = rng.integers(2, size=rows)
    signs = {name: np.where(noisy_copy(rng, hidden, 0.08), "yes", "no") for name in "WXYZ"}
    return pd.DataFrame(signs), hidden


def result_for(frame, arcs=(), hidden=(), undecided=()):
    """A result with a given graph, for testing what follows the search."""
    cleaned = clean(frame)
    graph = from_dag(cleaned.table.names, arcs, hidden, undecided)
    training = Training(frame, cleaned.table)
    return Result(graph, "latent", rows=len(frame), columns=cleaned.columns, training=training)


def confounded_result(rows=2000):
    return result_for(confounded_frame(rows), [(2, 0), (3, 1)], [Hidden((0, 1), (), 2, 14.2)])
