import json
from dataclasses import replace

from confoundry.bench import simulated
from confoundry.store.records import Store
from tests.bench.desk import assert_same_but_for_times


def edit_records(desk, **changes):
    for path in desk.records():
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_wider_grid_does_only_what_is_missing(desk):
    first = desk.bench()
    assert desk.bench().equals(first)
    assert len(desk.lines()) == 4
    wider = desk.bench("rows=[200,100,50]", "repeats=3")
    assert len(wider) == len(desk.lines()) == 9
    assert len(first.merge(wider, on=["key", "seconds", "shd", "rows", "repeat"])) == 4


def test_settings_and_code_are_part_of_the_key_but_comments_are_not(desk):
    desk.bench()
    toys = desk.folder / "toys.py"
    toys.write_text(toys.read_text().replace("Joins the", "Links the") + "# a comment\n")
    desk.bench()
    assert len(desk.lines()) == 4
    assert set(desk.bench("method.likeness.top=1")["confounder_claimed"]) == {1}
    assert len(desk.lines()) == 8
    toys.write_text(toys.read_text().replace('[{"children": pairs[top]}]', "[]"))
    assert set(desk.bench()["confounder_claimed"]) == {0}


def test_a_changed_sampler_reuses_nothing(desk, monkeypatch):
    first = desk.bench()
    sample = simulated.sample
    monkeypatch.setattr(
        simulated, "sample", lambda model, rows: sample(replace(model, sample_seed=1), rows)
    )
    assert set(desk.bench()["key"]).isdisjoint(first["key"])


def test_failed_runs_are_made_again_unless_retry_is_off(desk):
    desk.bench("methods=fail")
    desk.bench("methods=fail")
    assert len(desk.lines()) == 8
    assert set(desk.bench("methods=fail", "retry=false")["status"]) == {"error"}
    assert len(desk.lines()) == 8


def test_a_stored_timeout_does_not_hold_under_another_limit(desk):
    desk.bench()
    edit_records(desk, status="timeout", timeout=5.0, graph=None, counts=None)
    assert set(desk.bench("retry=false", "timeout=5")["status"]) == {"timeout"}
    assert set(desk.bench("retry=false", "timeout=60")["status"]) == {"ok"}


def test_a_stored_run_does_not_pass_a_limit_that_it_would_now_break(desk):
    slow = ("method.likeness.pause=0.2", "rows=50", "repeats=1")
    first = desk.bench(*slow)
    tight = desk.bench(*slow, "timeout=0.1")
    assert list(tight["status"]) == ["timeout"] and tight["shd"].isna().all()
    assert desk.bench(*slow).equals(first)
    edit_records(desk, megabytes=900.0, seconds=99.0)
    assert desk.bench(*slow, "memory=800")["seconds"].item() != 99


def test_counts_from_other_metric_code_are_worked_out_again(desk):
    first = desk.bench()
    edit_records(desk, counts={"shd": 999}, scored_by="older code")
    assert desk.bench().equals(first)
    assert len(desk.lines()) == 4


def test_a_damaged_record_is_made_again(desk):
    first = desk.bench()
    desk.records()[0].write_text('{"format": 1, "ke')
    assert_same_but_for_times(desk.bench(), first)
    assert len(desk.lines()) == 5


def test_reuse_copies_runs_from_another_folder(desk):
    first = desk.bench()
    assert desk.bench("reuse=[out]", out="second").equals(first)
    assert len(desk.lines()) == 4
    assert Store(desk.folder / "second").load(first["key"][0]).graph is not None


def test_cells_that_are_one_run_are_made_once(desk):
    runs = desk.bench("states=[2,3]")  # no part of `hide`
    assert (len(runs), len(desk.lines())) == (8, 4)
