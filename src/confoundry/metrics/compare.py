"""Every count for one learnt graph."""

from dataclasses import asdict

from confoundry.errors import InputError
from confoundry.graphs.causal import CausalGraph
from confoundry.metrics import structure
from confoundry.metrics.confounders import confounders, planted
from confoundry.metrics.hidden import cpdag_shd, false_hidden, hidden_variables


def compare(truth: CausalGraph, learnt: CausalGraph) -> dict[str, int]:
    """Raw counts, which can be summed over runs before `rates` divides them.

    Returns
    -------
    dict
        `shd`, `cpdag_shd`, `false_confounders`, `false_hidden`, and the keys of
        `confoundry.metrics.rates.COUNTS`.

    Examples
    --------
    >>> from confoundry.graphs.build import from_dag
    >>> compare(from_dag("ABC", [(0, 1), (1, 2)]), from_dag("ABC", [(0, 1)]))["shd"]
    1
    """
    if truth.variables != learnt.variables:
        raise InputError("The two graphs must have the same variables, in the same order.")
    tallies = {
        "confounder": confounders(truth, learnt),
        "adjacency": structure.adjacencies(truth.pag, learnt.pag),
        "arrowhead": structure.arrowheads(truth.pag, learnt.pag),
        "edge": structure.edges(truth.pag, learnt.pag),
        "hidden": hidden_variables(truth, learnt),
    }
    counts = {
        "shd": structure.shd(truth.pag, learnt.pag),
        "cpdag_shd": cpdag_shd(truth, learnt),
        "false_confounders": tallies["confounder"].claimed - tallies["confounder"].correct,
        "false_hidden": false_hidden(truth, learnt),
    }
    for family, tally in tallies.items():
        counts |= {f"{family}_{name}": count for name, count in asdict(tally).items()}
    counts["planted_true"], counts["planted_found"] = planted(truth, learnt)
    return counts
