"""Users' own metrics, worked out from stored graphs."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from confoundry.errors import InputError
from confoundry.graphs.document import to_document
from confoundry.store.records import Store
from confoundry.store.scoring import named_graphs

type Metric = Callable[[dict[str, Any], dict[str, Any]], Any]

logger = logging.getLogger(__name__)


def measure(
    store: Store, keys: Iterable[str], metrics: Mapping[str, Metric]
) -> dict[str, dict[str, float]]:
    """Each metric's value by key, for finished runs. One that fails is left out, with a warning."""
    values: dict[str, dict[str, float]] = {name: {} for name in metrics}
    failures: dict[str, list[str]] = {}
    for key in dict.fromkeys(keys) if metrics else ():
        for name, metric in metrics.items():
            try:
                # Read anew for each metric, which may change what it is given.
                value = metric(*map(to_document, named_graphs(*store.load_graphs(key))))
                if value is not None:
                    values[name][key] = _number(value)
            except Exception as error:
                failures.setdefault(name, []).append(f"{type(error).__name__}: {error}")
    for name, causes in failures.items():
        logger.warning(
            "The metric %s failed on %d runs, and is empty there. The first: %s",
            *(name, len(causes), causes[0]),
        )
    return values


def _number(value: Any) -> float:
    if isinstance(value, str) or math.isinf(number := float(value)):
        raise InputError(f"A metric must give a finite number or None, not {value!r}.")
    return number
