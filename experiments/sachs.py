"""Each method on the protein data of Sachs et al. (2005), against the consensus network.

    python experiments/sachs.py TABLE CONSENSUS

Both files are in the collection cmu-phil/example-causal-datasets: the discrete table, and the
consensus graph in Tetrad's text format.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import confoundry

FOLDS = 5
PSEUDO_COUNT = 0.5
# Arcs alone, so that both graphs can be scored by counting.
PREDICTORS = {"latent": {"many_children": False}, "dag": {}}


def log_likelihood(arcs: list[list[str]], train: pd.DataFrame, test: pd.DataFrame) -> float:
    """The mean over the rows of `test`, with tables counted on `train`."""

    def seen(columns: list[str]) -> np.ndarray:
        if not columns:
            return np.full(len(test), len(train))
        counts = train.value_counts(columns).reset_index()
        return test[columns].merge(counts, how="left")["count"].fillna(0).to_numpy()

    total = 0.0
    for child in train:
        parents = [a for a, b in arcs if b == child]
        cells = seen([*parents, child]) + PSEUDO_COUNT
        total += np.log(cells / (seen(parents) + PSEUDO_COUNT * train[child].nunique())).mean()
    return total


def main(table: str, consensus_file: str) -> None:
    frame, _ = confoundry.read_table(table)
    consensus = set(
        map(frozenset, re.findall(r"(\w+) --> (\w+)", Path(consensus_file).read_text()))
    )
    print(f"| method | edges | of the {len(consensus)} in the consensus | hidden variables |")
    print("|---|--:|--:|--:|")
    for method in ("latent", "triangle", "dag", "fci", "miic"):
        graph = confoundry.learn(frame, method).to_dict()
        edges = {frozenset(edge[:2]) for edge in graph["pag"]}
        print(f"| {method} | {len(edges)} | {len(edges & consensus)} | {len(graph['hidden'])} |")

    print("\nFold by fold: the log-likelihood of a held-out row, and what `latent` finds hidden.")
    folds = np.random.default_rng(0).permutation(len(frame)) % FOLDS
    for fold in range(FOLDS):
        train, test = frame[folds != fold], frame[folds == fold]
        for method, settings in PREDICTORS.items():
            arcs = confoundry.learn(train, method, **settings).to_dict()["arcs"]
            print(f"{method} {log_likelihood(arcs, train, test):.3f}", end="  ")
        hidden = confoundry.learn(train).to_dict()["hidden"]
        print(*(f"{one['states']} states behind {', '.join(one['children'])}" for one in hidden))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
