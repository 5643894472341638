"""How often a claimed confounder is real, by the evidence that `latent` gives for it.

The models and sizes are those of the experiments `standard` and `null_model`.
"""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from confoundry.methods.protocol import Task
from confoundry.methods.registry import make_method
from confoundry.metrics.confounders import confounded_pairs
from confoundry.simulate.model import Model, ModelSpec, build_model
from confoundry.simulate.sampling import sample

NETWORKS = ("child", "alarm", "insurance")
ROWS = (1000, 5000, 10_000, 20_000)
EDGES = (1, 3, 10, 30)
BINS = ("under 1", "1 to 3", "3 to 10", "10 to 30", "over 30")


def models() -> Iterator[Model]:
    for name in NETWORKS:
        for mechanism, states, repeat in product(("redraw", "mixture"), (2, 3), range(5)):
            yield build_model(ModelSpec(name, mechanism, 3, states, repeat))
        for repeat in range(10):
            yield build_model(ModelSpec(name, latents=0, repeat=repeat))


def claims(model: Model, rows: int) -> list[tuple[float, bool]]:
    """For each claimed pair, the evidence for its strongest confounder and whether it has one."""
    graph = make_method("latent", min_evidence=0.01).fit(Task(sample(model, rows))).graph
    evidence: dict[tuple[int, int], float] = {}
    for hidden in graph.hidden:
        for pair in combinations(sorted(hidden.children), 2):
            evidence[pair] = max(evidence.get(pair, 0), hidden.evidence or 0)
    true_pairs = confounded_pairs(model.truth)
    return [(nats, pair in true_pairs) for pair, nats in evidence.items()]


def main() -> None:
    found = [claim for model in models() for rows in ROWS for claim in claims(model, rows)]
    print("| evidence (nats) | claimed pairs | correct | share correct |\n|---|--:|--:|--:|")
    for index, label in enumerate(BINS):
        verdicts = [correct for nats, correct in found if np.digitize(nats, EDGES) == index]
        share = f"{np.mean(verdicts):.3f}" if verdicts else "-"
        print(f"| {label} | {len(verdicts)} | {sum(verdicts)} | {share} |")


if __name__ == "__main__":
    main()
