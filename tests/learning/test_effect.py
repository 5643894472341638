import json
from dataclasses import replace
from html import escape

import numpy as np
import pandas as pd
import pytest

import confoundry
from confoundry.data.encoding.cleaning import clean
from confoundry.data.knowledge import Knowledge
from confoundry.errors import InputError
from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import Hidden
from confoundry.learning.result import Result, Training
from tests.public_data import PUBLIC_DATA


def result_for(frame, arcs, hidden=(), ordered=True, **options):
    """A result with a given graph. If `ordered`, each column is known to precede the next."""
    cleaned = clean(frame, **options)
    names = cleaned.table.names
    return Result(
        from_dag(names, arcs, hidden),
        columns=cleaned.columns,
        knowledge=Knowledge(tiers=names) if ordered else None,
        training=Training(frame, cleaned.table),
    )


@pytest.fixture(scope="module")
def clinic():
    rng = np.random.default_rng(100)
    age = rng.integers(20, 80, 3000)
    treated = rng.random(3000) < age / 100
    pressure = 100 + age / 2 - 5 * treated + rng.normal(0, 4, 3000)
    status = np.where(
        rng.random(3000) < 0.3 + 0.3 * treated, "cured", rng.choice(["ill", "dead"], 3000)
    )
    arm = np.where(treated, "drug", "placebo")
    frame = pd.DataFrame({"age": age, "arm": arm, "pressure": pressure, "status": status})
    return frame.assign(site="Lyon")


@pytest.fixture(scope="module")
def result(clinic):
    return result_for(clinic, [(0, 1), (0, 2), (1, 2), (1, 3)])


def words(effect):
    return " ".join(str(effect).split())


def test_the_reply_has_the_effect_the_crude_figure_and_the_reasons(result, clinic):
    effect = result.effect("arm", "pressure")
    document, means = effect.to_dict(), clinic.groupby("arm")["pressure"].mean()
    assert document["values"] == ["placebo", "drug"]
    assert document["interval"][0] < -5 < document["interval"][1] < -4
    assert (document["estimate"], tuple(document["interval"])) == (effect.estimate, effect.interval)
    assert document["crude"]["estimate"] == pytest.approx(means["drug"] - means["placebo"])
    assert json.loads(json.dumps(document, allow_nan=False)) == document
    for part in (
        f"{effect.estimate:+.2f}",
        "95% interval",
        "Adjusted for age",
        "explain the effect",
    ):
        assert part in words(effect)


def test_values_and_a_state_choose_what_is_compared(result):
    cured = result.effect("arm", "status", state="Cured")
    assert cured.estimate == pytest.approx(0.3, abs=0.05)
    assert "the chance that status is cured" in words(cured)
    assert f"{100 * cured.estimate:+.1f} percentage points" in words(cured)
    backwards = result.effect("arm", "status", values=("drug", "placebo"), state="cured")
    assert backwards.estimate == pytest.approx(-cured.estimate, abs=1e-4)


def test_a_number_goes_between_its_quartiles_or_the_given_values(result, clinic):
    assert result.effect("age", "pressure").to_dict()["values"] == list(
        clinic["age"].quantile([0.25, 0.75])
    )
    assert result.effect("age", "pressure", values=(30, "50.5")).estimate == pytest.approx(
        9.2, abs=1
    )


@pytest.mark.parametrize(
    "pair",
    [
        *(("no", "yes"), ("0", "1"), ("untreated", "treated"), ("normal", "abnormal")),
        *(("low", "high"), ("non-smoker", "current"), ("control", "case"), ("female", "male")),
    ],
)
def test_the_default_runs_from_the_baseline(pair):
    frame = pd.DataFrame({"x": [*pair] * 20, "y": np.random.default_rng(0).normal(size=40)})
    assert result_for(frame, [(0, 1)]).effect("x", "y").to_dict()["values"] == list(pair)


def test_dates_are_values_of_a_cause_and_days_of_an_outcome():
    rng = np.random.default_rng(100)
    start = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=500), "D")
    frame = pd.DataFrame(
        {"start": start, "end": start + pd.to_timedelta(rng.integers(40, size=500), "D")}
    )
    effect = result_for(frame, [(0, 1)]).effect("start", "end", values=("2024-03-01", "2024-03-31"))
    assert effect.estimate == pytest.approx(30, abs=3)
    assert "to 2024-03-31 instead of 2024-03-01" in words(effect)
    assert " days" in words(effect)


def test_a_loaded_or_a_binned_result_gives_the_same_number(result, clinic, tmp_path):
    expected = result.effect("arm", "pressure").estimate
    result.save(tmp_path)
    loaded = confoundry.load(tmp_path)
    assert loaded.effect("arm", "pressure", clinic).estimate == pytest.approx(expected)
    binned = result_for(clinic, result.graph.arcs, bins=3)
    assert binned.effect("arm", "pressure").estimate == pytest.approx(expected, abs=0.05)
    with pytest.raises(InputError, match="holds no rows"):
        loaded.effect("arm", "pressure")


