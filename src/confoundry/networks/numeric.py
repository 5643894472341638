"""A network of numeric variables: each is a sum of its parents' effects and Gaussian noise."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from confoundry.graphs.bitsets import as_set

type Values = NDArray[np.floating]

STRAIGHT = "straight"
# None grows faster than a line, or a chain of them would leave a column nothing but outliers.
SHAPES: dict[str, Callable[[Values], Values]] = {
    STRAIGHT: lambda x: x,
    "saturating": lambda x: np.tanh(1.5 * x),
    "hinged": lambda x: np.maximum(x, 0),
    "u-shaped": lambda x: np.sqrt(1 + x * x),
}
# All rise strictly, so a recorded number stands for one value.
CURVES: dict[str, Callable[[Values], Values]] = {
    "right-tailed": lambda x: np.exp(0.8 * x),
    "left-tailed": lambda x: -np.exp(-0.8 * x),
    "floored": lambda x: np.logaddexp(0, 2 * x),
    "cubic": lambda x: x + (x + 1) ** 3 / 3,
}


@dataclass(frozen=True)
class Equation:
    """value = intercept + the sum of weight * shape(parent's value) + noise * N(0, 1).

    With `cuts`, the value is the number of cuts below that sum: the index of a label. With a
    `curve`, the column holds (curve(value) - offset) / scale, while children still see the value.
    """

    weights: tuple[float, ...] = ()
    shapes: tuple[str, ...] = ()
    intercept: float = 0.0
    noise: float = 1.0
    cuts: tuple[float, ...] = ()
    curve: str | None = None
    offset: float = 0.0
    scale: float = 1.0

    def value(self, parents: Iterable[Values], normal: Values) -> Values:
        """The variable's values, given its parents' and a standard Gaussian draw for each row."""
        total = self.intercept + self.noise * normal
        for weight, shape, parent in zip(self.weights, self.shapes, parents, strict=True):
            total += weight * SHAPES[shape](parent)
        return np.searchsorted(self.cuts, total).astype(float) if self.cuts else total

    def recorded(self, value: Values) -> Values:
        if self.curve is None:
            return value
        return (CURVES[self.curve](value) - self.offset) / self.scale


@dataclass(frozen=True)
class TangledEquation(Equation):
    """Each parent changes the effect of the one before it, and the first the spread of the noise,
    which has heavy tails."""

    def value(self, parents: Iterable[Values], normal: Values) -> Values:
        values = list(parents)
        spread = np.exp(0.5 * np.tanh(values[0]))
        for place in range(len(values) - 1):
            values[place] = values[place] * (1 + 0.8 * np.tanh(values[place + 1]))
        return super().value(values, spread * normal * np.exp(0.075 * normal**2))


@dataclass(frozen=True, eq=False)
class NumericNetwork:
    """A DAG with an equation at each node, whose terms are in the order of `parents[v]`."""

    names: tuple[str, ...]
    parents: tuple[tuple[int, ...], ...]
    equations: tuple[Equation, ...]

    @property
    def labels(self) -> tuple[tuple[str, ...], ...]:
        """A variable that is not cut has none."""
        counts = (len(equation.cuts) + 1 if equation.cuts else 0 for equation in self.equations)
        return tuple(tuple(ascii_lowercase[:count]) for count in counts)

    @property
    def parent_sets(self) -> list[int]:
        """The DAG in the form that `confoundry.graphs.dag` works on."""
        return [as_set(nodes) for nodes in self.parents]

    def reordered(self, order: Sequence[int]) -> NumericNetwork:
        """The same network, with `order[v]` as its node v."""
        place = {old: new for new, old in enumerate(order)}
        return NumericNetwork(
            tuple(self.names[old] for old in order),
            tuple(tuple(place[parent] for parent in self.parents[old]) for old in order),
            tuple(self.equations[old] for old in order),
        )
