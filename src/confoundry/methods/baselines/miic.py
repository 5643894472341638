"""The baseline MIIC, from pyAgrum, unpatched."""

import tempfile
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from confoundry.data.constraints import Constraints
from confoundry.errors import InputError
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import CausalGraph, Hidden, Pair
from confoundry.graphs.extension import nearest_dag, pattern_of, permitted_dag
from confoundry.methods.baselines.miic_blanks import fill_blanks
from confoundry.methods.baselines.time_limit import refuse_time_limit
from confoundry.methods.protocol import Fit, Task

_CORRECTIONS = {"nml": "useNMLCorrection", "mdl": "useMDLCorrection"}
_BLANKS_NOTE = (
    "MIIC cannot take blanks, so each was filled with the value of a random row that agrees on "
    "the most closely related column. No row was dropped, but filling can add false edges."
)


@dataclass(frozen=True)
class Miic:
    """Multivariate information-based inductive causation.

    Parameters
    ----------
    correction
        The penalty on mutual information: "nml" or "mdl".
    """

    correction: str = "nml"

    def __post_init__(self) -> None:
        if self.correction not in tuple(_CORRECTIONS):
            raise InputError(
                f"miic has no correction {self.correction!r}. "
                f"Choose from: {', '.join(_CORRECTIONS)}."
            )

    def prepare(self) -> None:
        import_module("pyagrum")
        import_module("pandas")  # pyAgrum's learner imports it on first use

    def fit(self, task: Task) -> Fit:
        refuse_time_limit("miic", task)
        table = task.table
        learner = _learner(fill_blanks(table, task.seed) if table.has_blanks else table.codes)
        learner.setNumberOfThreads(max(task.jobs, 1))
        learner.useMIIC()
        getattr(learner, _CORRECTIONS[self.correction])()
        if task.constraints is not None:
            _constrain(learner, task.constraints)
        pdag = learner.learnPDAG()
        graph = _to_graph(
            task, sorted(pdag.arcs()), sorted(pdag.edges()), learner.latentVariables()
        )
        return Fit(graph, (_BLANKS_NOTE,) if table.has_blanks else ())


def _learner(codes: NDArray[np.int16]) -> Any:
    """Go through a file of our own: pyAgrum misreads odd names, and leaks files for a DataFrame."""
    import pyagrum

    # Rows of equal width are written without a Python loop, so the baseline's time is its own.
    width = len(str(codes.max()))
    digits = [f"{state:>{width}}," for state in range(codes.max() + 1)]
    cells = np.array(digits, f"S{width + 1}")[np.ascontiguousarray(codes.T)].view(np.uint8)
    cells[:, -1] = ord("\n")
    header = ",".join(f"v{column}" for column in range(len(codes)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        path.write_bytes(f"{header}\n".encode() + cells.tobytes())
        return pyagrum.BNLearner(str(path))


def _constrain(learner: Any, constraints: Constraints) -> None:
    # Told that both directions are forbidden, MIIC would drop the edge, and a confounder with it.
    # Mandatory arcs can make it raise, so it learns only their direction; we add them afterwards.
    barred = constraints.forbidden | constraints.required.T
    for a, b in np.argwhere(barred & ~barred.T).tolist():
        learner.addForbiddenArc(a, b)


def _to_graph(task: Task, arcs: list[Pair], edges: list[Pair], latents: list[Pair]) -> CausalGraph:
    """MIIC lists a bidirected edge among its arcs; only `latents` tells it apart."""
    n_variables = task.table.n_variables
    confounded = {tuple(sorted(pair)) for pair in latents}
    direct = [arc for arc in arcs if tuple(sorted(arc)) not in confounded]
    # The hidden nodes take part, so that no edge is directed into a new collider with one.
    from_hidden = [(v, child) for v, pair in enumerate(confounded, n_variables) for child in pair]
    pattern = pattern_of(n_variables + len(confounded), direct + from_hidden, edges)
    direct = [arc for arc in nearest_dag(pattern) if max(arc) < n_variables]
    dag, refused = permitted_dag(direct, task.constraints or Constraints.none(n_variables))
    confounded.update(tuple(sorted(pair)) for pair in refused)
    hidden = [Hidden(pair) for pair in sorted(confounded)]
    return from_dag(task.table.names, dag, hidden, constraints=task.constraints)
