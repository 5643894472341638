"""Checks of a method's settings."""

import math
from collections.abc import Sequence
from numbers import Real

from confoundry.errors import InputError


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if not any(type(value) is type(choice) and value == choice for choice in choices):
        raise InputError(
            f"{name} cannot be {value!r}. Choose from: {', '.join(map(str, choices))}."
        )


def check_number(name: str, value: float, above: float = 0, below: float = math.inf) -> None:
    if isinstance(value, bool) or not (isinstance(value, Real) and above < value < below):
        bounds = f"above {above}" + (f" and below {below}" if below < math.inf else "")
        raise InputError(f"{name} must be a number {bounds}, not {value!r}.")
