"""What each part of `latent` that has no setting buys, by taking it out.

python experiments/guards.py
"""

import math
from contextlib import ExitStack
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd

from confoundry.methods.latent import Latent
from confoundry.methods.protocol import Task
from confoundry.metrics.compare import compare
from confoundry.metrics.rates import rates
from confoundry.models.families.tables import FULL, SHIFT
from confoundry.simulate.model import Model, ModelSpec, build_model
from confoundry.simulate.sampling import sample

NETWORKS = ("child", "alarm", "insurance")
ROWS = (1000, 5000, 10000, 20000)
WITHOUT: dict[str, dict[str, object]] = {
    "nothing": {},
    "the blend form": {"search.hidden.moves.FORMS": (FULL, SHIFT), "scores.labels.BLEND": SHIFT},
    "the merging test": {"search.hidden.search.gain_beyond_form": lambda *_: math.inf},
    "the case against arcs": {
        "search.hidden.pairs.cases_against_arcs": lambda _, found: np.full((len(found), 2), np.inf),
        "search.hidden.pairs._has_witnesses": lambda *_: True,
    },
    "the prior against hubs": {"search.hidden.models._HUB_ARCS": 0},
    "the priors on states and shifts": {
        "scores.mixture_prices._STATE_COST": 0,
        "scores.mixture_prices.SHIFT_COST": 0,
    },
    "equivalent DAGs": {"search.hidden.search.HiddenSearch._try_equivalents": lambda _: None},
}


def specs() -> dict[str, list[tuple[ModelSpec, tuple[int, ...]]]]:
    return {
        mechanism: [
            (ModelSpec(network, mechanism=mechanism, latents=3, states=states, repeat=repeat), ROWS)
            for network, states, repeat in product(NETWORKS, (2, 3), range(2))
        ]
        for mechanism in ("redraw", "mixture")
    } | {
        "nothing hidden": [
            (ModelSpec(network, latents=0, repeat=repeat), ROWS)
            for network, repeat in product((*NETWORKS, "random-40"), range(5))
        ],
        "path": [
            (ModelSpec(network, latents=3, placement="path", repeat=repeat), (10000,))
            for network, repeat in product(NETWORKS, range(5))
        ],
    }


def counts(models: list[tuple[Model, tuple[int, ...]]]) -> pd.DataFrame:
    return pd.DataFrame(
        compare(model.truth, Latent().fit(Task(sample(model, rows))).graph)
        for model, sizes in models
        for rows in sizes
    )


def main() -> None:
    grids = {
        name: [(build_model(spec), sizes) for spec, sizes in listed]
        for name, listed in specs().items()
    }
    print("| Without | F1: `redraw` | `mixture` | False: both | nothing hidden | Found: `path` |")
    print("|---|--:|--:|--:|--:|--:|")
    for part, patches in WITHOUT.items():
        with ExitStack() as stack:
            for name, value in patches.items():
                stack.enter_context(patch(f"confoundry.{name}", value))
            redraw, mixture, null, path = map(counts, grids.values())
        figures = (
            *(rates(runs.sum())["confounder_f1"] for runs in (redraw, mixture)),
            *(runs["false_hidden"].mean() for runs in (pd.concat([redraw, mixture]), null)),
            rates(path.sum())["planted_recall"],
        )
        print(f"| {part} | {' | '.join(f'{figure:.2f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main()
