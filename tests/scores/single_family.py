"""The compiled score of one family, which the product only asks for in bulk."""

import numpy as np

from confoundry.scores.family import score_extensions


def score_family(columns, score, child, parents):
    constant = np.array([columns.n_variables])
    return float(score_extensions(columns, score, child, parents, constant)[0])
