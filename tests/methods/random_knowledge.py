"""Random knowledge, and the check that a graph obeys it."""

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.graphs.marks import ARROW, TAIL
from tests.methods.worlds import closure, full_dag


def random_knowledge(seed, truth, true):
    """Consistent statements about the true graph, or about an unrelated one."""
    rng, n = np.random.default_rng([seed, 2]), len(truth.variables)
    if true:
        dag = full_dag(truth)
        arcs, paths = dag[:n, :n], closure(dag)[:n, :n]
        # A path through a hidden variable is an arc as far as the observed ones can tell.
        direct = arcs | dag[:n, n:] @ dag[n:, :n]
        places = np.argsort(np.lexsort((rng.random(n), paths.sum(axis=0))))
    else:
        places = rng.permutation(n)
        direct = arcs = (places[:, None] < places) & (rng.random((n, n)) < 2 / n)
    forbidding, requiring, tiering = rng.choice([0, 0.3, 0.7], 3)
    tiers = np.where(rng.random(n) < tiering, places * rng.integers(2, 5) // n, -1)
    forbidden = ~direct & (rng.random((n, n)) < forbidding / 2) & ~np.eye(n, dtype=bool)
    required = arcs & (rng.random((n, n)) < requiring)
    return Constraints(forbidden | backwards(tiers), required, tiers)


def backwards(tiers):
    return (tiers[:, None] > tiers) & (tiers >= 0)


def assert_obeys(graph, knowledge):
    n, dag = len(graph.variables), full_dag(graph)
    arcs, paths = dag[:n, :n], closure(dag)
    assert not paths.diagonal().any(), "a cycle"
    assert all(len(hidden.children) >= 2 for hidden in graph.hidden), "a childless confounder"
    assert not (arcs & knowledge.forbidden).any(), "a forbidden arc"
    assert not (dag[:n, n:] @ dag[n:, :n] & knowledge.forbidden).any(), "a forbidden hidden path"
    assert arcs[knowledge.required].all(), "a required arc is missing"
    assert not (paths[:n, :n] & backwards(knowledge.tiers)).any(), "a path back in time"
    directed = (graph.pag == ARROW) & (graph.pag.T == TAIL)
    assert not (directed & knowledge.forbidden).any(), "a forbidden arc in the PAG"
    assert directed[knowledge.required].all(), "a required arc is missing from the PAG"
    assert not (closure(directed) & backwards(knowledge.tiers)).any(), "the PAG goes back in time"
    assert not closure(directed).diagonal().any(), "a cycle in the PAG"