def test_an_open_direction_gives_a_range_that_the_named_knowledge_settles(clinic):
    result = result_for(clinic[["age", "pressure"]], [(0, 1)], ordered=False)
    effect = result.effect("age", "pressure")
    document = effect.to_dict()
    assert (document["status"], document["estimate"], document["range"][0]) == ("several", None, 0)
    assert "tiers: [[age], [pressure]]" in words(effect)
    settled = replace(result, knowledge=Knowledge(tiers=[["age"], ["pressure"]]))
    assert settled.effect("age", "pressure").estimate == document["range"][1]
    assert "If pressure causes age" in effect.to_html()


def test_an_effect_that_is_not_identified_gets_no_number(clinic):
    effect = result_for(clinic[["arm", "pressure"]], [(0, 1)], [Hidden((0, 1))]).effect(
        "arm", "pressure"
    )
    assert (effect.to_dict()["estimate"], effect.to_dict()["interval"]) == (None, None)
    assert "arm shares a hidden cause with pressure" in words(effect)
    assert not any(map(str.isdigit, str(effect)))
    assert "not measured" in effect.to_html()


def test_a_confounded_pair_and_a_later_cause_have_no_effect(clinic, result):
    pair = result_for(clinic[["arm", "pressure"]], [], [Hidden((0, 1))]).effect("arm", "pressure")
    later = result.effect("pressure", "age")
    assert pair.interval == later.interval == (0, 0)
    assert "shares a hidden cause" in words(pair)
    assert "age comes before pressure" in words(later)


def test_rows_that_cannot_answer_say_why(result, clinic):
    frame = clinic.assign(pressure=clinic["pressure"].where(clinic["arm"] == "drug"))
    effect = result.effect("arm", "pressure", frame)
    assert effect.interval is None
    assert "fewer than two of the rows" in words(effect)


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (("Arms", "pressure"), {}, "Did you mean 'arm'"),
        (("arm", "zzz"), {}, "outcome 'zzz' is not a column"),
        (("site", "pressure"), {}, "its only value is 'Lyon'"),
        (("arm", "arm"), {}, "both the cause and the outcome"),
        (("arm", "pressure"), {"values": ("placebo", "x")}, "has no value 'x'"),
        (("arm", "pressure"), {"values": ("drug", "Drug")}, "are the same"),
        (("arm", "pressure"), {"values": "ab"}, "takes two values"),
        (("age", "pressure"), {"values": (20, 200)}, "runs from 20 to 79"),
        (("age", "pressure"), {"values": (20, "old")}, "runs from 20 to 79"),
        (("arm", "status"), {"state": "well"}, "has no value 'well'"),
        (("arm", "pressure"), {"state": 120}, "takes no state"),
    ],
)
def test_a_mistake_gets_one_message(result, names, options, message):
    with pytest.raises(InputError, match=message):
        result.effect(*names, **options)


def test_names_stay_text_in_the_page(clinic):
    names = ["<b>&amp;", '"><script>', "{{ 1 }}</svg>"]
    frame = clinic[["age", "arm", "pressure"]].set_axis(names, axis="columns")
    page = result_for(frame, [(0, 1), (0, 2), (1, 2)]).effect(*names[1:]).to_html()
    assert not any(name in page for name in names)
    assert escape(names[0]) in page
    assert "Causal path" in page
    assert "Biasing path" in page


@pytest.mark.skipif(not PUBLIC_DATA.is_dir(), reason="needs the published tables")
def test_the_textbook_effect_of_quitting_on_weight_survives_a_graph_without_arcs():
    result = result_for(pd.read_csv(PUBLIC_DATA / "nhefs.csv"), [])
    result = replace(result, knowledge=Knowledge.from_file(PUBLIC_DATA / "nhefs-tiers.yaml"))
    effect = result.effect("qsmk", "wt82_71")
    assert 3.0 < effect.estimate < 3.9
    assert effect.interval[0] < 3.46 < effect.interval[1]


def test_doubts_about_the_graph_or_the_cells_are_passed_on(clinic):
    result = result_for(clinic, [(0, 1), (0, 2), (1, 2)])
    columns = tuple(replace(c, error_rate=0.05 * (c.name == "age")) for c in result.columns)
    text = words(replace(result, cut_short=True).effect("arm", "pressure"))
    assert "time limit" in text and "between status and arm" in text
    # Cells with errors are not expected to fit the graph of the true values.
    text = words(replace(result, columns=columns).effect("arm", "pressure"))
    assert "cells of age seem to be wrong" in text and "between status and arm" not in text


def test_poor_overlap_is_put_in_words(clinic):
    frame = clinic.assign(arm=clinic["arm"].where(clinic["age"] < 60, "drug"))
    effect = result_for(frame, [(0, 1), (0, 2), (1, 2)]).effect("arm", "pressure")
    assert "arm is hardly ever placebo" in words(effect)
