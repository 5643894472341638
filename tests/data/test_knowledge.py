import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from confoundry.data.encoding.cleaning import clean
from confoundry.data.knowledge import Knowledge
from confoundry.errors import InputError


def read(folder, text, encoding="utf-8"):
    path = folder / "knowledge.yaml"
    path.write_text(text, encoding)
    return Knowledge.from_file(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_stay_as_typed(tmp_path, encoding):
    text = """
forbidden:
  - [no, on]
  - âge -> 1.10
required:
  - {from: null, to: 01}
tiers: [[âge, 1], yes]
"""
    knowledge = read(tmp_path, text, encoding)
    assert knowledge.to_dict() == {
        "forbidden": [["no", "on"], ["âge", "1.10"]],
        "required": [["null", "01"]],
        "tiers": [["âge", "1"], ["yes"]],
    }
    assert Knowledge.from_dict(knowledge.to_dict()) == knowledge


@pytest.mark.parametrize("text", ["", "# nothing yet", "forbidden:\nrequired: null\ntiers: []"])
def test_nothing_known(tmp_path, text):
    assert read(tmp_path, text) == Knowledge()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("forbiden: []", "Did you mean 'forbidden'"),
        ("- [a, b]", "must have the keys"),
        ("required: [[a, b]]\nrequired: [[b, c]]", "line 2: the key 'required' appears twice"),
        ("required: [[a, b]", "not valid YAML"),
        ("required: " + "[" * 600, "not a YAML file"),
        ("required: a -> b", "list of arcs"),
        ("required: [ab, cd]", "not an arc"),
        ("required: [a <-> b]", "not an arc"),
        ("required: [[a, b, c]]", "not an arc"),
        ("required: [[a, [b]]]", "neither a name"),
        ("required: [[a, a]]", "itself"),
        ("tiers: {early: [a]}", "list of lists"),
        ("required: [[a, b]]\nforbidden: [a -> b]", "a -> b is both"),
        ("required: [[a, b], [b, c], [c, a]]", "cycle (a -> b -> c|b -> c -> a|c -> a -> b)"),
        ("required: [[a, b], [b, c]]\ntiers: [c, a]", "a -> b -> c is required.*2 back to tier 1"),
        ("tiers: [[a], [b, a]]", "'a' is in tier 1 and in tier 2"),
    ],
    ids=lambda value: value[:25],
)
def test_a_refusal_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_resolving():
    knowledge = Knowledge(forbidden=[("d", "a")], required=[("a", 1)], tiers=[["a"], [1, "c"]])
    constraints = knowledge.resolve(["a", "1", "c ", "d"])
    assert np.argwhere(constraints.forbidden).tolist() == [[1, 0], [2, 0], [3, 0]]
    assert np.argwhere(constraints.required).tolist() == [[0, 1]]
    assert constraints.tiers.tolist() == [0, 1, 1, -1]


def test_unknown_names_are_explained():
    cleaned = clean(pd.DataFrame({"Smoking": [0, 1], "site": "Lyon"}))
    for name, message in [("smokin", "Did you mean 'Smoking'"), ("site", "left out: its only")]:
        with pytest.raises(InputError, match=message):
            Knowledge(tiers=[[name]]).resolve(cleaned.table.names, cleaned.columns)


def test_knowledge_is_accepted_exactly_when_a_dag_can_obey_it():
    rng = np.random.default_rng(0)
    outcomes = set()
    for _ in range(300):
        arcs = [arc for arc in itertools.permutations("abcde", 2) if rng.random() < 0.15]
        tier = {name: t for name in "abcde" if (t := rng.integers(-1, 3)) >= 0}
        closure = nx.transitive_closure(nx.DiGraph(arcs))
        possible = all(a != b and tier.get(a, 0) <= tier.get(b, 3) for a, b in closure.edges)
        tiers = [[name for name in tier if tier[name] == t] for t in range(3)]
        outcomes.add(possible)
        if possible:
            assert Knowledge(required=arcs, tiers=tiers).required == tuple(arcs)
        else:
            with pytest.raises(InputError, match="contradicts"):
                Knowledge(required=arcs, tiers=tiers)
    assert outcomes == {True, False}
