"""Samples of a simulated model."""

from collections.abc import Mapping, Sequence
from numbers import Integral

import numpy as np

from confoundry.data.bins import DEFAULT_BINS, bin_of, quantile_cuts
from confoundry.data.table import Table
from confoundry.errors import InputError
from confoundry.models.network import Network
from confoundry.simulate.ancestral import Column, draw_columns
from confoundry.simulate.faults import spoil
from confoundry.simulate.interventions import intervened
from confoundry.simulate.model import Model

MAX_CELLS = 2_000_000_000
MAX_NUMERIC_CELLS = MAX_CELLS // 5  # a number and its bin take five times the memory of a label


def sample(model: Model, rows: int) -> Table:
    """What a learner gets: the observed columns with their faults, under neutral names and labels.

    `rows` counts the independent rows, before copies. A smaller sample is a prefix of a larger
    one, but for the bins of numeric columns, which are the sample's own.

    Examples
    --------
    >>> from confoundry.simulate.model import ModelSpec, build_model
    >>> sample(build_model(ModelSpec("asia", "hide", latents=1, copies=2)), 100).codes.shape
    (7, 200)
    """
    observed, _ = draw(model, rows)
    labels = [_numbered(len(labels)) for labels in model.network.labels]
    return _table(model.truth.variables, labels, observed)


def sample_complete(model: Model, rows: int, do: Mapping[str, str | float] | None = None) -> Table:
    """The same rows free of faults, under their real names and labels, then the hidden columns.

    `do` sets variables, each to a label or a number. The rows keep their noise, so the difference
    between two such samples is the causal effect in each row.
    """
    check_rows(model, rows)
    network = model.network
    for name, value in (do or {}).items():
        network = intervened(network, name, value)
    return _table(network.names, network.labels, draw_columns(network, rows, model.sample_seed))


def draw(model: Model, rows: int) -> tuple[list[Column], list[Column]]:
    """The observed columns with their faults, and the hidden ones of the independent rows."""
    check_rows(model, rows)
    columns = draw_columns(model.network, rows, model.sample_seed)
    n_observed = len(model.truth.variables)
    observed = spoil(columns[:n_observed], model.network, model.faults, model.sample_seed)
    return observed, columns[n_observed:]


def check_rows(model: Model, rows: int) -> None:
    """Refuse a number of rows that the model cannot be sampled at."""
    cells = MAX_CELLS if isinstance(model.network, Network) else MAX_NUMERIC_CELLS
    most = cells // (len(model.network.names) * model.faults.copies)
    if not (isinstance(rows, Integral) and 1 <= rows <= most):
        raise InputError(f"rows must be a whole number from 1 to {most:,}, not {rows!r}.")


def _table(
    names: tuple[str, ...], labels: Sequence[tuple[str, ...]], columns: list[Column]
) -> Table:
    labels, numbers = list(labels[: len(columns)]), {}
    codes = np.empty((len(columns), len(columns[0])), np.int16)
    for v, column in enumerate(columns):
        if labels[v]:
            codes[v] = column
        else:
            levels, counts = np.unique(column[~np.isnan(column)], return_counts=True)
            cuts = quantile_cuts(levels, counts, DEFAULT_BINS)
            codes[v], labels[v], numbers[v] = bin_of(column, cuts), _numbered(len(cuts) + 1), column
    return Table(names, tuple(labels), codes, numbers)


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))
