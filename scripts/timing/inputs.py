"""The tables that are timed. All come from a seed on which nothing was tuned."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confoundry.data.table import Table
from confoundry.simulate.dataset import Dataset, simulate
from confoundry.simulate.model import Model, ModelSpec, build_model

SEED = 7
CONFOUNDERS = 3
NETWORKS = ("child", "alarm", "insurance")
OUR_METHODS = ("latent", "triangle", "dag")
BLANK_SHARE = 0.05


def model_of(
    network: str,
    latents: int = CONFOUNDERS,
    mechanism: str = "redraw",
    states: int = 2,
    repeat: int = 0,
) -> Model:
    spec = ModelSpec(network, mechanism, latents, states, repeat, SEED)
    return build_model(spec)


def dataset_of(network: str, rows: int) -> Dataset:
    return simulate(network, rows, latents=CONFOUNDERS, seed=SEED)


def with_blanks(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.mask(np.random.default_rng(SEED).random(frame.shape) < BLANK_SHARE)


def true_knowledge(dataset: Dataset) -> dict[str, list[list[str]]]:
    """Five true arcs required, and the reverse of five others forbidden."""
    names = dataset.truth.variables
    arcs = [[names[a], names[b]] for a, b in dataset.truth.arcs or ()]
    return {"required": arcs[:5], "forbidden": [arc[::-1] for arc in arcs[-5:]]}


def linked(columns: int, rows: int, states: int = 3) -> Table:
    """An ordinary table: in 70 % of the rows, a column is a function of two earlier ones."""
    rng = np.random.default_rng(SEED)
    codes = noise(columns, rows, states).codes
    for child in range(2, columns):
        a, b = codes[rng.choice(child, 2, replace=False)]
        function = rng.integers(states, size=(states, states))
        codes[child] = np.where(rng.random(rows) < 0.7, function[a, b], codes[child])
    return _table(codes, states)


def noise(columns: int, rows: int, states: int = 3) -> Table:
    rng = np.random.default_rng([SEED, 1])
    return _table(rng.integers(states, size=(columns, rows), dtype=np.int16), states)


def near_copies(columns: int, rows: int, states: int = 3) -> Table:
    """An ordinary table whose second half repeats the first column, with 1 % of cells redrawn."""
    codes, half = linked(columns, rows, states).codes, columns // 2
    redrawn = np.random.default_rng([SEED, 2]).random(codes[half:].shape) < 0.01
    codes[half:] = np.where(redrawn, noise(columns, rows, states).codes[half:], codes[0])
    return _table(codes, states)


def _table(codes: NDArray[np.int16], states: int) -> Table:
    names = tuple(f"v{column}" for column in range(len(codes)))
    return Table(names, (tuple(map(str, range(states))),) * len(codes), codes)
