"""How often an edge or a confounder of `latent` is real, by its bootstrap frequency."""

from collections.abc import Iterator
from itertools import product

import numpy as np

import confoundry
from confoundry.metrics.confounders import confounded_pairs
from confoundry.simulate.dataset import simulate

NETWORKS = ("child", "alarm", "insurance")
MECHANISMS = ("redraw", "mixture")
ROWS = (1000, 5000)
REPEATS = 5
RESAMPLES = 20
EDGES = (0.5, 0.9)
BINS = ("under 0.5", "0.5 to 0.9", "0.9 or more")


def claims() -> Iterator[tuple[str, float, bool]]:
    """The kind, the frequency and the truth of each edge and each confounded pair."""
    for network, mechanism, rows, repeat in product(NETWORKS, MECHANISMS, ROWS, range(REPEATS)):
        dataset = simulate(network, rows, mechanism=mechanism, latents=3, repeat=repeat)
        document = confoundry.learn(dataset.data, bootstrap=RESAMPLES).to_dict()
        index = dataset.truth.variables.index
        frequencies = {frozenset(row[:2]): row[2] for row in document["bootstrap"]["edges"]}
        for a, b, *_ in document["pag"]:
            joined = dataset.truth.pag[index(a), index(b)] != 0
            yield "edges", frequencies[frozenset((a, b))], joined
        for hidden in document["hidden"]:
            children = tuple(sorted(map(index, hidden["children"])))
            yield "confounders", hidden["frequency"], children in confounded_pairs(dataset.truth)


def main() -> None:
    found = list(claims())
    print("| frequency | real edges | real confounders |\n|---|--:|--:|")
    for index, label in enumerate(BINS):
        in_bin = [claim for claim in found if np.digitize(claim[1], EDGES) == index]
        verdicts = (
            [real for kind, _, real in in_bin if kind == wanted]
            for wanted in ("edges", "confounders")
        )
        print(f"| {label} |", *(f"{sum(real)} of {len(real)} |" for real in verdicts))


if __name__ == "__main__":
    main()
