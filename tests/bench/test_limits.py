import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

from confoundry.bench.execution.limits import KERNEL_CAPS_MEMORY, Limits, run_limited
from confoundry.store.reading import read_manifest
from confoundry.store.records import Store
from tests.bench.desk import is_gone, wait_until


def test_each_failure_costs_its_own_run_only(desk):
    methods = "methods=[hang,segfault,hog,fail,cycle,likeness]"
    runs = desk.bench(methods, "rows=50", "repeats=1", "timeout=2", "memory=100")
    runs = runs.set_index("method")
    assert list(runs["status"]) == ["timeout", "crash", "memory", "error", "error", "ok"]
    assert list(runs["shd"].notna()) == [False] * 5 + [True]
    detail = Store(desk.folder / "out").load(runs.loc["fail", "key"]).detail
    assert "last words" in detail and "no luck" in detail
    _, run, helper = desk.lines("pids")[0].split()
    wait_until(lambda: is_gone(run) and is_gone(helper))


def test_a_finished_run_leaves_no_process_and_no_file():
    def litter():
        return subprocess.Popen(["sleep", "600"]).pid, tempfile.mkstemp()[1]

    pid, path = run_limited(litter, Limits()).value
    wait_until(lambda: is_gone(pid))
    assert not Path(path).exists()


def test_a_crash_is_seen_although_a_fork_of_the_run_lives_on():
    def abandon():
        if os.fork() == 0:
            time.sleep(600)
        os.abort()

    assert run_limited(abandon, Limits(timeout=100)).status == "crash"


def test_the_memory_of_a_subprocess_counts():
    script = "import time; hoard = b'x' * 200_000_000; time.sleep(600)"
    outcome = run_limited(lambda: subprocess.run([sys.executable, "-c", script]), Limits(100, 100))
    assert outcome.status == "memory"


@pytest.mark.skipif(not KERNEL_CAPS_MEMORY, reason="only Linux caps memory")
def test_one_huge_allocation_is_refused_by_the_kernel():
    assert run_limited(lambda: np.empty(2**31, np.int8).size, Limits(memory=50)).status == "memory"


def test_a_run_cannot_change_the_harness():
    shared = []
    assert run_limited(lambda: shared.append(1) or shared, Limits()).value == [1]
    assert shared == []
    assert run_limited(lambda: sys.exit(0), Limits()).status == "error"


def test_a_system_that_cannot_cap_memory_says_so(desk, monkeypatch, caplog):
    monkeypatch.setattr("confoundry.bench.manifest.KERNEL_CAPS_MEMORY", False)
    desk.bench("rows=50", "repeats=1")
    (note,) = read_manifest("out")["notes"]
    assert "cannot cap" in note and note in caplog.text
