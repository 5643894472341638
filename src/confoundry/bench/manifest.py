"""What a result folder says about how it was made."""

import platform
from collections.abc import Iterable
from typing import Any

from joblib import cpu_count

from confoundry import __version__
from confoundry.bench.execution.limits import KERNEL_CAPS_MEMORY, Limits
from confoundry.bench.grid import Grid
from confoundry.store.scoring import metrics_version
from confoundry.store.versions import releases

_LIBRARIES = (
    *("causal-learn", "hydra-core", "joblib", "matplotlib", "numba"),
    *("numpy", "pandas", "pgmpy", "pyagrum", "scipy"),
)


def describe(
    config: dict[str, Any], grid: Grid, metrics: Iterable[str], limits: Limits
) -> dict[str, Any]:
    ours = {"confoundry": __version__, "python": platform.python_version()}
    return {
        "config": config,
        "versions": ours | releases(_LIBRARIES),
        "machine": {"system": platform.platform(), "cores": cpu_count()},
        "runs": len(grid.runs),
        "methods": {run.variant.label: run.variant.identity for run in grid.runs},
        "simulation": grid.constants,
        "swept": {column: owner for (owner, _), column in grid.swept.items()},
        "metrics": metrics_version(),
        "own_metrics": list(metrics),
        "notes": [*grid.notes, *limit_notes(limits)],
    }


def limit_notes(limits: Limits) -> list[str]:
    if KERNEL_CAPS_MEMORY or limits.memory is None:
        return []
    return [
        "This system's kernel cannot cap a run's memory. It is watched instead, so a run may pass "
        "the limit for a moment before it is stopped."
    ]
