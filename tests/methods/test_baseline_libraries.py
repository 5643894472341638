"""The baselines against causal-learn as it is shipped."""

import numpy as np
import pandas as pd
import pytest
from causallearn.score.LocalScoreFunction import local_score_BDeu
from causallearn.search.ConstraintBased import FCI
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.ScoreBased.GES import ges
from causallearn.utils.cit import CIT

import confoundry
from confoundry.graphs.marks import TAIL
from confoundry.methods.baselines.fci import NodeName, search_pag
from confoundry.methods.baselines.ges import search_cpdag
from confoundry.methods.baselines.ges_scores import bdeu_gain, bic_gain
from confoundry.methods.baselines.independence import CachedTest, counting_test, linear_test
from confoundry.methods.baselines.patterns import marks_of
from confoundry.methods.baselines.pc import Pc
from confoundry.methods.protocol import Task
from tests.methods.peer_tables import random_table

TRIPLES = [(0, 1, []), (2, 5, [0]), (3, 4, [0, 1, 5]), (1, 5, [2, 3])]


def values_of(table):
    return np.array(list(table.numbers.values())).T


@pytest.mark.parametrize("statistic", ["gsq", "chisq"])
@pytest.mark.parametrize("blanks", [0, 0.1])
def test_counting_tests_are_the_librarys_on_the_complete_rows(statistic, blanks):
    table = random_table(0, 6, 200, blanks=blanks)
    for a, b, given in TRIPLES:
        complete = table.codes.T[(table.codes[[a, b, *given]] >= 0).all(axis=0)]
        expected = CIT(complete, statistic)(a, b, given)
        assert counting_test(table, statistic)(a, b, given) == pytest.approx(expected)


@pytest.mark.parametrize(("name", "blanks"), [("fisherz", 0), ("mv_fisherz", 0.1)])
def test_the_z_test_is_the_librarys(name, blanks):
    table = random_table(0, 6, 60, range(6), blanks)
    for triple in TRIPLES:
        expected = CIT(values_of(table), name)(*triple)
        assert linear_test(table, False)(*triple) == pytest.approx(expected)


def test_fci_is_the_librarys_without_its_rule_r5(monkeypatch):
    monkeypatch.setattr(FCI, "ruleR5", lambda graph, changed, verbose: changed)
    names = [NodeName(f"X{v + 1}") for v in range(9)]
    for seed in range(6):
        table = random_table(seed, 9, 1000, range(9))
        theirs, _ = FCI.fci(values_of(table), show_progress=False, node_names=names)
        ours = search_pag(CachedTest(table.codes.T, linear_test(table, False)), 0.05)
        assert np.array_equal(ours.graph, theirs.graph)


def test_fci_claims_no_selection_bias_where_the_library_does():
    """One cause of a chain of four. No triple is a collider, so every mark is a circle."""
    rng = np.random.default_rng(0)
    codes = np.zeros((5, 4000), int)
    codes[0] = rng.random(4000) < 0.5
    for v in range(1, 5):
        codes[v] = rng.random(4000) < 0.1 + 0.4 * codes[0] + 0.4 * codes[v - 1]
    theirs, _ = FCI.fci(codes.T, "gsq", 0.001, show_progress=False)
    ours = confoundry.learn(pd.DataFrame(codes.T).add_prefix("x"), "fci", alpha=0.001)
    assert (marks_of(theirs) == TAIL).sum() == 14
    assert list(ours.edges()["kind"]) == ["nondirected"] * 7


def test_pc_finds_the_librarys_edges():
    for seed in range(4):
        table = random_table(seed, 8, 500, range(8))
        theirs = pc(values_of(table), show_progress=False).G.graph
        ours = Pc(alpha=0.05, normal_scores=False).fit(Task(table)).graph.pag
        assert np.array_equal(ours != 0, theirs != 0)


def test_ges_is_the_librarys_on_numbers():
    deletions = 0
    for seed in range(6):
        table = random_table(seed, 8, 2000, range(8))
        theirs = ges(values_of(table))
        deletions += len(theirs["update2"])
        assert np.array_equal(search_cpdag(8, bic_gain(table, 1, False)), marks_of(theirs["G"]))
    assert deletions


def test_bdeu_is_the_librarys():
    table = random_table(0, 6, 20)
    gain = bdeu_gain(table, 1)
    for a, b, given in TRIPLES:
        with_b, without = (local_score_BDeu(table.codes.T, a, p) for p in ([*given, b], given))
        assert gain(a, b, tuple(given)) == pytest.approx(with_b - without)
