"""The order of the labels of an ordinal column."""

import re
from collections.abc import Sequence

from confoundry.data.encoding.options import column_option
from confoundry.data.encoding.spellings import fold
from confoundry.errors import InputError

_SCALES = (
    "none, very low, low, medium, moderate, normal, average, high, very high",
    "none, absent, minimal, mild, moderate, severe, very severe, extreme",
    "very poor, very bad, poor, bad, fair, average, good, very good, excellent",
    "never, rarely, seldom, occasionally, sometimes, often, usually, very often, always",
    "strongly disagree, disagree, somewhat disagree, slightly disagree, neutral, "
    "neither agree nor disagree, slightly agree, somewhat agree, agree, strongly agree",
    "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
    "very small, small, medium, large, very large",
    "false, no, maybe, yes, true",
)
_FIRST_NUMBER = re.compile(r"(<|under|below|less than|up to)?[^\d-]*(-?\d+(?:\.\d+)?)", re.I)


def ordered_states(name: str, labels: Sequence[str], order: Sequence[str]) -> list[int]:
    """The states from lowest to highest: in the given order, or else in the one that they spell."""
    if order:
        if (states := _placed(labels, order)) is not None:
            return states
        absent = next(label for label in labels if _placed([label], order) is None)
        raise InputError(
            f"Column {name!r} holds {absent!r}, which its order lacks. "
            "Add it, or name it with --missing."
        )
    for scale in _SCALES:
        if (states := _placed(labels, scale.split(", "))) is not None:
            return states
    starts = [(float(m[2]), not m[1]) for m in map(_FIRST_NUMBER.match, labels) if m]
    if len(set(starts)) == len(labels):
        return sorted(range(len(labels)), key=starts.__getitem__)
    example = column_option(name, f"ordinal:{'<'.join(labels[:12])}")
    raise InputError(
        f"The labels of column {name!r} do not tell their order. Give it, lowest first: {example}."
    )


def _placed(labels: Sequence[str], order: Sequence[str]) -> list[int] | None:
    exact = {label: place for place, label in enumerate(order)}
    folded = {fold(label): place for label, place in exact.items()}
    places = [exact.get(label, folded.get(fold(label), -1)) for label in labels]
    return None if -1 in places else sorted(range(len(labels)), key=places.__getitem__)
