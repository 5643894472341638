"""What one timing gives."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

# Seconds after which anything without a cap of its own is stopped.
DEFAULT_CAP = 120.0


@dataclass(frozen=True)
class Measurement:
    """`seconds` is NaN after a failure, and a lower bound if the work was `stopped`.

    `added_mb` is the part of `peak_mb` that the process did not hold before the work began.
    """

    seconds: float
    peak_mb: float
    stopped: bool = False
    added_mb: float = math.nan
    value: Any = None

    @property
    def failed(self) -> bool:
        return math.isnan(self.seconds)

    @property
    def finished(self) -> bool:
        return not (self.failed or self.stopped)


def total(measurements: Iterable[Measurement]) -> Measurement:
    """The sum of the times and the highest of the peaks."""
    parts = list(measurements)
    return Measurement(
        sum(part.seconds for part in parts),
        max(part.peak_mb for part in parts),
        any(part.stopped for part in parts),
    )
