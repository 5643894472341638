"""Samples of a simulated model."""

from numbers import Integral

from confoundry.data.table import Table
from confoundry.errors import InputError
from confoundry.simulate.ancestral import draw_codes
from confoundry.simulate.model import Model

MAX_CELLS = 2_000_000_000


def sample(model: Model, rows: int) -> Table:
    """What a learner gets: the observed columns, with names and labels that give nothing away.

    A smaller sample is a prefix of a larger one.

    Examples
    --------
    >>> from confoundry.networks.catalog import load_network
    >>> from confoundry.simulate.model import ModelSpec, build_model
    >>> model = build_model(ModelSpec("asia", "hide", latents=1), load_network("asia"))
    >>> sample(model, 100).codes.shape
    (7, 100)
    """
    complete = sample_complete(model, rows)
    n_observed = len(model.truth.variables)
    labels = tuple(tuple(map(str, range(states))) for states in complete.n_states[:n_observed])
    # A copy, since a view would carry the hidden columns along in its base.
    return Table(model.truth.variables, labels, complete.codes[:n_observed].copy())


def sample_complete(model: Model, rows: int) -> Table:
    """The same rows under their real names and labels, followed by the hidden columns."""
    network = model.network
    most = MAX_CELLS // len(network.names)
    if not (isinstance(rows, Integral) and 1 <= rows <= most):
        raise InputError(f"rows must be a whole number from 1 to {most:,}, not {rows!r}.")
    return Table(network.names, network.labels, draw_codes(network, rows, model.sample_seed))
