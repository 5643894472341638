"""The tables that are timed. All come from a seed on which nothing was tuned."""

from typing import Any

import numpy as np
import pandas as pd

from confoundry.data.encoding.cleaning import clean
from confoundry.data.table import Table
from confoundry.simulate.dataset import Dataset, simulate
from confoundry.simulate.model import Model, ModelSpec, build_model
from confoundry.simulate.sampling import sample

SEED = 7
CONFOUNDERS = 3
NETWORKS = ("child", "alarm", "insurance")
SIMULATED: dict[str, dict[str, Any]] = {
    "labels": {},
    "numbers": {"columns": "linear"},
    "mixed": {"columns": "mixed"},
    "5 % errors": {"errors": 0.05},
    "20 % blanks": {"blanks": 0.2},
    "each row twice": {"copies": 2},
}
FACTORS = "factors"
KINDS = (*SIMULATED, FACTORS)
_ITEMS_A_TRAIT, _TRAIT_CORRELATION = 5, 0.25


def model_of(network: str, **settings: Any) -> Model:
    return build_model(ModelSpec(network, **{"latents": CONFOUNDERS, "seed": SEED} | settings))


def dataset_of(kind: str, network: str, rows: int) -> Dataset:
    return simulate(network, rows, latents=CONFOUNDERS, seed=SEED, **SIMULATED[kind])


def frame_of(kind: str, network: str, rows: int) -> pd.DataFrame:
    """What a user gives to `learn`. A table of factors takes only its width from the network."""
    if kind == FACTORS:
        return _questionnaire(len(model_of(network).truth.variables), rows)
    return dataset_of(kind, network, rows).data


def table_of(kind: str, network: str, rows: int) -> Table:
    """What a method is given."""
    if kind == FACTORS:
        return clean(frame_of(kind, network, rows)).table
    return sample(model_of(network, **SIMULATED[kind]), rows)


def described(name: str, table: Table) -> str:
    return f"{name}, {table.n_variables} columns, {table.n_rows:,} rows"


def _questionnaire(columns: int, rows: int) -> pd.DataFrame:
    """Six-point items, each of which measures one of several correlated traits."""
    rng = np.random.default_rng(SEED)
    loadings = rng.uniform(0.5, 0.8, columns)
    n_traits = max(1, columns // _ITEMS_A_TRAIT)
    covariance = np.where(np.eye(n_traits), 1, _TRAIT_CORRELATION)
    traits = rng.multivariate_normal(np.zeros(n_traits), covariance, rows, method="cholesky")
    traits = traits[:, np.arange(columns) % n_traits]
    answers = loadings * traits + np.sqrt(1 - loadings**2) * rng.normal(size=traits.shape)
    return pd.DataFrame(1 + np.digitize(answers, [-1.4, -0.7, 0, 0.7, 1.4])).add_prefix("item ")
