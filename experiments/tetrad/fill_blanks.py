"""One imputation by chained equations, with predictive mean matching."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

SWEEPS = 5
DONORS = 5


def fill_blanks(frame: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each blank takes the value of a row for which the other columns predict much the same.

    Every column must have two values or more.
    """
    rng, blank = np.random.default_rng(seed), frame.isna().to_numpy().T
    terms = [_terms(column) for _, column in frame.items()]
    owner = np.repeat(np.arange(len(terms)), [block.shape[1] for block in terms])
    design, source = np.hstack(terms), np.tile(np.arange(len(frame)), (len(terms), 1))
    gappy = np.flatnonzero(blank.any(axis=1))
    for v in np.tile(gappy, SWEEPS):
        own, seen, wanting = owner == v, np.flatnonzero(~blank[v]), np.flatnonzero(blank[v])
        known = design[seen] - design[seen].mean(axis=0)
        gram = known.T @ known + np.eye(len(owner))  # a ridge, since indicators sum to one
        predicted = design[:, ~own] @ np.linalg.solve(gram[~own][:, ~own], gram[~own][:, own])
        predicted += rng.normal(0, 1e-6, predicted.shape)  # or ties would share a few donors
        ranks = list(range(1, min(DONORS, len(seen)) + 1))
        nearest = KDTree(predicted[seen]).query(predicted[wanting], ranks)[1]
        source[v, wanting] = seen[rng.permuted(nearest, axis=1)[:, 0]]
        design[np.ix_(wanting, own)] = design[np.ix_(source[v, wanting], own)]
    filled = {name: frame[name].array[rows] for name, rows in zip(frame, source, strict=True)}
    return pd.DataFrame(filled)


def _terms(column: pd.Series) -> np.ndarray:
    """A number, or the indicators of a label, with mean 0. A blank starts at the mean."""
    if column.dtype.kind == "f":
        terms = column.to_frame() / column.std()
    else:
        terms = pd.get_dummies(column, dtype=float).mask(column.isna(), axis=0)
    return (terms - terms.mean()).fillna(0).to_numpy()
