"""How badly a DAG of numbers fits where it has no arc.

Real tables hold many small dependences that no sparse graph explains. As in quasi-likelihood,
a gain counts only by how far it stands out from those.
"""

import math

import numpy as np

from confoundry.search.order.search import Ordering, OrderSearch

_PLAIN = 1.5


def dispersion(search: OrderSearch, ordering: Ordering) -> float:
    """The mean chi-square of the absent arcs if that is plainly over 1, and otherwise 1.

    Each number is tested against the earlier ones, given its parents.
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
