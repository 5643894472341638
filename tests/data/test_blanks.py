"""Codes for "no answer", blanks that mean "does not apply", and labels that only look missing."""

import numpy as np
import pandas as pd
import pytest

import confoundry
from confoundry import InputError
from tests.data.tables import labels, read

N = 1500


@pytest.fixture
def rng():
    return np.random.default_rng(100)


def items(rng, low=1, high=5):
    frame = pd.DataFrame(rng.integers(low, high + 1, (N, 5))).add_prefix("q")
    return frame, (rng.random((N, 1)) < 0.1) & (rng.random(frame.shape) < 0.7)


@pytest.mark.parametrize("form", [int, float, str, "category"])
@pytest.mark.parametrize(
    ("codes", "low", "high"),
    [
        *(([code], 1, 5) for code in (-99, 999, 99, -999, 9, -9, -1, 88)),
        ([-9], 0, 1),
        ([9], 0, 1),
        ([-99], -3, 3),
        ([97, 98, 99], 1, 7),
        ([77, 88, 99], 0, 10),
        ([-9, -8, -1], 1, 5),
        ([-9, -8, -1], 0, 5),
        ([8, 9], 1, 4),
    ],
)
def test_codes_among_ratings_are_blanks(rng, codes, low, high, form):
    frame, skipped = items(rng, low, high)
    table, _ = read(frame.mask(skipped, rng.choice(codes, frame.shape)).astype(form))
    np.testing.assert_array_equal(table.codes.T, np.where(skipped, -1, frame - low))


@pytest.mark.parametrize("code", [-99, 999, -1, 9999])
def test_codes_among_measurements_are_blanks(rng, code):
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 90, N),
            "bmi": rng.normal(26, 4, N).round(1),
            "income": rng.lognormal(8, 1, N).round() + 0.5,
            "visits": rng.poisson(2, N),
        }
    )
    skipped = rng.random(frame.shape) < 0.05
    table, _ = read(frame.mask(skipped, code))
    np.testing.assert_array_equal(table.codes.T == -1, skipped)


@pytest.mark.parametrize(
    "code",
    ["-99", "Refused", "Don't know", "Don\u2019t know", "Keine Angabe", "No sabe / No contesta"],
)
def test_codes_among_labels_are_blanks(rng, code):
    skipped = rng.random((N, 3)) < 0.1
    np.testing.assert_array_equal(
        read(labels(rng, N, 3).mask(skipped, code))[0].codes.T < 0, skipped
    )


@pytest.mark.parametrize("code", ["(99)", "99-", "\u221299", "-99,0"])
def test_a_code_is_found_however_its_minus_is_written(rng, code):
    frame, skipped = items(rng)
    np.testing.assert_array_equal(
        read(frame.astype(str).mask(skipped, code))[0].codes.T < 0, skipped
    )


def test_real_values_that_look_like_codes_stay(rng):
    draws = {
        "percent": lambda: rng.integers(0, 100, N),
        "digit": lambda: rng.integers(0, 10, N),
        "sign": lambda: rng.choice([-1, 1], N),
        "vote": lambda: rng.integers(-1, 2, N),
        "bipolar": lambda: rng.choice([-2, -1, 1, 2], N),
        "celsius": lambda: rng.integers(-9, 30, N),
        "price": lambda: rng.choice([19, 29, 49, 79, 99], N),
        "dose": lambda: rng.choice([1, 3, 9], N),
        "calls": lambda: rng.negative_binomial(1, 0.05, N).clip(0, 99),
    }
    for name, draw in draws.items():
        assert not read(pd.DataFrame({f"{name}{i}": draw() for i in range(4)}))[0].has_blanks, name


def test_minus_one_before_zero_is_for_the_user_to_say(rng):
    frame, skipped = items(rng, 0, 4)
    frame = frame.mask(skipped, -1)
    with pytest.raises(InputError, match=r"--missing=-1; if it is a real value, --missing ''"):
        read(frame)
    np.testing.assert_array_equal(read(frame, missing=[-1])[0].codes.T < 0, skipped)
    assert not read(frame, missing=[])[0].has_blanks


def test_declared_codes_hold_however_they_are_spelt():
    frame = pd.DataFrame({"a": ["1", "2", "-7,0", "n.k."], "b": [1.5, -7, 3, 2], "c": list("xyzx")})
    table, _ = read(frame, missing=[-7, "N.K.", {"c": "z", "b": [3]}])
    assert table.codes.tolist() == [[0, 1, -1, -1], [0, -1, -1, 1], [0, 1, -1, 0]]


def test_a_column_can_be_exempt_from_a_code(rng):
    frame, skipped = items(rng)
    _, records = read(frame.mask(skipped, 99), missing={"q0": []})
    assert (records["q0"].n_missing, records["q1"].n_missing) == (0, skipped[:, 1].sum())


def smokers(rng, answers):
    smoker = rng.choice(["never", "former", "daily"], N)
    return pd.DataFrame({"smoker": smoker, "packs": pd.Series(answers).where(smoker != "never")})


