"""Small tables of labels, numbers or both, for the baselines."""

import numpy as np

from confoundry.data.table import MISSING, Table


def as_table(values, numeric):
    """The columns in `numeric` keep their values. All get three bins as their labels."""
    cuts = np.nanquantile(values, [0.3, 0.7], axis=1)[:, :, None]
    codes = np.where(np.isnan(values), MISSING, (values > cuts).sum(axis=0)).astype(np.int16)
    names = tuple(f"x{v}" for v in range(len(values)))
    return Table(names, (("0", "1", "2"),) * len(values), codes, {v: values[v] for v in numeric})


def random_table(seed, n_variables, rows, numeric=(), blanks=0.0):
    """Linear equations with up to two parents each, of which the first two are hidden."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n_variables + 2, rows))
    for child in range(2, len(values)):
        values[child] += rng.uniform(0.5, 1.2, 2) @ values[rng.choice(child, 2, replace=False)]
        values[child] /= values[child].std()
    values[rng.random(values.shape) < blanks] = np.nan
    return as_table(values[2:], numeric)
