"""What `latent` loses when cells are blank completely at random.

Precision and recall are pooled over the data sets; SHD and false confounders are means.
"""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from confoundry.data.table import MISSING
from confoundry.methods.protocol import Task
from confoundry.methods.registry import make_method
from confoundry.metrics.compare import compare
from confoundry.metrics.rates import rates
from confoundry.simulate.model import Model, ModelSpec, build_model
from confoundry.simulate.sampling import sample

NETWORKS = ("child", "alarm", "insurance")
ROWS = 10_000
SHARES = (0, 0.05, 0.2)
GRIDS = {
    "3 confounders": [
        ModelSpec(name, mechanism, latents=3, states=2, repeat=repeat)
        for name, mechanism, repeat in product(NETWORKS, ("redraw", "mixture"), range(5))
    ],
    "nothing": [
        ModelSpec(name, latents=0, repeat=repeat) for name, repeat in product(NETWORKS, range(10))
    ],
}


def score(model: Model, share: float, rng: np.random.Generator) -> dict[str, int]:
    table = sample(model, ROWS)
    codes = np.where(rng.random(table.codes.shape) < share, MISSING, table.codes)
    fit = make_method("latent").fit(Task(replace(table, codes=codes)))
    return compare(model.truth, fit.graph)


def main() -> None:
    rng = np.random.default_rng(0)
    print("| hidden | blank | SHD | confounder precision | recall | false confounders a data set |")
    print("|---|--:|--:|--:|--:|--:|")
    for label, specs in GRIDS.items():
        models = [build_model(spec) for spec in specs]
        for share in SHARES:
            counts = pd.DataFrame([score(model, share, rng) for model in models])
            pooled, mean = rates(counts.sum()), counts.mean()
            precision, recall = (
                f"{pooled[f'confounder_{rate}']:.2f}" if specs[0].latents else "-"
                for rate in ("precision", "recall")
            )
            print(
                f"| {label} | {share:.0%} | {mean['shd']:.1f} | {precision} | {recall} "
                f"| {mean['false_confounders']:.2f} |"
            )


if __name__ == "__main__":
    main()
