import os
import subprocess
import sys

# Each of these tables gives causal-learn more than one PAG when its nodes have plain names.
SCRIPT = """
import numpy as np
from confoundry.data.table import Table
from confoundry.methods.baselines.fci import Fci
from confoundry.methods.protocol import Task

for seed in (24, 72, 84, 128):
    rng, codes = np.random.default_rng(seed), np.zeros((11, 1000), np.int16)
    for v in range(11):
        parents = rng.choice(v, min(v, 2), replace=False) if v else []
        chances = rng.beta(0.5, 0.5, 2 ** len(parents))
        chance = chances[2 ** np.arange(len(parents)) @ codes[parents]] if v else 0.5
        codes[v] = rng.random(1000) < chance
    table = Table(tuple("abcdefghi"), (("0", "1"),) * 9, codes[2:])
    print(Fci().fit(Task(table)).graph.pag.tobytes().hex())
"""


def test_fci_gives_the_same_graph_in_every_process():
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", SCRIPT], env=os.environ | {"PYTHONHASHSEED": seed}
        ).split()
        for seed in "12"
    )
    assert len(first) == 4
    assert first == second
