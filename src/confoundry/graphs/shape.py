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
