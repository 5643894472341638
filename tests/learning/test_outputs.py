import re
from dataclasses import replace
from html import unescape

import numpy as np
import pytest

import confoundry
from confoundry.graphs.causal import Hidden, Margins
from confoundry.learning.outputs.page import render_page
from confoundry.learning.stability import Stability
from tests.learning.samples import ODD_NAMES, chain_frame, confounded_result, result_for


def page_of(result):
    return render_page(result, result.to_svg(), has_posterior=False)


def words_of(result):
    return " ".join(unescape(re.sub("<[^>]*>", " ", page_of(result))).split())


def with_hidden(result, **changes):
    hidden = replace(result.graph.hidden[0], **changes)
    return replace(result, graph=replace(result.graph, hidden=(hidden,)))


def test_the_page_states_evidence_stability_and_notes_and_stands_alone():
    stability = Stability(20, 20, {(0, 2): 0.35, (2, 3): 0.6}, {(0, 2): 0.15, (2, 3): 0}, (0.85,))
    result = replace(confounded_result(), stability=stability, notes=("<script>",), cut_short=True)
    page = page_of(result)
    words = " ".join(re.sub("<[^>]*>", " ", page).split())
    assert "L1 A, B 2, not identifiable 14.2 nats unconfirmed 85%" in words
    assert "C o-&gt; A 35% 15% + rising A does not cause C." in words
    assert "C and D: 60%" in words
    assert "cut this run short" in words
    assert "&lt;script&gt;" in words
    assert not re.search(r'<script|<link|src=|href="[^#]', page)


def test_a_large_graph_gets_a_close_up_of_each_hidden_variable():
    frame = chain_frame([f"v{index}" for index in range(20)])
    result = result_for(frame, [(0, 1), (8, 9)], [Hidden((1, 2, 3))])
    page = page_of(result)
    (close_up,) = re.findall("<figure>(<svg width.*?)</figure>", page, re.DOTALL)
    assert set(re.findall(r">(\w+)</text>", close_up)) == {"L1", "v0", "v1", "v2", "v3"}


def test_only_undecided_pairs_without_a_circle_are_listed():
    arcs, undecided = [(0, 2), (1, 2), (2, 3)], [(0, 2), (2, 3), (3, 4)]
    result = result_for(chain_frame("ABCDE"), arcs, undecided=undecided)
    page, summary = page_of(result), str(result)
    assert re.findall(r"<li>(\w and \w)</li>", page) == ["C and D", "D and E"]
    assert re.findall(r"(?m)^  (\w and \w)$", summary) == ["C and D", "D and E"]
    assert page.count("An edge with a circle") == summary.count("An edge with a circle") == 1


@pytest.mark.parametrize(
    ("nats", "confirmed", "by_knowledge", "verdict"),
    [
        (2.9, None, False, "weak"),
        (3, None, False, "moderate"),
        (10, True, False, "moderate"),
        (10.1, True, False, "strong"),
        (500, None, False, "unconfirmed"),
        (500, False, False, "unconfirmed, did not come back on other rows"),
        (500, True, True, "strong, rests on the knowledge"),
    ],
)
def test_the_verdict_on_a_hidden_variable(nats, confirmed, by_knowledge, verdict):
    result = with_hidden(confounded_result(200), evidence=nats, by_knowledge=by_knowledge)
    result = confoundry.Result.from_dict(replace(result, confirmed=(confirmed,)).to_dict())
    assert result.confirmed == (confirmed,)
    assert f"nats, {verdict};" in str(result)
    assert f"nats {verdict} Evidence" in words_of(result)


def test_margins_reach_every_output_and_a_close_direction_is_no_fact():
    margins = {(0, 2): Margins(41.25, 8), (1, 2): Margins(30, None), (2, 3): Margins(55, 0.5)}
    result = result_for(chain_frame("ABCD"), margins)
    result = replace(result, graph=replace(result.graph, margins=margins))
    assert result.to_dict()["margins"][0] == ["A", "C", 41.25, 8]
    sheet = result.edges().set_index("from")
    np.testing.assert_array_equal(sheet["arc_margin"], [41.25, 30, 55])
    np.testing.assert_array_equal(sheet["direction_margin"], [8, np.nan, 0.5])
    words = words_of(result)
    assert "B o-> C 30.0 given" in words and "C -->? D 55.0 0.5" in words
    assert "is a cause of" not in words + " ".join(sheet["meaning"])
    assert "barely wins:\n  from C to D\n" in str(result)


