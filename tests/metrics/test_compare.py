import numpy as np
import pytest

from confoundry.errors import InputError
from confoundry.graphs.build import from_dag, from_pag
from confoundry.graphs.causal import Hidden
from confoundry.graphs.marks import TAIL
from confoundry.metrics.compare import compare
from confoundry.metrics.rates import COUNTS, RATES, rates
from tests.graphs import naive

PATTERN = from_dag("ABCD", [(2, 0), (3, 1)], [Hidden((0, 1))])


def tally(counts, family):
    return tuple(counts[f"{family}_{name}"] for name in ("claimed", "correct", "true", "found"))


def hiding(*families):
    return from_dag("ABCDEFGH", [], [Hidden(children) for children in families])


def test_counts_of_the_triangle_against_the_pattern():
    counts = compare(PATTERN, from_dag("ABCD", [(2, 0), (3, 1), (0, 1), (2, 1)]))
    assert tally(counts, "confounder") == (0, 0, 1, 0)
    assert tally(counts, "adjacency") == (4, 3, 3, 3)
    assert tally(counts, "arrowhead") == (3, 2, 4, 2)
    assert tally(counts, "edge") == (4, 1, 3, 1)
    assert (counts["shd"], counts["cpdag_shd"]) == (3, 5)


def test_shd_equals_a_count_over_pairs_and_is_zero_only_for_the_truth():
    rng = np.random.default_rng(0)
    for _ in range(50):
        dags = (naive.random_semi_markovian(rng, 7, 3, 0.3) for _ in range(2))
        one, other = (from_dag(*naive.split(arcs, 7, 3)) for arcs in dags)
        expected = sum(
            (one.pag[a, b], one.pag[b, a]) != (other.pag[a, b], other.pag[b, a])
            for a in range(7)
            for b in range(a)
        )
        assert compare(one, other)["shd"] == expected
        assert compare(one, one)["shd"] == compare(one, one)["false_confounders"] == 0
        assert compare(one, one)["cpdag_shd"] == 0


def test_a_confounder_that_the_pag_cannot_show_is_right_but_not_owed():
    counts = compare(hiding((0, 1)), hiding((0, 1), (2, 3, 4)))
    assert tally(counts, "confounder") == (4, 1, 0, 0)
    assert counts["false_confounders"] == 3


def test_hidden_nodes_are_matched_whatever_their_order():
    assert compare(hiding((0, 1), (2, 3)), hiding((2, 3), (0, 1)))["cpdag_shd"] == 0
    assert compare(hiding((0, 1)), hiding((0, 2)))["cpdag_shd"] == 4
    assert compare(PATTERN, from_pag("ABCD", PATTERN.pag))["cpdag_shd"] == 0


@pytest.mark.parametrize(
    ("true", "claimed", "expected"),
    [
        ([(0, 1, 2)], [(1, 2, 3)], (1, 1, 1, 1)),
        ([(0, 1, 2)], [(1, 2, 3, 4)], (1, 0, 1, 0)),
        ([(0, 1, 2, 3)], [(0, 1, 2), (1, 2, 3)], (2, 1, 1, 1)),
        ([(0, 1)], [(0, 1, 2)], (1, 1, 0, 0)),
        ([(0, 1, 2)], [(0, 1)], (0, 0, 1, 1)),
        ([(0, 9), (1, 2)], [(0, 1, 2)], (1, 1, 1, 1)),
    ],
)
def test_hidden_variables_match_one_to_one_on_half_of_the_union(true, claimed, expected):
    assert tally(compare(hiding(*true), hiding(*claimed)), "hidden") == expected


@pytest.mark.parametrize(
    ("true", "claimed", "false"),
    [
        ([], [(0, 1)], 1),
        ([(0, 1)], [(0, 1), (0, 2)], 1),
        ([(0, 1)], [(0, 1, 2, 3)], 0),
        ([(0, 1)], [(0, 1, 2, 3, 4)], 1),
        ([(0, 1, 2, 3, 4)], [(0, 1), (2, 3), (4, 5)], 1),
        ([(0, 1), (2, 3)], [(1, 2)], 1),
    ],
)
def test_a_false_hidden_variable_matches_none_and_lies_within_none(true, claimed, false):
    assert compare(hiding(*true), hiding(*claimed))["false_hidden"] == false


def test_planted_recall_also_asks_for_confounders_that_the_pag_cannot_show():
    arcs = [(2, 0), (3, 1)]
    truth = from_dag("ABCDEF", arcs, [Hidden((0, 1)), Hidden((4, 5))])
    found = rates(compare(truth, from_dag("ABCDEF", arcs, [Hidden((0, 1))])))
    assert (found["confounder_recall"], found["planted_recall"]) == (1, 0.5)


def test_tail_tail_edges_are_scored():
    counts = compare(PATTERN, from_pag("ABCD", np.where(PATTERN.pag, TAIL, 0)))
    assert tally(counts, "edge") == (3, 0, 3, 0)


def test_graphs_over_other_variables_are_refused():
    with pytest.raises(InputError, match="same variables"):
        compare(PATTERN, from_dag("ABDC", []))


def test_rates_leave_zero_over_zero_empty_and_give_silence_no_credit():
    counts = dict.fromkeys(COUNTS, np.zeros(3)) | {
        "confounder_claimed": [4, 0, 2],
        "confounder_correct": [3, 0, 0],
        "confounder_true": [4, 2, 0],
        "confounder_found": [1, 0, 0],
    }
    result = rates(counts)
    assert tuple(result) == RATES
    np.testing.assert_allclose(result["confounder_precision"], [0.75, np.nan, 0])
    np.testing.assert_allclose(result["confounder_recall"], [0.25, 0, np.nan])
    np.testing.assert_allclose(result["confounder_f1"], [0.375, 0, np.nan])


def test_a_removed_variable_with_one_child_or_none_confounds_nothing():
    truth = from_dag("ABC", [], [Hidden((0,)), Hidden((), (2,))])
    assert compare(truth, from_dag("ABC", [], [Hidden((0, 1))]))["false_hidden"] == 1
    assert compare(truth, truth)["cpdag_shd"] == 0
