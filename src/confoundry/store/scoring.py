"""Counts from stored graphs, and the version of the code that makes them."""

from dataclasses import replace
from functools import cache
from typing import Any

from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.document import from_document
from confoundry.metrics.compare import compare
from confoundry.metrics.rates import COUNTS
from confoundry.store.versions import digest, package_code

DISTANCES = ("shd", "cpdag_shd", "false_confounders", "false_hidden")
COUNT_COLUMNS = (*DISTANCES, *COUNTS)


def score(truth: dict[str, Any], learnt: dict[str, Any]) -> dict[str, int]:
    """Compare two graph documents."""
    counts = compare(from_document(truth), from_document(learnt))
    return {name: int(count) for name, count in counts.items()}


def named_graphs(truth: dict[str, Any], learnt: dict[str, Any]) -> tuple[CausalGraph, CausalGraph]:
    """Both graphs, under the real names that the truth's document keeps in `names`, if it does."""
    names = tuple(truth.get("names", truth["variables"]))
    true_graph, learnt_graph = from_document(truth), from_document(learnt)
    return replace(true_graph, variables=names), replace(learnt_graph, variables=names)


@cache
def metrics_version() -> str:
    modules = (compare.__module__, from_document.__module__)
    return digest(sorted(package_code(*modules).files.values()))
