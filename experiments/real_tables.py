"""What `latent` says about real tables, and how often its strong claims come back on other rows.

    python experiments/real_tables.py FOLDER [--samples N]

Of FOLDER's CSV and TSV files, these have a known answer:

bfi.csv                  25 personality items from Revelle's SAPA project, in the R package psych.
                         An item's first letter is its trait.
nhefs.csv                NHEFS as in Hernan and Robins' textbook, whose regression gives 3.46 kg
                         (2.60 to 4.32) for quitting. Its time tiers are in nhefs-tiers.yaml.
sachs.tsv                The discrete protein data of Sachs et al. (2005). The consensus graph is in
                         sachs-consensus.txt, in Tetrad's text format.
sachs-interventions.tsv  The same rows, in which the column `target` names the protein that was set.
"""

import argparse
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

import confoundry
from confoundry import Result
from confoundry.graphs.document import hidden_names
from confoundry.learning.stability import comes_back

SHARE = 0.8
TRAITS = "ACENO"
Learner = Callable[..., Result]


def learner_for(path: Path) -> Learner:
    tiers = path.with_name(f"{path.stem}-tiers.yaml")
    columns = {"target": "intervened"} if path.name == "sachs-interventions.tsv" else None
    knowledge = tiers if tiers.exists() else None
    return partial(confoundry.learn, knowledge=knowledge, columns=columns, progress=False)


def traits(result: Result) -> None:
    for hidden in result.to_dict()["hidden"]:
        children = sorted(hidden["children"])
        held = {t: [c for c in children if re.fullmatch(rf"{t}\d", c)] for t in TRAITS}
        counts = ", ".join(f"{len(items)} of 5 {trait}" for trait, items in held.items() if items)
        kind = "continuous" if hidden["continuous"] else f"{hidden['states']} states"
        print(f"{hidden['name']} ({kind}, {hidden['strength']}): {' '.join(children)}; {counts}")


def quitting(result: Result) -> None:
    edges = result.edges()
    edge = edges[edges[["from", "to"]].isin(["qsmk", "wt82_71"]).all(axis="columns")]
    shown = edge[["from", "to", "mark_from", "mark_to", "direct", "sign"]].to_string(index=False)
    print(shown if len(edge) else "No edge joins qsmk and wt82_71.")
    print(f"\n{result.effect('qsmk', 'wt82_71')}")


def proteins(results: dict[str, Result], consensus_file: Path) -> None:
    """An arc is in the right direction if the PAG has an arrowhead at its head alone."""
    consensus = set(re.findall(r"(\w+) --> (\w+)", consensus_file.read_text()))
    print(f"The consensus has {len(consensus)} arcs.\n")
    print("| method | edges | in the consensus | right way | reversed | hidden |")
    print("|---|--:|--:|--:|--:|--:|")
    for method, result in results.items():
        edges = result.edges()
        joined = {*zip(edges["from"], edges["to"], strict=True)}
        edges = edges[(edges["mark_to"] == "arrow") & (edges["mark_from"] != "arrow")]
        arcs = {*zip(edges["from"], edges["to"], strict=True)}
        backwards = {arc[::-1] for arc in consensus}
        print(
            f"| {method} | {len(joined)} | {len(joined & (consensus | backwards))} "
            f"| {len(arcs & consensus)} | {len(arcs & backwards)} | {len(result.graph.hidden)} |"
        )


def strong_claims(result: Result, frame: pd.DataFrame, learn: Learner, samples: int) -> None:
    graph = result.graph
    strong = [index for index in range(len(graph.hidden)) if result.strength(index) == "strong"]
    print(f"\nHidden variables: {len(graph.hidden)}, of which strong: {len(strong)}.")
    others = [
        learn(frame.sample(frac=SHARE, random_state=seed).sort_index(), seed=seed).graph
        for seed in range(1, 1 + samples * bool(strong))
    ]
    for index in strong:
        hidden = graph.hidden[index]
        # A sample that keeps other columns numbers them otherwise, and counts as a miss.
        back = sum(o.variables == graph.variables and comes_back(hidden, o) for o in others)
        children = " ".join(graph.variables[child] for child in hidden.children)
        share = f": back in {back} of {samples} samples of {SHARE:.0%} of the rows" * bool(samples)
        print(f"{hidden_names(graph)[index]} behind {children}{share}")


def main(folder: Path, samples: int) -> None:
    for path in sorted(folder.glob("*.[ct]sv")):
        frame, learn = confoundry.read_table(path)[0], learner_for(path)
        print(f"\n## {path.name}, {len(frame):,} rows\n")
        result = learn(frame)
        if path.name == "bfi.csv":
            traits(result)
        elif path.name == "nhefs.csv":
            quitting(result)
        elif path.name.startswith("sachs"):
            # The others make no use of interventions.
            others = ("triangle", "dag", "fci", "miic") if path.name == "sachs.tsv" else ()
            results = {"latent": result} | {method: learn(frame, method) for method in others}
            proteins(results, folder / "sachs-consensus.txt")
        strong_claims(result, frame, learn, samples)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--samples", type=int, default=5, help="of 80 %% of the rows (default: 5)")
    arguments = parser.parse_args()
    if not any(arguments.folder.glob("*.[ct]sv")):
        parser.error(f"{arguments.folder} holds no CSV or TSV file")
    main(arguments.folder, arguments.samples)