@pytest.mark.parametrize("form", ["labels", "whole", "numbers", "years", "ordinal", "coded"])
def test_a_blank_that_an_answer_predicts_is_a_state(rng, form):
    answers = {
        "labels": rng.choice(list("abc"), N),
        "numbers": rng.gamma(3, size=N),
        "years": rng.uniform(1980, 2020, N),
        "ordinal": pd.Categorical(rng.choice(list("abc"), N), list("cab"), ordered=True),
    }
    frame = smokers(rng, answers.get(form, rng.integers(0, 4, N)))
    never, lost = frame["smoker"] == "never", rng.random(N) < 0.05
    frame["packs"] = frame["packs"].mask(lost)
    table, _ = read(frame.fillna(-99) if form == "coded" else frame)
    assert table.labels[1][0] == "(does not apply)"
    np.testing.assert_array_equal(table.codes[1] == 0, never)
    np.testing.assert_array_equal(table.codes[1] == -1, lost & ~never)
    assert not table.numbers
    assert not table.scales
    assert table.n_states[1] == {"labels": 4, "ordinal": 4, "whole": 5, "coded": 5}.get(form, 8)


def test_a_gate_may_be_a_follow_up_or_a_number(rng):
    frame = smokers(rng, rng.choice(["tried", "not"], N)).assign(age=rng.uniform(5, 70, N))
    frame["method"] = pd.Series(rng.choice(list("abc"), N)).where(frame["packs"] == "tried")
    frame["job"] = pd.Series(rng.choice(list("abc"), N)).where(frame["age"] >= 18)
    table, records = read(frame)
    assert not table.has_blanks
    assert [records[name].skip.gate for name in ("method", "job")] == ["packs", "age"]


def test_other_blanks_stay_missing(rng):
    frame = labels(rng, N, 6).rename(columns={"x0": "wave"})
    frame.loc[frame["wave"] == "a", "x1"] = None
    frame.loc[N // 4 :, ["x2", "x3"]] = None
    frame["x4"] = frame["x4"].mask(rng.random(N) < np.where(frame["x5"] == "a", 0.85, 0.05))
    assert not any(record.skip for record in read(frame)[1].values())
    assert read(smokers(rng, frame["x5"]), missing={"packs": []})[0].has_blanks


@pytest.mark.parametrize("decimals", [0, 1, 3])
def test_the_graph_of_a_skipped_question(rng, decimals):
    smoker, packs = rng.integers(2, size=3000), rng.uniform(0.5, 3.5, 3000).round(decimals)
    cough = rng.random(3000) < 1 / (1 + np.exp(2 - smoker * packs))
    frame = pd.DataFrame(
        {"smoker": smoker, "packs": np.where(smoker, packs, np.nan), "cough": cough}
    )
    arcs = confoundry.learn(frame, "dag", jobs=1).to_dict()["arcs"]
    assert set(map(frozenset, arcs)) == {
        frozenset(("packs", other)) for other in ("smoker", "cough")
    }


@pytest.mark.parametrize("outlier", [1, 1e9])
def test_the_bins_of_a_skewed_follow_up_hide_little_of_it(rng, outlier):
    """What varies within a bin is common to all its effects, and joins them by false arcs."""
    packs = pd.Series(rng.gamma(2, size=N))
    frame = smokers(rng, packs)
    first, *rest = frame.dropna().index
    frame.loc[first, "packs"] *= outlier
    codes = read(frame)[0].codes[1][rest]
    ours, quantiles = (
        (packs[rest] - packs[rest].groupby(bins).transform("mean")).var()
        for bins in (codes, pd.qcut(packs[rest], codes.max(), labels=False))
    )
    assert ours < 0.6 * quantiles


@pytest.mark.parametrize(
    ("values", "n_states"),
    [
        (["EU", "AS", "NA"], 3),
        (["EMEA", "APAC", "NA", None], 3),
        (["EU", "Other", "NA"], 3),
        (["Na", "K", "Cl"], 3),
        (["yes", "no", "NA"], 2),
        (["AA", "AG", "NA"], 2),
        (["1", "2", "NA"], 2),
    ],
)
def test_na_is_a_label_among_its_own_sort(tmp_path, values, n_states):
    frame = pd.DataFrame({"x": values * 2, "y": ["a"] * len(values) + ["b"] * len(values)})
    frame.to_csv(tmp_path / "table.csv", index=False)
    for given in (frame, confoundry.read_table(tmp_path / "table.csv")[0]):
        assert read(given)[0].n_states[0] == n_states


def test_na_among_country_codes_is_for_the_user_to_say():
    frame = pd.DataFrame({"land": ["ZA", "NA", "KE", "ZA"], "age": ["31", "40", "40", "31"]})
    with pytest.raises(InputError, match=r"--missing land=NA; .*--missing land=\."):
        read(frame)
    assert read(frame, missing={"land": []})[0].n_states[0] == 3
    assert read(frame, missing={"land": "NA"})[0].n_states[0] == 2
    assert read(frame.assign(age=["31", "NA", "40", "31"]))[0].n_states[0] == 2
