"""Pairs that are claimed to have a hidden common cause."""

from itertools import combinations

from confoundry.graphs.bitsets import members
from confoundry.graphs.build import from_pag
from confoundry.graphs.causal import CausalGraph, Pair
from confoundry.graphs.dag import observed_children
from confoundry.metrics.tally import Tally


def confounded_pairs(graph: CausalGraph) -> set[Pair]:
    """All pairs, smaller node first, among the observed children of each hidden variable."""
    families = observed_children(len(graph.variables), graph.hidden)
    return {pair for children in families for pair in combinations(members(children), 2)}


def planted(truth: CausalGraph, learnt: CausalGraph) -> tuple[int, int]:
    """The confounded pairs, whether the true PAG shows them or not, and those of them claimed."""
    true = confounded_pairs(truth)
    return len(true), len(true & confounded_pairs(learnt))


def confounders(truth: CausalGraph, learnt: CausalGraph) -> Tally:
    """Any confounded pair is a right claim, but recall asks only for the true PAG's <-> edges."""
    claimed = confounded_pairs(learnt)
    identifiable = confounded_pairs(from_pag(truth.variables, truth.pag))
    correct = claimed & confounded_pairs(truth)
    return Tally(len(claimed), len(correct), len(identifiable), len(claimed & identifiable))
