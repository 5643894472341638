"""Tables as users bring them, and what `learn` made of them, by name."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import expit

import confoundry
from confoundry.graphs.marks import MARK_NAMES


def learn(frame, **options):
    return confoundry.learn(frame, jobs=1, progress=False, **options)


def arcs(result):
    return {tuple(result.graph.variables[v] for v in arc) for arc in result.graph.arcs}


def edges(result):
    return undirected(arcs(result))


def undirected(pairs):
    return set(map(frozenset, pairs))


def claims(result):
    """The children of each hidden variable."""
    names = result.graph.variables
    return sorted(sorted(names[v] for v in hidden.children) for hidden in result.graph.hidden)


def marks(result, a, b):
    """The marks at a and at b."""
    a, b = map(result.graph.variables.index, (a, b))
    return MARK_NAMES[result.graph.pag[b, a]], MARK_NAMES[result.graph.pag[a, b]]


def answer(rng, log_odds):
    return np.where(rng.random(len(log_odds)) < expit(log_odds), "yes", "no")


def linear(world, n_rows, seed=0):
    """Each variable adds up its parents and normal noise. A world lists parents first, and those
    in lower case are hidden. The noises are exactly uncorrelated, so that chance draws no arc."""
    draws, values = np.random.default_rng(seed).normal(size=(n_rows, len(world))), {}
    noises = np.linalg.qr(draws - draws.mean(axis=0))[0].T * np.sqrt(n_rows)
    for (v, parents), noise in zip(world.items(), noises, strict=True):
        values[v] = noise + sum(0.8 * values[parent] for parent in parents)
    return pd.DataFrame({v: column for v, column in values.items() if v.isupper()})


def logistic(world, n_rows, seed=0):
    """The same with yes and no, where each parent adds to the log-odds."""
    rng, values = np.random.default_rng(seed), {}
    for v, parents in world.items():
        pulls = (np.where(values[parent] == "yes", 1.4, -1.4) for parent in parents)
        values[v] = answer(rng, sum(pulls, np.zeros(n_rows)))
    return pd.DataFrame({v: column for v, column in values.items() if v.isupper()})


def arcs_of(world):
    return {(parent, v) for v in world for parent in world[v] if (parent + v).isupper()}


def relay(rng, n_rows, length, labels=("north", "south", "east", "west")):
    """A chain in which each column mostly holds the label after that of the one before."""
    steps = np.where(
        rng.random((length, n_rows)) < 0.65, 1, rng.integers(60, size=(length, n_rows))
    )
    steps[0] = rng.integers(len(labels), size=n_rows)
    names = [f"leg{place}" for place in range(length)]
    frame = pd.DataFrame(np.array(labels)[steps.cumsum(axis=0).T % len(labels)], columns=names)
    return frame, undirected(pairwise(names))
