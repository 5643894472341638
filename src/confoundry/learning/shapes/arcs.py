"""Which arcs can have a shape, and on which rows and other variables it is worked out."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from confoundry.data.table import Table
from confoundry.graphs.bitsets import members, reach, transpose, union
from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.dag import ancestor_sets, parent_sets
from confoundry.graphs.shape import Shape
from confoundry.kernels.arrays import Flags, Floats, Ints
from confoundry.learning.shapes.axes import Axis
from confoundry.learning.shapes.curves import Curve, fit_curves
from confoundry.learning.shapes.forms import name_curve

MAX_ROWS = 50_000
_DIGITS = 4  # of a curve's range


def arc_shapes(graph: CausalGraph, table: Table, axes: Sequence[Axis]) -> dict[Pair, Shape]:
    """The shape of each arc between ordered variables that clearly has one."""
    if table.n_rows > MAX_ROWS:
        table = table.take(np.sort(np.random.default_rng(0).choice(table.n_rows, MAX_ROWS, False)))
    values = {v: axis.values(table, v) for v, axis in enumerate(axes) if axis.is_ordered}
    known = np.array([axis.known(codes) for axis, codes in zip(axes, table.codes, strict=True)])
    shapes = {}
    for child, causes, others in _regressions(graph):
        if child in values and not values.keys().isdisjoint(causes):
            usable = np.logical_and.reduce(known[[child, *causes, *others]])
            for cause, curve in _curves(table, values, child, causes + others, usable).items():
                if cause in causes and (name := name_curve(curve)):
                    error = np.sqrt(np.abs(np.diag(curve.covariance)))
                    x, y = _rounded(curve.x, curve.x), _rounded(curve.y, curve.y)
                    shapes[cause, child] = Shape(*name, x, y, _rounded(error, curve.y))
    return dict(sorted(shapes.items()))


def _regressions(graph: CausalGraph) -> Iterator[tuple[int, list[int], list[int]]]:
    """Each variable, its parents whose own effect can be told, and what else to hold fixed.

    If it shares a hidden cause with an ancestor, that ancestor and its parents stand in for the
    hidden cause. The arcs from those very variables are then confounded.
    """
    n_observed = len(graph.variables)
    observed = (1 << n_observed) - 1
    parents = parent_sets(n_observed, graph.arcs or (), graph.hidden)
    ancestors, children = ancestor_sets(parents), transpose(parents)
    through_hidden = [
        nodes & ~observed | (children[node] if node >= n_observed else 0)
        for node, nodes in enumerate(parents)
    ]
    for child in range(n_observed):
        district = reach(through_hidden, 1 << child, within=ancestors[child]) ^ 1 << child
        proxies = (district | union(parents, district)) & observed
        yield child, list(members(parents[child] & observed & ~proxies)), list(members(proxies))


def _curves(
    table: Table, values: dict[int, Floats], child: int, given: list[int], usable: Flags
) -> dict[int, Curve]:
    if child in table.intervened:
        usable &= ~table.intervened[child]
    if table.weights is not None:
        usable &= table.weights > 0
    rows = np.flatnonzero(usable)
    if not len(rows):
        return {}
    ordered = [v for v in given if v in values]
    curves = fit_curves(
        values[child][rows],
        [values[v][rows] for v in ordered],
        _groups([table.codes[v, rows] for v in given if v not in values], len(rows)),
        np.ones(len(rows)) if table.weights is None else table.weights[rows],
        None if table.subjects is None else _groups([table.subjects[rows]], len(rows)),
    )
    return dict(zip(ordered, curves, strict=True)) if curves else {}


def _groups(keys: Sequence[np.ndarray], n_rows: int) -> Ints:
    """Number the combinations of the keys from 0."""
    groups = np.zeros(n_rows, np.intp)
    for key in keys:
        groups = np.unique(groups * (int(key.max()) + 1) + key, return_inverse=True)[1]
    return groups


def _rounded(numbers: Floats, like: Floats) -> tuple[float, ...]:
    decimals = _DIGITS - math.ceil(math.log10(np.ptp(like)))
    return tuple(round(number, decimals) + 0.0 for number in numbers.tolist())
