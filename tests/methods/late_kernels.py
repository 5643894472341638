"""Run in a fresh process: print each kernel that a fit compiles or loads after `prepare`."""

import gc

import numpy as np
from numba.core.dispatcher import Dispatcher

from confoundry.methods.dag import Dag
from confoundry.methods.protocol import Task
from confoundry.simulate.model import ModelSpec, build_model
from confoundry.simulate.sampling import sample
from tests.methods.random_knowledge import random_knowledge
from tests.methods.worlds import (
    LATENT_CLASS,
    METHODS,
    PATTERN,
    draw,
    make_table,
    random_world,
    with_blanks,
)


def loaded():
    return {
        f"{kernel.__name__}{signature}"
        for kernel in gc.get_objects()
        if issubclass(type(kernel), Dispatcher)
        for signature in kernel.signatures
    }


def simulated(**kind):
    return sample(build_model(ModelSpec("child", latents=2, **kind)), 2000)


def tasks():
    yield Task(draw(PATTERN, 5000))
    yield Task(draw(LATENT_CLASS | {"F": "", "G": "", "l": "FG"}, 3000))
    yield Task(make_table(np.random.default_rng(0).integers(100, size=(4, 300))))
    yield Task(make_table([[0]]))
    for kind in ({"errors": 0.05}, {"columns": "mixed", "blanks": 0.05}, {"columns": "curved"}):
        yield Task(simulated(**kind))
    for seed in range(6):
        table, truth = random_world(seed, 9, n_hidden=2)
        knowledge = random_knowledge(seed, truth, true=seed < 3)
        yield Task(with_blanks(table, 0.03 * (seed % 2)), knowledge, seed, jobs=2)


if __name__ == "__main__":
    methods = [*METHODS.values(), Dag(score="bdeu")]
    for method in methods:
        method.prepare(simulated(columns="mixed"))
    before = loaded()
    assert before
    for task in tasks():
        for method in methods:
            method.fit(task)
    for late in sorted(loaded() - before):
        print(late)
