"""The baseline MIIC, from pyAgrum."""

import tempfile
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from confoundry.data.table import Table
from confoundry.graphs.extension import pattern_of
from confoundry.methods.baselines.baseline import Baseline
from confoundry.methods.baselines.miic_blanks import fill_blanks
from confoundry.methods.baselines.patterns import knowledge_notes, pattern_graph
from confoundry.methods.protocol import Fit, Task

_CORRECTIONS = {"nml": "useNMLCorrection", "mdl": "useMDLCorrection"}
_BLANKS_NOTE = (
    "MIIC cannot take blanks, so each was filled with the value of a random row that agrees on "
    "the most closely related column. No row was dropped, but filling can add false edges."
)


@dataclass(frozen=True)
class Miic(Baseline):
    """Multivariate information-based inductive causation.

    Parameters
    ----------
    correction
        The penalty on mutual information: "nml" or "mdl".
    """

    correction: str = "nml"

    def __post_init__(self) -> None:
        self._check_choice("correction", _CORRECTIONS)

    def prepare(self, table: Table) -> None:
        import_module("pyagrum")
        import_module("pandas")  # pyAgrum's learner imports it on first use

    def _learn(self, task: Task) -> Fit:
        table = task.table
        learner = _learner(fill_blanks(table, task.seed) if table.has_blanks else table.codes)
        learner.setNumberOfThreads(max(task.jobs, 1))
        learner.useMIIC()
        getattr(learner, _CORRECTIONS[self.correction])()
        # Told of a forbidden arc, MIIC directs the edge the other way and sees no confounder there.
        pdag = learner.learnPDAG()
        # It lists a bidirected edge among its arcs; only `latentVariables` tells it apart.
        confounded = sorted({(min(pair), max(pair)) for pair in learner.latentVariables()})
        arcs = [arc for arc in pdag.arcs() if (min(arc), max(arc)) not in confounded]
        graph = pattern_graph(task, pattern_of(table.n_variables, arcs, pdag.edges()), confounded)
        notes = (_BLANKS_NOTE,) if table.has_blanks else ()
        return Fit(graph, notes + knowledge_notes("MIIC", task), binned=bool(table.numbers))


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
