"""How good the effects from a learnt graph are, on simulated networks with three confounders.

    python experiments/effects.py [--seed N] [--repeats N] [--jobs N]

It asks about every cause one or two arcs from an outcome, and about every confounded pair.
"""

import argparse
from dataclasses import replace
from itertools import product

import pandas as pd
from joblib import Parallel, delayed

from confoundry.graphs.extension import pattern_of
from confoundry.methods.protocol import Task
from confoundry.methods.registry import make_method
from confoundry.metrics.effects import Verdict, effect_metrics, judge, known_effects
from confoundry.simulate.model import ModelSpec, build_model
from confoundry.simulate.sampling import sample

NETWORKS = ("child", "alarm", "insurance")
GRIDS = {
    "standard": (10_000, {}),
    "path": (10_000, {"placement": "path"}),
    "unrestricted": (10_000, {"restricted": False}),
    "1,000 rows": (1_000, {}),
}
EVERY_QUESTION = 10_000


def judge_model(spec: ModelSpec, rows: int) -> dict[str, list[Verdict]]:
    model = build_model(spec)
    table, questions = sample(model, rows), known_effects(model, EVERY_QUESTION)
    latent, dag = (make_method(name).fit(Task(table, seed=1)).graph for name in ("latent", "dag"))
    # With every arc marked, the true graph leaves no direction open.
    true = replace(model.truth, pag=pattern_of(table.n_variables, model.truth.arcs or ()))
    return {
        "latent": [judge(latent, table, known) for known in questions],
        "true": [judge(true, table, known) for known in questions],
        "dag": [judge(dag, table, known) for known in questions if known.confounded],
    }


def summarise(judged: list[dict[str, list[Verdict]]]) -> dict[str, float]:
    latent, true, dag = (
        pd.Series(
            effect_metrics([verdict for model in judged for verdict in model[graph]]), dtype=float
        )
        for graph in ("latent", "true", "dag")
    )
    return {
        "questions": sum(len(model["latent"]) for model in judged),
        "answered": latent.effect_answered,
        "coverage": latent.effect_coverage,
        "width/true's": latent.effect_width / true.effect_width,
        "error": latent.effect_error,
        "error/crude": latent.effect_error / latent.effect_crude_error,
        "true's error/crude": true.effect_error / true.effect_crude_error,
        "confounded error": latent.effect_confounded_error,
        "/dag's": latent.effect_confounded_error / dag.effect_confounded_error,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    table = {}
    with Parallel(options.jobs) as parallel:
        for grid, (rows, settings) in GRIDS.items():
            both = []
            for columns in ("labels", "linear"):
                specs = (
                    ModelSpec(
                        network,
                        latents=3,
                        repeat=repeat,
                        seed=options.seed,
                        columns=columns,
                        **settings,
                    )
                    for network, repeat in product(NETWORKS, range(options.repeats))
                )
                judged = parallel(delayed(judge_model)(spec, rows) for spec in specs)
                table[grid, columns] = summarise(judged)
                both += judged
            table[grid, "both"] = summarise(both)
    print(pd.DataFrame(table).T.astype({"questions": int}).round(3).to_string())


if __name__ == "__main__":
    main()
