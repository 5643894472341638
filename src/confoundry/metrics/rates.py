"""Precision, recall and F1 from counts."""

from dataclasses import fields
from typing import Any

import numpy as np

from confoundry.metrics.tally import Tally

FAMILIES = ("confounder", "adjacency", "arrowhead", "edge", "hidden")
COUNTS = (
    *(f"{family}_{field.name}" for family in FAMILIES for field in fields(Tally)),
    *("planted_true", "planted_found"),
)
RATES = (
    *(f"{family}_{rate}" for family in FAMILIES for rate in ("precision", "recall", "f1")),
    "planted_recall",
)


def rates(counts: Any) -> dict[str, Any]:
    """Each of `RATES`, with NaN for 0/0.

    F1 is NaN when there was nothing to find, and 0 when there was and none of it was found, so
    that a method gains nothing by claiming nothing.

    Parameters
    ----------
    counts
        A mapping or a DataFrame with the keys `COUNTS`: of one run or summed, numbers or arrays.

    Examples
    --------
    >>> counts = dict.fromkeys(COUNTS, 0) | {"edge_claimed": 4, "edge_correct": 3}
    >>> float(rates(counts)["edge_precision"])
    0.75
    """
    result: dict[str, Any] = {}
    for family in FAMILIES:
        claimed, correct, true, found = (
            np.asarray(counts[f"{family}_{field.name}"], float) for field in fields(Tally)
        )
        with np.errstate(invalid="ignore"):
            precision, recall = correct / claimed, found / true
            f1 = np.where(recall == 0, 0.0, 2 * precision * recall / (precision + recall))[()]
        result |= {f"{family}_precision": precision, f"{family}_recall": recall, f"{family}_f1": f1}
    with np.errstate(invalid="ignore"):
        found, true = (np.asarray(counts[f"planted_{name}"], float) for name in ("found", "true"))
        return result | {"planted_recall": found / true}
