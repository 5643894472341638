"""Slow twins of the graph routines, written from the definitions."""

from itertools import combinations

import networkx as nx
import numpy as np

from confoundry.graphs.bitsets import as_set, members, reach
from confoundry.graphs.causal import Hidden
from confoundry.graphs.dag import parent_sets
from confoundry.graphs.marks import ARROW, CIRCLE, TAIL


def d_separated(parents, a, b, given=()):
    """Whether `given` parts a and b in the moral graph of the ancestors of all three."""
    blocked = as_set(given)
    moral = [0] * len(parents)
    for node in members(reach(parents, 1 << a | 1 << b | blocked)):
        family = parents[node] | 1 << node
        for member in members(family):
            moral[member] |= family
    return not reach(moral, 1 << a, within=~blocked) >> b & 1


def random_dag(rng, n_observed, n_hidden, density):
    """Arcs over all nodes. The last `n_hidden` may have parents, hidden ones too."""
    order = rng.permutation(n_observed + n_hidden).tolist()
    return [(a, b) for a, b in combinations(order, 2) if rng.random() < density]


def random_semi_markovian(rng, n_observed, n_hidden, density):
    arcs = random_dag(rng, n_observed, 0, density)
    for node in range(n_observed, n_observed + n_hidden):
        arcs += [(node, child) for child in rng.choice(n_observed, 2, replace=False).tolist()]
    return arcs


def split(arcs, n_observed, n_hidden):
    """The arguments of `from_dag`."""
    hidden = [
        Hidden(tuple(b for a, b in arcs if a == node), tuple(a for a, b in arcs if b == node))
        for node in range(n_observed, n_observed + n_hidden)
    ]
    names = [f"v{node}" for node in range(n_observed)]
    return names, [arc for arc in arcs if max(arc) < n_observed], hidden


def digraph(arcs, n_nodes):
    graph = nx.DiGraph(arcs)
    graph.add_nodes_from(range(n_nodes))
    return graph


def conditioning_sets(n_observed, pair):
    rest = [node for node in range(n_observed) if node not in pair]
    return [given for size in range(len(rest) + 1) for given in combinations(rest, size)]


def naive_mag(arcs, n_observed, n_hidden):
    """Adjacent when no set separates; a tail at an ancestor."""
    parents = parent_sets(n_observed + n_hidden, arcs)
    graph = digraph(arcs, n_observed + n_hidden)
    marks = np.zeros((n_observed, n_observed), np.int8)
    for a, b in combinations(range(n_observed), 2):
        sets = conditioning_sets(n_observed, (a, b))
        if not any(d_separated(parents, a, b, given) for given in sets):
            marks[a, b] = TAIL if nx.has_path(graph, b, a) else ARROW
            marks[b, a] = TAIL if nx.has_path(graph, a, b) else ARROW
    return marks


def equivalent_mags(mag):
    """Every ancestral graph on the same skeleton with the same separations."""
    n = len(mag)
    gaps = [pair for pair in combinations(range(n), 2) if not mag[pair]]
    questions = [(*pair, given) for pair in gaps for given in conditioning_sets(n, pair)]
    answers = [d_separated(_canonical_dag(mag), *question) for question in questions]
    for marks in _same_colliders(mag, np.zeros_like(mag), np.argwhere(np.triu(mag)).tolist()):
        if _is_ancestral(marks):
            parents = _canonical_dag(marks)
            if all(d_separated(parents, *q) == a for q, a in zip(questions, answers, strict=True)):
                yield marks.copy()


def naive_pag(mag):
    mags = np.array(list(equivalent_mags(mag)))
    return np.where((mags == mag).all(axis=0), mag, CIRCLE)


def _same_colliders(mag, marks, edges):
    """All ways to mark the edges, less those with other unshielded colliders than the MAG's."""
    if not edges:
        yield marks
        return
    a, b = edges[0]
    for marks[a, b], marks[b, a] in ((ARROW, TAIL), (TAIL, ARROW), (ARROW, ARROW)):
        if all(
            (marks[x, y] == marks[z, y] == ARROW) == (mag[x, y] == mag[z, y] == ARROW)
            for x, y in ((a, b), (b, a))
            for z in range(len(mag))
            if z != x and marks[z, y] and not mag[x, z]
        ):
            yield from _same_colliders(mag, marks, edges[1:])
    marks[a, b] = marks[b, a] = 0


def _is_ancestral(marks):
    steps = (marks.T == TAIL) + np.eye(len(marks))
    ancestor = np.linalg.matrix_power(steps, len(marks)) > 0
    return not (ancestor & (marks.T == ARROW)).any()


def _canonical_dag(marks):
    bidirected = np.argwhere(np.triu((marks == ARROW) & (marks.T == ARROW))).tolist()
    arcs = np.argwhere(marks.T == TAIL).tolist()
    return parent_sets(len(marks), arcs, [Hidden(tuple(pair)) for pair in bidirected])
