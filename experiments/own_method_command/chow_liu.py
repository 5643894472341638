"""An external command as a method: a Chow-Liu forest. An R or Java tool is wired in the same way.

It knows nothing of Confoundry: it reads a CSV file and writes a JSON file.
In this folder, run: confoundry bench experiment=own_command
"""

import argparse
import csv
import json
import math
from bisect import bisect
from collections import Counter
from itertools import combinations
from pathlib import Path
from statistics import quantiles


def entropy(*columns: tuple[str, ...]) -> float:
    counts = Counter(zip(*columns, strict=True)).values()
    total = sum(counts)
    return math.log(total) - sum(count * math.log(count) for count in counts) / total


def information(first: tuple[str, ...], second: tuple[str, ...]) -> float:
    """Mutual information, on the rows in which neither cell is empty."""
    rows = [row for row in zip(first, second, strict=True) if all(row)]
    if not rows:
        return 0.0
    a, b = zip(*rows, strict=True)
    return entropy(a) + entropy(b) - entropy(a, b)


def as_labels(column: tuple[str, ...]) -> tuple[str, ...]:
    """A label is written as a whole number. Any other column is numeric, and is cut in three."""
    if all(cell.isdigit() for cell in column if cell):
        return column
    cuts = quantiles([float(cell) for cell in column if cell], n=3)
    return tuple(cell and str(bisect(cuts, float(cell))) for cell in column)


def grow_forest(table: dict[str, tuple[str, ...]], threshold: float) -> list[tuple[str, str]]:
    """Prim's algorithm on mutual information, leaving out edges below the threshold."""
    weight = {}
    for a, b in combinations(table, 2):
        weight[a, b] = weight[b, a] = information(table[a], table[b])
    first, *outside = table
    inside, edges = [first], []
    while outside:
        strength, old, new = max((weight[a, b], a, b) for a in inside for b in outside)
        if strength >= threshold:
            edges.append((old, new))
        outside.remove(new)
        inside.append(new)
    return edges


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("graph", type=Path)
    parser.add_argument("--threshold", type=float, default=0.0, help="in nats")
    arguments = parser.parse_args()
    with arguments.data.open(newline="", encoding="utf-8") as file:
        names, *rows = csv.reader(file)
    table = dict(zip(names, map(as_labels, zip(*rows, strict=True)), strict=True))
    # A forest has no collider, so its class leaves every direction open.
    graph = {"cpdag": [[a, b, "tail", "tail"] for a, b in grow_forest(table, arguments.threshold)]}
    arguments.graph.write_text(json.dumps(graph), "utf-8")


if __name__ == "__main__":
    main()
