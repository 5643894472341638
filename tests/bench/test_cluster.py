import os
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from confoundry.bench.runner import make_plan, run_plan
from confoundry.cli.config import load_sweep
from confoundry.cli.shelf import shelf_of
from confoundry.store.folder import hold
from tests.bench.desk import BASE, assert_same_but_for_times, is_gone, wait_until

distributed = pytest.importorskip("distributed")

GRID = ("method.likeness.pause=0.1", "repeats=4", "methods=[likeness,segfault]")


@pytest.fixture
def backend(desk, tmp_path):
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path / "dask"),
    ) as cluster:
        yield "backend=dask", f"backend.address={cluster.scheduler_address}"


def test_dask_equals_local_with_no_shared_files_and_a_worker_killed(desk, backend):
    local = desk.bench(*GRID, out="local")
    (desk.log / "calls").unlink()
    (point,) = load_sweep([*BASE, *GRID, *backend], shelf_of([])).points
    plan = make_plan(point.config)
    (desk.folder / "toys.py").unlink()
    shutil.rmtree(desk.folder / "conf")
    with hold(desk.folder / "out") as store, ThreadPoolExecutor(1) as pool:
        grid = pool.submit(run_plan, plan, store, [])
        wait_until(lambda: desk.lines() or (grid.done() and grid.result()))
        victim = int(desk.lines()[0].split()[0])
        assert victim != os.getpid()
        os.kill(victim, signal.SIGKILL)
        assert grid.result() == {"ok": 8, "crash": 8}
    assert_same_but_for_times(desk.runs(), local)


def test_ctrl_c_stops_the_runs_on_the_cluster(desk, backend):
    with desk.started("methods=hang", "timeout=null", *backend) as process:
        wait_until(lambda: desk.lines("pids"))
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    wait_until(lambda: all(is_gone(pid) for line in desk.lines("pids") for pid in line.split()[1:]))


def test_an_address_with_no_scheduler_is_refused(desk, capsys):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(SystemExit, match="2"):
            desk.bench("backend=dask", f"backend.address={address}", "backend.wait=1")
    assert "No Dask scheduler answers" in capsys.readouterr().err
