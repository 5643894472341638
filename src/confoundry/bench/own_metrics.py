"""The functions that the key `metrics` names."""

import inspect
from collections.abc import Collection
from pathlib import Path

from confoundry.bench.methods.functions import find_function
from confoundry.errors import InputError
from confoundry.store.own_metrics import Metric
from confoundry.store.table import COLUMNS


def load_metrics(references: dict[str, str], taken: Collection[str]) -> dict[str, Metric]:
    """Each function under the name of its column, which must not be `taken`."""
    metrics = {}
    for name, reference in references.items():
        if not name.isidentifier() or name in (*COLUMNS, *taken):
            raise InputError(
                f"A metric cannot be called {name!r}. Choose a name of letters, digits and "
                "underscores that no other column of runs.csv has."
            )
        try:
            module, function, _ = find_function(reference, [])
            metrics[name] = module.load(function)
            inspect.signature(metrics[name]).bind(None, None)
        except (Exception, SystemExit) as error:
            raise InputError(
                f"Cannot use {reference} as the metric {name}: {type(error).__name__}: {error}. "
                f"Give FILE.py:FUNCTION or MODULE:FUNCTION, seen from {Path.cwd()}; the function "
                "takes the true graph and the learnt one."
            ) from error
    return metrics