def test_a_confounder_beside_a_path_is_said_to_be_there():
    result = result_for(chain_frame("WAMB"), [(0, 1), (1, 2), (2, 3)], [Hidden((1, 3))])
    assert "beside the path A -> M -> B" in str(result)
    assert "Hidden variables account for 2 of the edges" in str(result)
    words = words_of(result)
    assert "beside the path A → M → B" in words
    assert "A is a cause of B." not in words.partition("Hidden confounders Name")[2]
    assert "A confounder on an arc cannot be ruled out" in words


def test_factors_have_loadings_and_are_correlated_not_caused():
    factors = [
        Hidden((0, 1, 2), evidence=5, continuous=True, loadings=(0.8, -0.5, 0.61)),
        Hidden((3, 4), parents=(5,), evidence=5, continuous=True),
    ]
    result = result_for(chain_frame("VWXYZ"), hidden=factors)
    assert [entry["loadings"] for entry in result.to_dict()["hidden"]] == [[0.8, -0.5, 0.61], None]
    assert "L1 V 0.80 , W \u22120.50 , X 0.61 L2 continuous, identifiable" in words_of(result)
    assert "L1 -> V, W, X (evidence 5.0 nats, moderate; continuous; correlated with L2)" in str(
        result
    )
    assert "caused by" not in str(result)


def test_readings_and_error_rates_are_shown():
    result = result_for(chain_frame("AB").assign(site="Lyon"), [(0, 1)])
    a, b, site = result.columns
    result = replace(
        result, columns=(replace(a, error_rate=0.0), replace(b, error_rate=0.048), site)
    )
    assert "--column site=ignore" in str(result) and "--column site=ignore" in words_of(result)
    assert str(result).endswith("Wrong cells, as estimated:\n  B: 4.8%")
    assert "B category kept as 2 categories 4.8%" in words_of(result)


@pytest.mark.parametrize("method", ["dag", "pc", "ges", "fci", "latent"])
def test_a_method_that_ignores_confounders_is_not_said_to_have_found_none(method):
    words = words_of(replace(result_for(chain_frame("AB"), [(0, 1)]), method=method))
    ignores = method in ("dag", "pc", "ges")
    assert ("does not look for hidden confounders" in words) is ignores
    assert ("No common cause of two variables is missing" in words) is ignores
    assert ("None was found" in words) is not ignores


def test_the_report_names_a_missing_arc_also_after_loading(tmp_path):
    result = result_for(chain_frame("ABC"), [(0, 1)])
    result.save(tmp_path)
    for shown in (result, confoundry.load(tmp_path)):
        assert re.search("(B and C|C and B) should be unrelated", words_of(shown))
    assert "contradict none" in words_of(result_for(chain_frame("ABC"), [(0, 1), (1, 2)]))


def test_odd_names_and_states_stay_text_in_the_plots():
    frame = chain_frame(ODD_NAMES).map(["<i>", "<u>"].__getitem__)
    page = page_of(result_for(frame, [(v, v + 1) for v in range(7)]))
    assert page.count("<polyline") == 7
    assert "<i>" not in page and "<u>" not in page and "{{ 1 }}" in page


def test_a_parent_that_could_as_well_be_a_child_is_not_called_a_cause_outright():
    for parents, words in [((0,), "P (or the reverse)"), ((0, 1), "P, Q")]:
        result = result_for(chain_frame("PQXYZ"), hidden=[Hidden((2, 3, 4), parents)])
        assert f"caused by {words})" in str(result)
        assert f"<td>{words}</td>" in page_of(result)


def test_the_summary_is_short_and_cannot_steer_the_terminal():
    frame = chain_frame("AB").assign(**{f"site\x1b[2J{index}": 1 for index in range(40)})
    summary = str(result_for(frame, [(0, 1)]))
    assert summary.startswith("1 edge and 0 hidden confounders among 2 variables")
    assert summary.endswith("and 32 more in the report")
    assert "\x1b" not in summary
