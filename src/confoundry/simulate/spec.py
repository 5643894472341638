"""What a simulated model is made from."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from confoundry.data.table import MAX_STATES
from confoundry.errors import InputError


@dataclass(frozen=True)
class ModelSpec:
    """The identity of a simulated model, and the constants of the mechanisms.

    Parameters
    ----------
    network
        A bundled network's name, or the path of a BIF file.
    mechanism, latents, states
        How variables come to be hidden, how many, and the number of states of each added one.
    repeat, seed
        Each pair of values gives an independent model.
    restricted
        Whether added confounders must meet the conditions that make them identifiable.
    latent_concentration, redraw_concentration, mixture_concentration
        The Dirichlet parameters of a confounder's marginal and of its children's new rows.
    mixture_weight
        The share of a child's row that the confounder decides under `mixture`.
    logistic_smoothing, logistic_scale
        Under `logistic`, the uniform row's share and the standard deviation of the log-weights.
    min_information, max_redraws
        The floor in nats on I(A; B | their observed parents), and the draws that a pair gets.
    """

    network: str
    mechanism: str = "redraw"
    latents: int = 2
    states: int = 2
    repeat: int = 0
    seed: int = 0
    restricted: bool = True
    latent_concentration: float = 4.0
    redraw_concentration: float = 0.5
    mixture_concentration: float = 0.3
    mixture_weight: float = 0.5
    logistic_smoothing: float = 0.1
    logistic_scale: float = 2.0
    min_information: float = 0.02
    max_redraws: int = 20

    def __post_init__(self) -> None:
        for name in ("latents", "repeat", "seed"):
            self._check(name, Integral, 0, math.inf)
        self._check("states", Integral, 2, MAX_STATES)
        self._check("max_redraws", Integral, 1, math.inf)
        self._check("mixture_weight", Real, 0, 1)
        self._check("logistic_smoothing", Real, 0, 1)
        self._check("logistic_scale", Real, 0, 50)
        self._check("min_information", Real, 0, math.inf)
        for name in ("latent_concentration", "redraw_concentration", "mixture_concentration"):
            self._check(name, Real, 0.001, 1_000_000)

    def _check(self, name: str, kind: type, low: float, high: float) -> None:
        value = getattr(self, name)
        if not (isinstance(value, kind) and low <= getattr(self, name) <= high):
            noun = "a whole number" if kind is Integral else "a number"
            bounds = f"of at least {low}" if high == math.inf else f"from {low} to {high:,}"
            raise InputError(f"{name} must be {noun} {bounds}, not {value!r}.")
