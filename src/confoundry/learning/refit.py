"""Learning again on some of the rows."""

import time
from dataclasses import replace

from confoundry.errors import InputError
from confoundry.graphs.causal import CausalGraph
from confoundry.kernels.arrays import Ints
from confoundry.methods.protocol import Method, Task


def refit(method: Method, task: Task, rows: Ints, deadline: float | None) -> CausalGraph | None:
    """The graph of these rows, or None if it could not be learnt by the deadline."""
    time_left = None if deadline is None else deadline - time.time()
    if time_left is not None and time_left <= 0:
        return None
    task = replace(task, table=task.table.take(rows), jobs=1, progress=None, time_limit=time_left)
    try:
        fit = method.fit(task)
    except InputError:  # a resample can lack what a method needs, such as complete rows
        return None
    # A search that was cut short lacks edges for want of time, not for want of support.
    return None if fit.cut_short else fit.graph
