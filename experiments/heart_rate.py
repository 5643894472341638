"""Leave the heart rate out of alarm, and see whether `confoundry.learn` brings it back.

The hidden variable that shares most children with HR is taken for it. Agreement is the share of
rows whose likeliest state is the true HR, under the best one-to-one matching of labels. The last
column is the agreement of always guessing the commonest HR.
"""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

import confoundry
from confoundry.models.network import Network
from confoundry.networks.catalog import load_network
from confoundry.simulate.ancestral import draw_codes

ROWS = 20_000
SAMPLES = 5


def draw(network: Network, seed: int) -> pd.DataFrame:
    columns = zip(network.names, network.labels, draw_codes(network, ROWS, seed), strict=True)
    return pd.DataFrame({name: np.array(labels)[codes] for name, labels, codes in columns})


def agreement(guess: pd.Series, truth: pd.Series) -> float:
    counts = pd.crosstab(guess, truth).to_numpy()
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / len(truth))


def recover(frame: pd.DataFrame, heart_rate: pd.Series, children: set[str]) -> str:
    """The cells from "children found" to "agreement"."""
    result = confoundry.learn(frame, seed=0, jobs=1, progress=False)
    candidates = [h for h in result.to_dict()["hidden"] if children.intersection(h["children"])]
    if not candidates:
        return f"0 of {len(children)} | - | - | -"
    hidden = max(candidates, key=lambda h: len(children.intersection(h["children"])))
    found = set(hidden["children"])
    guess = result.posterior(frame)[hidden["name"]].idxmax(axis="columns")
    return (
        f"{len(found & children)} of {len(children)} | {len(found - children)} "
        f"| {hidden['states']} of {heart_rate.nunique()} | {agreement(guess, heart_rate):.1%}"
    )


def main() -> None:
    network = load_network("alarm")
    children = {network.names[b] for a, b in network.arcs if network.names[a] == "HR"}
    print("| sample | children found | false children | states | agreement | commonest HR |")
    print("|--:|--:|--:|--:|--:|--:|")
    for seed in range(SAMPLES):
        frame = draw(network, seed)
        heart_rate = frame.pop("HR")
        commonest = heart_rate.value_counts(normalize=True).max()
        print(f"| {seed} | {recover(frame, heart_rate, children)} | {commonest:.1%} |")


if __name__ == "__main__":
    main()
