"""Samples that hold numbers, with their variables in the order given."""

import numpy as np

from confoundry.models.sample import Sample
from confoundry.models.terms import quantity_of


def sample_of_numbers(*columns):
    """A column of floats is a number, and any other a label."""
    found = {v: quantity_of(column) for v, column in enumerate(columns) if column.dtype == float}
    levels = np.array([found[v][1] if v in found else c for v, c in enumerate(columns)], np.int32)
    quantities = {v: quantity for v, (quantity, _) in found.items()}
    return Sample(levels, levels.max(axis=1).astype(np.int64) + 1, quantities)


def left_over(target, *terms):
    """The share of the target's variance that least squares leaves."""
    design = np.column_stack([np.ones(len(target)), *terms])
    return (target - design @ np.linalg.lstsq(design, target)[0]).var() / target.var()
