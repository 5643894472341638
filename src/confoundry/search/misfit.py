"""Signs that the model of numbers does not fit a table."""

import math

import numpy as np

from confoundry.kernels.arrays import Flags
from confoundry.search.order.search import Ordering, OrderSearch

_PLAIN = 1.5
_MOST_CAUTION = 3.0


def leans_on_curves(search: OrderSearch, ordering: Ordering) -> bool:
    """Whether more families than chance would give have terms beyond their first lines."""
    numbers, count = search.scorer.sample.quantities.keys(), 0
    for v in numbers:
        regressions, parents = search.scorer.regressions, search.parents(v, ordering.masks[v])
        form, lines = regressions.form(v, parents), sum(map(regressions.plainest, parents), ())
        count += form.terms != lines or form.target != regressions.gram.starts[v]
    return count > 1


def shortcuts_beyond(arcs: Flags, other: Flags) -> int:
    """How many more edges the other DAG has, if it also has a triangle more for each; else 0.

    Noise that is not normal can be bent into gains by a wrong order, whose extra arcs close
    triangles. A DAG that is merely blind to a curve lacks edges that close none.
    """
    extra = int(other.sum() - arcs.sum())
    return extra if 0 < extra <= count_triangles(other) - count_triangles(arcs) else 0


def count_triangles(arcs: Flags) -> int:
    joined = (arcs | arcs.T).astype(np.float32)
    return round((joined @ joined * joined).sum(dtype=float) / 6)


def caution(n_shortcuts: int, n_arcs: int) -> float:
    """The factor on the penalty where curves drew so many shortcuts. Lines fit no better then."""
    return min(1 + max(n_shortcuts - 2, 0) * 10 / max(n_arcs, 1), _MOST_CAUTION)


def dispersion(search: OrderSearch, ordering: Ordering) -> float:
    """The mean chi-square of the absent arcs if that is plainly over 1, and otherwise 1.

    Real tables hold many small dependences that no sparse graph explains. As in quasi-likelihood,
    a gain then counts only by how far it stands out from those. Each number is tested against the
    earlier ones, given its parents.
    """
    sample, statistics = search.scorer.sample, []
    numbers = np.array(sorted(sample.quantities.keys() - sample.intervened.keys()), int)
    for v in numbers.tolist():
        regressions, parents = search.scorer.regressions, search.parents(v, ordering.masks[v])
        others = numbers[(ordering.ranks[numbers] < ordering.ranks[v]) & search.allowed[numbers, v]]
        form, matrix = regressions.form(v, parents), regressions.gram.matrix
        given = list(form.terms)
        lines = [form.target, *regressions.gram.starts[np.setdiff1d(others, parents)]]
        shared = matrix[np.ix_(given, lines)]
        slopes = np.linalg.solve(matrix[np.ix_(given, given)] + 1e-7 * np.eye(len(given)), shared)
        left = np.maximum(matrix[lines, lines] - (shared * slopes).sum(axis=0), 1e-6)
        products = matrix[form.target, lines] - shared[:, 0] @ slopes
        statistics += (sample.n_rows * products**2 / left / left[0])[1:].tolist()
    count = max(len(statistics), 1)
    mean = sum(statistics) / count
    return float(mean) if mean > _PLAIN * (1 + 3 * math.sqrt(2 / count)) else 1.0
