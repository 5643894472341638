"""Small known networks and random ones, for the tests of the score-based methods.

A world maps each variable to its parents. Variables in lower case are hidden.
"""

from dataclasses import replace
from graphlib import TopologicalSorter

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.data.table import MISSING, Table
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import Hidden
from confoundry.kernels.columns import make_columns
from confoundry.methods.dag import Dag
from confoundry.methods.latent import Latent
from confoundry.methods.protocol import Task
from confoundry.methods.triangle import Triangle
from confoundry.models.sample import Sample
from confoundry.search.budget import Budget
from confoundry.search.structure import Problem

METHODS = {"order": Dag(), "hill": Dag("hill"), "triangle": Triangle(), "latent": Latent()}
PATTERN = {"A": "Cl", "B": "Dl", "C": "", "D": "", "l": ""}
LATENT_CLASS = dict.fromkeys("ABCDE", "l") | {"l": ""}
PLAIN = {"A": "", "B": "", "C": "AB", "D": "C", "E": "D", "F": "DG", "G": "", "H": "F"}


def make_table(codes, names=None):
    codes = np.ascontiguousarray(codes, np.int16)
    labels = tuple(tuple(map(str, range(max(column.max() + 1, 1)))) for column in codes)
    return Table(tuple(names or (f"v{v}" for v in range(len(codes)))), labels, codes)


def draw(world, n_rows, seed=0, noise=0.2):
    """Roots are coins. Any other variable counts its parents that are high, or else is noise."""
    rng, values, high = np.random.default_rng(seed), {}, {}
    for v in TopologicalSorter(world).static_order():
        n_parents = len(world[v])
        values[v] = rng.integers(max(n_parents, 1) + 1, size=n_rows)
        if n_parents:
            count = sum(high[parent] for parent in world[v])
            values[v] = np.where(rng.random(n_rows) < noise, values[v], count)
        high[v] = 2 * values[v] > n_parents
    names = sorted(filter(str.isupper, world))
    return make_table([values[v] for v in names], names)


def random_world(seed, n, n_hidden, n_rows=2000):
    """A table and its true graph. A hidden variable has two to five children, maybe a parent."""
    rng = np.random.default_rng(seed)
    arcs = np.triu(rng.random((n, n)) < 2 / n, 1)
    hidden = []
    for _ in range(n_hidden):
        family = sorted(rng.choice(n, rng.integers(2, min(n, 5) + 1), replace=False).tolist())
        split = int(len(family) > 3 and rng.random() < 0.5)
        hidden.append(Hidden(tuple(family[split:]), tuple(family[:split])))
    place = rng.permutation(n).tolist()
    truth = from_dag(
        [f"v{v}" for v in range(n)],
        [(place[a], place[b]) for a, b in np.argwhere(arcs)],
        [Hidden(*(tuple(place[v] for v in vs) for vs in (h.children, h.parents))) for h in hidden],
    )
    return make_table(_sample(full_dag(truth), n_rows, rng)[:n]), truth


def _sample(arcs, n_rows, rng):
    """Each parent adds its own random effect to the log-odds of its child's states."""
    codes, n_states = np.zeros((len(arcs), n_rows), int), rng.integers(2, 4, len(arcs))
    for v in np.argsort(closure(arcs).sum(axis=0), kind="stable"):
        logits = rng.gumbel(size=(n_rows, n_states[v]))
        for parent in np.flatnonzero(arcs[:, v]):
            effects = rng.normal(0, 1.5, (n_states[parent], n_states[v]))
            logits += (effects - effects.mean(axis=0))[codes[parent]]
        codes[v] = logits.argmax(axis=1)
    return codes


def full_dag(graph):
    """The arcs among the observed variables and then the hidden ones."""
    n = len(graph.variables)
    arcs = np.zeros((n + len(graph.hidden),) * 2, bool)
    for arc in graph.arcs:
        arcs[arc] = True
    for v, hidden in enumerate(graph.hidden, n):
        arcs[v, list(hidden.children)] = arcs[list(hidden.parents), v] = True
    return arcs


def closure(arcs):
    """`[a, b]`: a directed path leads from a to b."""
    paths = arcs.copy()
    for v in range(len(paths)):
        paths |= np.outer(paths[:, v], paths[v])
    return paths


def with_blanks(table, share, seed=0):
    blank = np.random.default_rng([seed, 1]).random(table.codes.shape) < share
    return replace(table, codes=np.where(blank, np.int16(MISSING), table.codes))


def rewritten(table, seed):
    """The same data with its rows, columns and states in another order."""
    rng = np.random.default_rng(seed)
    order, rows = rng.permutation(table.n_variables), rng.permutation(table.n_rows)
    codes = [
        np.append(rng.permutation(table.n_states[v]), MISSING)[table.codes[v, rows]] for v in order
    ]
    return make_table(codes, [table.names[v] for v in order])


def columns_of(table):
    return make_columns(table.codes, table.n_states)


def sample_of(table):
    return Sample(table.codes, table.n_states)


def problem_of(table):
    return Problem(sample_of(table), Constraints.none(table.n_variables), Budget(), 0)


def learnt(method, table, constraints=None, **task):
    return METHODS[method].fit(Task(table, constraints, **task)).graph


def named(graph, groups):
    return sorted("".join(graph.variables[v] for v in group) for group in groups)


def confounded(graph):
    return named(graph, (sorted(hidden.children) for hidden in graph.hidden))
