"""An external command as a method: a Chow-Liu forest. An R or Java tool is wired in the same way.

It knows nothing of Confoundry: it reads a CSV file and writes a JSON file.
In this folder, run: confoundry bench experiment=own_command
"""

import argparse
import csv
import json
import math
from collections import Counter
from itertools import combinations
from pathlib import Path


def entropy(*columns: tuple[str, ...]) -> float:
    counts = Counter(zip(*columns, strict=True)).values()
    total = sum(counts)
    return math.log(total) - sum(count * math.log(count) for count in counts) / total


def grow_forest(table: dict[str, tuple[str, ...]], threshold: float) -> list[list[str]]:
    """Prim's algorithm on mutual information, leaving out edges below the threshold."""
    alone = {name: entropy(column) for name, column in table.items()}
    information = {}
    for a, b in combinations(table, 2):
        information[a, b] = information[b, a] = alone[a] + alone[b] - entropy(table[a], table[b])
    first, *outside = table
    inside, arcs = [first], []
    while outside:
        strength, parent, child = max((information[a, b], a, b) for a in inside for b in outside)
        if strength >= threshold:
            arcs.append([parent, child])
        outside.remove(child)
        inside.append(child)
    return arcs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("graph", type=Path)
    parser.add_argument("--threshold", type=float, default=0.0, help="in nats")
    arguments = parser.parse_args()
    with arguments.data.open(newline="", encoding="utf-8") as file:
        names, *rows = csv.reader(file)
    arcs = grow_forest(dict(zip(names, zip(*rows, strict=True), strict=True)), arguments.threshold)
    graph = {"format": 1, "variables": names, "arcs": arcs, "hidden": []}
    arguments.graph.write_text(json.dumps(graph), "utf-8")


if __name__ == "__main__":
    main()
