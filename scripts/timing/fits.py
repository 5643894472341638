"""Time `Method.fit`, and the one peer that is not among our methods."""

from functools import cache
from typing import Any

from confoundry.data.table import Table
from confoundry.graphs.causal import Pair
from confoundry.methods.baselines.miic import _learner
from confoundry.methods.protocol import Method, Task
from confoundry.methods.registry import make_method
from confoundry.simulate.sampling import sample
from timing.forked import measure
from timing.inputs import SEED, model_of
from timing.measurement import DEFAULT_CAP, Measurement


@cache
def warmed(name: str, **settings: Any) -> Method:
    """The method after a small fit, so that no child is timed for imports or compilation."""
    method = make_method(name, **settings)
    table = sample(model_of("asia", 0), 500)
    method.prepare(table)
    method.fit(Task(table))
    return method


def time_fit(
    method: Method, table: Table, cap: float = DEFAULT_CAP, short: float = 0.5, jobs: int = 1
) -> Measurement:
    """The measurement's value is the learnt graph."""
    task = Task(table, seed=SEED, jobs=jobs)
    return measure(lambda: method.fit(task).graph, cap, short, keep=True)


def time_pyagrum_hill(table: Table, cap: float) -> Measurement:
    """Hill climbing with BIC, from codes to graph as for ours. The value is the list of arcs."""

    def climb() -> list[Pair]:
        learner = _learner(table.codes)
        learner.setNumberOfThreads(1)
        learner.useGreedyHillClimbing()
        learner.useScoreBIC()
        dag = learner.learnDAG()
        return sorted(dag.arcs())

    warmed("miic")
    return measure(climb, cap, keep=True)
