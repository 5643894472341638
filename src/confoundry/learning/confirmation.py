"""Whether the hidden variables with much evidence come back on other rows, with another seed."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.exports.edges import STRONG_NATS
from confoundry.learning.refit import refit
from confoundry.learning.stability import comes_back
from confoundry.methods.protocol import Method, Task


def worth_confirming(graph: CausalGraph) -> list[bool]:
    return [(hidden.evidence or 0) > STRONG_NATS for hidden in graph.hidden]


def confirm(
    graph: CausalGraph, method: Method, task: Task, deadline: float | None
) -> tuple[bool | None, ...]:
    """For each hidden variable, whether both of two disjoint halves of the rows give it again.

    One with many children can beat arcs on few rows and lose on more, so four fifths are then
    learnt too. None where the evidence is too weak to ask; empty if no verdict was reached.
    """
    asked = worth_confirming(graph)
    if not any(asked):
        return ()
    shuffled = np.random.default_rng(task.seed).permutation(task.table.n_rows)
    samples = np.array_split(shuffled, 2)
    if any(
        is_asked and len(h.children) > 2 for h, is_asked in zip(graph.hidden, asked, strict=True)
    ):
        samples.append(shuffled[len(shuffled) // 10 : -len(shuffled) // 10])

    def learn_sample(number: int) -> CausalGraph | None:
        reseeded = replace(task, seed=task.seed ^ (1 + number))
        return refit(method, reseeded, np.sort(samples[number]), deadline)

    with ThreadPoolExecutor(task.jobs) as pool:
        graphs = list(filter(None, pool.map(learn_sample, range(len(samples)))))
    if len(graphs) < len(samples):
        return ()
    return tuple(
        all(comes_back(hidden, other) for other in graphs) if is_asked else None
        for hidden, is_asked in zip(graph.hidden, asked, strict=True)
    )
