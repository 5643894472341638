"""How the effect of an arc varies with its cause."""

from dataclasses import dataclass
from enum import StrEnum


class Sign(StrEnum):
    POSITIVE = "positive"
    NEGATIVE = "negative"


class Form(StrEnum):
    """The last three go both up and down, and so have no sign."""

    RISING = "rising"
    FALLING = "falling"
    SATURATING = "saturating"
    ACCELERATING = "accelerating"
    S_SHAPED = "S-shaped"
    U_SHAPED = "U-shaped"
    HUMP_SHAPED = "hump-shaped"
    WAVY = "wavy"

    def worded(self, a: str, b: str, sign: Sign | None) -> str:
        """How the effect b varies with the cause a."""
        return _WORDS[self].format(a=a, b=b, moves="rises" if sign is Sign.POSITIVE else "falls")


_WORDS = {
    Form.RISING: "{b} rises with {a}",
    Form.FALLING: "{b} falls as {a} grows",
    Form.SATURATING: "{b} {moves} as {a} grows, and then levels off",
    Form.ACCELERATING: "{b} {moves} ever more steeply as {a} grows",
    Form.S_SHAPED: "{b} {moves} mostly over the middle values of {a}",
    Form.U_SHAPED: "{b} first falls and then rises as {a} grows",
    Form.HUMP_SHAPED: "{b} first rises and then falls as {a} grows",
    Form.WAVY: "{b} goes up and down as {a} grows",
}


@dataclass(frozen=True)
class Shape:
    """The effect's mean `y`, with its standard `error`, at the values `x` of the cause.

    A variable that is not a number is measured by the place of its state, counted from 0.
    """

    sign: Sign | None
    form: Form
    x: tuple[float, ...]
    y: tuple[float, ...]
    error: tuple[float, ...]
