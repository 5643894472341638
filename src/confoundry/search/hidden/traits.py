"""Several factors at once, as behind the items of a questionnaire.

Such factors pay only together, since their correlations stand in for the arcs between their
items. So all start from the dense groups of the DAG, and are improved by structural EM: draw
their values, learn a DAG with those as columns, and fit that.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.graphs.bitsets import as_set, members, union
from confoundry.kernels.arrays import Levels
from confoundry.models.factors import Equation, fit_factors
from confoundry.models.gram import Gram
from confoundry.models.sample import Sample
from confoundry.models.structure import Family
from confoundry.models.terms import Quantity, quantity_of
from confoundry.scores.continuous import ContinuousFit
from confoundry.scores.scorer import Scorer
from confoundry.search.hidden.cliques import LARGEST_CLIQUE
from confoundry.search.hidden.models import CLOSE, Model, Models
from confoundry.search.hidden.neighbourhood import Neighbourhood
from confoundry.search.order.search import OrderSearch

# A group has at least this many times the arcs of a tree, and one factor explains this share of
# what its items tell of each other.
_DENSITY, _EXPLAINED = 1.5, 0.8
_MAX_ROUNDS = 8


def with_traits(models: Models, around: Neighbourhood, nodes: Iterator[int]) -> Model | None:
    """The best such model found from a DAG, if its groups hold more items than a clique does."""
    groups = _dense_groups(models, around)
    # Any triangle fits a factor, so groups of three count only where most numbers are items.
    smallest = 3 if 2 * sum(map(len, groups)) > len(models.scorer.sample.quantities) else 4
    if sum(len(group) for group in groups if len(group) >= smallest) <= LARGEST_CLIQUE:
        return None
    traits, required = [next(nodes) for _ in groups], models.search.required
    families = [Family(node, (), states=2).plus(*traits[:k]) for k, node in enumerate(traits)]
    for node, group in zip(traits, groups, strict=True):
        families += [Family(v, ()).plus(node, *required[:, v].nonzero()[0].tolist()) for v in group]
    best = models.changed(around.model, families)
    for done in range(_MAX_ROUNDS):
        if best is None or not (better := _relearnt(models, around.model, best, done)):
            break
        gain, best = better.score - best.score, max(best, better, key=lambda model: model.score)
        if gain < CLOSE or best.score + (_MAX_ROUNDS - done) * gain < around.model.score:
            break
    return best


def _dense_groups(models: Models, around: Neighbourhood) -> list[list[int]]:
    """Communities of the numbers that lie in triangles, by the partial correlations on edges."""
    joined, sample = around.joined, models.scorer.sample
    numbers = as_set(sample.quantities.keys() - sample.intervened.keys())
    items = [v for v in members(numbers) if union(joined, joined[v] & numbers) & joined[v]]
    if len(items) <= LARGEST_CLIQUE:
        return []
    import networkx as nx  # slow to import, and most tables do not get here

    gram, graph = models.scorer.regressions.gram, nx.Graph()
    lines = gram.starts[items]
    precision = np.linalg.inv(gram.matrix[np.ix_(lines, lines)] + 0.01 * np.eye(len(items)))
    partial = np.abs(precision) / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    graph.add_weighted_edges_from(
        (a, b, partial[i, j])
        for i, a in enumerate(items)
        for j, b in enumerate(items[:i])
        if joined[a] >> b & 1
    )
    groups, waiting = [], list(nx.community.louvain_communities(graph, seed=0))
    while waiting:
        inside = graph.subgraph(group := sorted(waiting.pop()))
        if len(group) < 3 or inside.number_of_edges() < _DENSITY * (len(group) - 1):
            continue
        if _share_explained(gram, gram.starts[group].tolist()) > _EXPLAINED:
            groups.append(group)
        elif len(parts := nx.community.louvain_communities(inside, seed=0)) > 1:
            waiting += parts
    return groups


def _share_explained(gram: Gram, lines: list[int]) -> float:
    factors = fit_factors(gram, [Equation(-1, ()), *(Equation(t, (-1,)) for t in lines)], 1)
    return factors.gain / (
        -gram.n_rows / 2 * np.linalg.slogdet(gram.matrix[np.ix_(lines, lines)])[1]
    )


def _relearnt(models: Models, dag: Model, model: Model, seed: int) -> Model | None:
    """The DAG that draws of the model's factors give, as a model in which they are hidden again."""
    search, n = models.search, len(models.search.variables)
    traits, sample = _with_draws(models, model, np.random.default_rng(seed))
    constraints = _widened(search.constraints, sample, [model.children[node] for node in traits])
    wider = OrderSearch(Scorer(sample, models.scorer.settings), constraints, search.budget, seed)
    ordering, nodes = wider.run(max_rounds=1), [*range(n), *traits]
    families = [
        Family(nodes[v], (), states=2 * (v >= n)).plus(*(nodes[p] for p in wider.parents(v, mask)))
        for v, mask in enumerate(ordering.masks.tolist())
    ]
    counts = wider.arcs(ordering)[n:, :n].sum(axis=1)
    gone = [node for node, count in zip(traits, counts, strict=True) if count < 3]
    if len(gone) == len(traits):
        return None
    start = replace(dag, ordering=replace(dag.ordering, ranks=ordering.ranks[:n]))
    return models.changed(start, [family.less(*gone) for family in families])


def _with_draws(models: Models, model: Model, rng: np.random.Generator) -> tuple[list[int], Sample]:
    """The hidden nodes, and the sample with a draw from their posterior as its last columns."""
    sample, traits = models.scorer.sample, []
    draws: list[tuple[Quantity, Levels]] = []
    for district, fit in model.fits.items():
        assert isinstance(fit, ContinuousFit)
        if fit.factors is not None:
            traits += [family.node for family in district if family.node < 0]
            means = fit.factors.weights @ models.scorer.regressions.rows(fit.factors.terms)
            noise = rng.multivariate_normal(np.zeros(len(means)), fit.factors.doubt, sample.n_rows)
            draws += map(quantity_of, means + noise.T)
    return traits, replace(
        sample,
        levels=np.vstack([sample.levels, *(levels for _, levels in draws)]),
        n_levels=np.append(sample.n_levels, [len(quantity.values) for quantity, _ in draws]),
        quantities={**sample.quantities}
        | {v: quantity.as_line() for v, (quantity, _) in enumerate(draws, sample.n_variables)},
    )


def _widened(known: Constraints, sample: Sample, items: Sequence[Sequence[int]]) -> Constraints:
    """A factor causes only numbers, and no item causes a factor."""
    n, extra = len(known.tiers), (0, len(items))
    forbidden = np.pad(known.forbidden, extra)
    forbidden[n:, :n] = ~sample.is_numeric[:n]
    forbidden[n:, list(sample.intervened)] = True
    forbidden[[v for group in items for v in group], n:] = True
    # A path through a factor would be a cause that the knowledge may forbid.
    forbidden[:n, n:] |= np.any(known.forbidden & ~np.eye(n, dtype=bool), axis=1, keepdims=True)
    return Constraints(
        forbidden, np.pad(known.required, extra), np.pad(known.tiers, extra, constant_values=-1)
    )
