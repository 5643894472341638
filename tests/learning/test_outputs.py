import re
from dataclasses import replace

from confoundry.graphs.causal import Hidden
from confoundry.learning.outputs.page import render_page
from confoundry.learning.outputs.summary import strength, summarise
from confoundry.learning.stability import Stability
from tests.learning.samples import chain_frame, confounded_result, result_for


def page_of(result):
    return render_page(result.to_dict(), result.to_svg(), has_posterior=False)


def test_the_page_states_evidence_stability_and_notes_and_stands_alone():
    stability = Stability(20, 20, {(0, 2): 0.35, (2, 3): 0.6}, {(0, 2): 0.15, (2, 3): 0}, (0.85,))
    result = replace(confounded_result(), stability=stability, notes=("<script>",), cut_short=True)
    page = page_of(result)
    words = " ".join(re.sub("<[^>]*>", " ", page).split())
    assert "L1 A, B none found 2, not identifiable 14.2 nats strong 85%" in words
    assert "C o-&gt; A 35% 15% A does not cause C." in words
    assert "C and D: 60%" in words
    assert "cut this run short" in words
    assert "&lt;script&gt;" in words
    assert not re.search(r'<script|<link|src=|href="[^#]', page)


def test_a_large_graph_gets_a_close_up_of_each_hidden_variable():
    frame = chain_frame([f"v{index}" for index in range(20)])
    result = result_for(frame, [(0, 1), (8, 9)], [Hidden((1, 2, 3))])
    page = page_of(result)
    (close_up,) = re.findall("<figure>(.*?)</figure>", page, re.DOTALL)
    assert set(re.findall(r">(\w+)</text>", close_up)) == {"L1", "v0", "v1", "v2", "v3"}


def test_only_undecided_pairs_without_a_circle_are_listed():
    arcs, undecided = [(0, 2), (1, 2), (2, 3)], [(0, 2), (2, 3), (3, 4)]
    result = result_for(chain_frame("ABCDE"), arcs, undecided=undecided)
    page, summary = page_of(result), str(result)
    assert re.findall(r"<li>(\w and \w)</li>", page) == ["C and D", "D and E"]
    assert re.findall(r"(?m)^  (\w and \w)$", summary) == ["C and D", "D and E"]
    assert page.count("An edge with a circle") == summary.count("An edge with a circle") == 1


def test_the_words_for_evidence():
    words = [strength(nats) for nats in (1, 2.9, 3, 10, 10.1)]
    assert words == ["weak", "weak", "moderate", "moderate", "strong"]


def test_a_parent_that_could_as_well_be_a_child_is_not_called_a_cause_outright():
    for parents, words in [((0,), "P (or the reverse)"), ((0, 1), "P, Q")]:
        result = result_for(chain_frame("PQXYZ"), hidden=[Hidden((2, 3, 4), parents)])
        assert f"caused by {words})" in str(result)
        assert f"<td>{words}</td>" in page_of(result)


def test_the_summary_is_short_and_cannot_steer_the_terminal():
    frame = chain_frame("AB").assign(**{f"site\x1b[2J{index}": 1 for index in range(40)})
    summary = summarise(result_for(frame, [(0, 1)]).to_dict())
    assert summary.startswith("1 edge and 0 hidden confounders among 2 variables")
    assert summary.endswith("and 30 more in the report")
    assert "\x1b" not in summary
