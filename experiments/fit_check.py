"""How often the fit check objects to a true graph, and names an arc that is taken out of it.

python experiments/fit_check.py
"""

from itertools import product

import numpy as np
import pandas as pd

from confoundry.effects.fit_check import fit_check
from confoundry.graphs.build import from_dag
from confoundry.simulate.columns import COLUMNS
from confoundry.simulate.model import ModelSpec, build_model
from confoundry.simulate.sampling import sample

NETWORKS, REPEATS, ROWS = ("child", "alarm", "insurance"), 20, (1_000, 10_000)


def main() -> None:
    rng, records = np.random.default_rng(0), []
    for columns, network, repeat in product(COLUMNS, NETWORKS, range(REPEATS)):
        model = build_model(ModelSpec(network, latents=3, repeat=repeat, columns=columns))
        truth = model.truth
        arcs = list(truth.arcs or ())
        pair = {truth.variables[v] for v in arcs.pop(rng.integers(len(arcs)))}
        lacking = from_dag(truth.variables, arcs, truth.hidden)
        for rows in ROWS:
            table = sample(model, rows)
            named = [set(found.pair) for found in fit_check(lacking, table).contradictions]
            objects = bool(fit_check(truth, table).contradictions)
            records.append((columns, rows, objects, pair in named, [pair] == named[:1]))
    frame = pd.DataFrame(records, columns=["columns", "rows", "objects", "names", "names first"])
    print(frame.groupby(["rows", "columns"], sort=False).mean().sort_index().round(2))


if __name__ == "__main__":
    main()
