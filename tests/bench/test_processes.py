"""The command as a process: in parallel, interrupted, killed and started twice."""

import os
import signal

import psutil
import pytest

from tests.bench.desk import assert_same_but_for_times, is_gone, wait_until

SLOW = ("method.likeness.pause=0.1", "repeats=4")


def test_a_killed_grid_on_two_jobs_resumes_to_the_table_of_one_job(desk):
    with desk.started(*SLOW, "jobs=2") as process:
        wait_until(lambda: len(desk.records()) >= 2)
        process.kill()
    assert not (desk.folder / "out" / "runs.csv").exists()
    kept = {path: path.read_bytes() for path in desk.records()}
    assert_same_but_for_times(desk.bench(*SLOW), desk.bench(*SLOW, out="straight"))
    assert kept == {path: path.read_bytes() for path in kept}


def test_two_commands_on_one_folder_make_each_run_once(desk):
    with desk.started(*SLOW) as first, desk.started(*SLOW) as second:
        assert (first.wait(), second.wait()) == (0, 0)
    assert len(desk.lines()) == 8
    assert list(desk.runs()["status"]) == ["ok"] * 8


@pytest.mark.parametrize(
    ("number", "jobs"),
    [(signal.SIGINT, 2), (signal.SIGTERM, 2), (signal.SIGKILL, 2), (signal.SIGKILL, 1)],
)
def test_a_signal_leaves_no_process_behind(desk, number, jobs):
    with desk.started("methods=hang", f"jobs={jobs}") as process:
        wait_until(lambda: len(desk.lines("pids")) == jobs)
        family = psutil.Process(process.pid).children(recursive=True)
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        messages = process.communicate()[1]
    wait_until(lambda: all(is_gone(member.pid) for member in family))
    assert desk.records() == list(desk.scratch.iterdir()) == []
    if number != signal.SIGKILL:
        assert process.returncode == 128 + number
        assert "Traceback" not in messages and "Warning" not in messages


def test_a_killed_worker_loses_no_run(desk):
    with desk.started(*SLOW, "jobs=2") as process:
        wait_until(desk.lines)
        os.kill(int(desk.lines()[0].split()[0]), signal.SIGKILL)
        assert "A worker was lost" in process.communicate()[1]
    assert list(desk.runs()["status"]) == ["ok"] * 8
