"""A user's folder in which to run `confoundry bench`."""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import psutil

from confoundry.cli.main import main

TOYS = ("likeness", "hang", "segfault", "hog", "fail", "cycle", "draws", "describe")
SMALL = ("networks=asia", "mechanisms=hide", "latents=1", "rows=[50,100]", "repeats=2")
BASE = (*SMALL, "methods=likeness", "jobs=1", "report=false", "out=out")


class Desk:
    def __init__(self, folder, monkeypatch):
        self.folder = folder / "desk"
        self.log = folder / "log"
        self.scratch = folder / "scratch"
        self.log.mkdir()
        self.scratch.mkdir()
        (self.folder / "conf" / "method").mkdir(parents=True)
        shutil.copy(Path(__file__).with_name("toys.py"), self.folder)
        for toy in TOYS:
            (self.folder / "conf" / "method" / f"{toy}.yaml").write_text(f"function: toys.py:{toy}")
        monkeypatch.chdir(self.folder)
        monkeypatch.setenv("TOY_LOG", str(self.log))
        monkeypatch.setenv("TMPDIR", str(self.scratch))
        monkeypatch.setattr(tempfile, "tempdir", str(self.scratch))

    def bench(self, *overrides, out="out"):
        main(["bench", *BASE, *overrides, f"out={out}"])
        return self.runs(out)

    @contextmanager
    def started(self, *overrides):
        """The command as a process, leading a group of its own as in a shell."""
        words = [sys.executable, "-m", "confoundry", "bench", *BASE, *overrides]
        with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, process_group=0) as process:
            try:
                yield process
            finally:
                process.kill()

    def runs(self, out="out"):
        return pd.read_csv(self.folder / out / "runs.csv")

    def lines(self, name="calls"):
        path = self.log / name
        return path.read_text().splitlines() if path.exists() else []

    def records(self, out="out"):
        return sorted((self.folder / out).glob("store/runs/*/*.json"))


def assert_same_but_for_times(first, second):
    pd.testing.assert_frame_equal(first.drop(columns="seconds"), second.drop(columns="seconds"))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
