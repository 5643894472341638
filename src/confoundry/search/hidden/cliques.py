"""Cliques of a graph, and the ways to put a hidden variable behind one."""

from collections.abc import Iterator

from confoundry.graphs.bitsets import as_set, members, union
from confoundry.search.hidden.neighbourhood import Neighbourhood, Parents

LARGEST_CLIQUE = 8


def dependent_neighbours(around: Neighbourhood) -> list[int]:
    """Two causes of one effect may be joined in a graph, though they tell nothing of each other."""
    asked = [(v, (), list(members(nodes))) for v, nodes in enumerate(around.near)]
    return [
        as_set(
            v
            for v, gain in zip(others, gains, strict=False)
            if gain > around.search.scorer.arc_cost
        )
        for (_, _, others), gains in zip(asked, around.dependence(asked).tolist(), strict=True)
    ]


def cliques(joined: list[int], near: list[int]) -> list[Parents]:
    """Cliques of `near`, the largest first, that cover its triangles with two sides `joined`."""
    found: list[int] = []
    for a, nodes in enumerate(near):
        for b in members(nodes >> a << a):
            for c in members(joined[a] & joined[b] & near[a] & near[b]):
                clique, common = as_set((a, b, c)), near[a] & near[b] & near[c]
                if any(clique & known == clique for known in found):
                    continue
                while common and clique.bit_count() < LARGEST_CLIQUE:
                    v = max(members(common), key=lambda v: (joined[v] & clique).bit_count())
                    clique, common = clique | 1 << v, common & near[v]
                found.append(clique if _is_dense(joined, clique) else as_set((a, b, c)))
    found.sort(key=int.bit_count, reverse=True)
    return [tuple(members(clique)) for clique in found if _is_dense(joined, clique)]


def _is_dense(joined: list[int], clique: int) -> bool:
    """A hidden variable pays only in place of a triangle, or of more edges than a ring has."""
    size = clique.bit_count()
    n_edges = sum((joined[v] & clique).bit_count() for v in members(clique)) // 2
    return n_edges >= size + (size > 3)


def common_causes(
    around: Neighbourhood, near: list[int], clique: Parents
) -> Iterator[tuple[Parents, dict[int, Parents]]]:
    """The parents of a hidden variable, and those of each of its children.

    A clique also holds the hidden variable's parents, and its children's, so each member is left
    out in turn. Those left out, and the parents that children share, are tried as its parents,
    with and without the children keeping the shared ones.
    """
    order = sorted(clique, key=around.model.ordering.ranks.__getitem__)
    whole = as_set(clique)
    subsets = [whole, *(whole ^ 1 << v for v in order), as_set(order[2:])]
    for children in (subset for subset in subsets if subset.bit_count() > 2):
        above, out = union(around.parents, children) & ~children, whole ^ children
        shared = as_set(v for v in members(above) if (near[v] & children).bit_count() > 1)
        causes = out | shared
        for parents, among in dict.fromkeys(
            [(causes, above & ~causes), (causes, above & ~out), (0, above | out)]
        ):
            yield (
                tuple(members(parents)),
                {
                    c: around.best_parents(c, among & (around.parents[c] | around.children[c]))[0]
                    for c in members(children)
                },
            )
