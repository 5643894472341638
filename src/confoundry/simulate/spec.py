"""What a simulated model is made from."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from numbers import Integral, Real

from confoundry.data.table import MAX_STATES
from confoundry.errors import InputError

LABELS, APART, HIDE, REMOVE = "labels", "apart", "hide", "remove"
MAX_COPIES = 1_000


@dataclass(frozen=True)
class ModelSpec:
    """The identity of a simulated model, and the constants of the mechanisms.

    Parameters
    ----------
    network
        A bundled network's name, `random-N`, or the path of a network file.
    mechanism, latents, states
        How variables come to be hidden, how many, and the number of states of each added one.
        Under `remove`, `latents` may be a share under 1.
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
    columns
        `labels` keeps the network's own distributions. The others put equations on its arcs.
    placement
        Which pairs an added confounder may join.
    errors, blanks, copies
        The shares of the cells that are wrong and that are blank, and how often each row occurs.
    error_kind, blank_kind
        How the wrong cells and the blank ones are spread.
    min_weight, max_weight
        The range of a drawn weight's size, in standard deviations of the child's noise.
    """

    network: str
    mechanism: str = "redraw"
    latents: float = 2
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
    columns: str = LABELS
    placement: str = APART
    errors: float = 0.0
    blanks: float = 0.0
    copies: int = 1
    error_kind: str = "even"
    blank_kind: str = "random"
    min_weight: float = 0.5
    max_weight: float = 1.2

    def __post_init__(self) -> None:
        self._check_latents()
        for name in ("repeat", "seed"):
            self._check(name, Integral, 0, math.inf)
        self._check("states", Integral, 2, MAX_STATES)
        self._check("max_redraws", Integral, 1, math.inf)
        self._check("mixture_weight", Real, 0, 1)
        self._check("logistic_smoothing", Real, 0, 1)
        self._check("logistic_scale", Real, 0, 50)
        self._check("min_information", Real, 0, math.inf)
        for name in ("latent_concentration", "redraw_concentration", "mixture_concentration"):
            self._check(name, Real, 0.001, 1_000_000)
        self._check("copies", Integral, 1, MAX_COPIES)
        self._check("min_weight", Real, 0, 1_000)
        self._check("max_weight", Real, self.min_weight, 1_000)
        for name in ("errors", "blanks"):
            if not (isinstance(share := getattr(self, name), Real) and 0 <= float(share) < 1):
                raise InputError(
                    f"{name} must be a share of at least 0 and under 1, such as 0.05 for 5 %, "
                    f"not {share!r}."
                )

    def check_choice(self, name: str, choices: Collection[str]) -> None:
        """Refuse a setting whose value is not among the choices."""
        if (value := getattr(self, name)) not in tuple(choices):
            raise InputError(f"Unknown {name} {value!r}. Choose from: {', '.join(choices)}.")

    def _check_latents(self) -> None:
        self._check("latents", Real, 0, math.inf)
        if self.latents % 1 == 0:  # a list that holds a share holds 3 as 3.0
            object.__setattr__(self, "latents", int(self.latents))
        elif self.latents > 1 or self.mechanism != REMOVE:
            raise InputError(
                f"latents must be a whole number, not {self.latents!r}. Only the mechanism "
                f"{REMOVE} takes a share, which is under 1."
            )

    def _check(self, name: str, kind: type, low: float, high: float) -> None:
        value = getattr(self, name)
        if not (isinstance(value, kind) and low <= getattr(self, name) <= high):
            noun = "a whole number" if kind is Integral else "a number"
            bounds = f"of at least {low}" if high == math.inf else f"from {low} to {high:,}"
            raise InputError(f"{name} must be {noun} {bounds}, not {value!r}.")
