"""Small methods for testing the harness. A copy of this file goes into each test's folder."""

import ctypes
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np


def _note(name, text):
    with (Path(os.environ["TOY_LOG"]) / name).open("a") as log:
        log.write(f"{text}\n")


def likeness(frame, seed, top=3, pause=0.0):
    """Joins the columns that agree most often, so that its graph depends on the sample."""
    _note("calls", f"{os.getppid()} {seed} {len(frame)} {int(frame.to_numpy().sum())}")
    time.sleep(pause)
    names = list(frame)
    pairs = [(a, b) for index, a in enumerate(names) for b in names[index + 1 :]]
    columns = {name: frame[name].to_numpy() for name in names}
    pairs.sort(key=lambda pair: -(columns[pair[0]] == columns[pair[1]]).mean())
    return {"arcs": pairs[:top], "hidden": [{"children": pairs[top]}]}


def hang(frame):
    helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    _note("pids", f"{os.getppid()} {os.getpid()} {helper.pid}")
    ctypes.PyDLL(None).sleep(600)  # in C, and holding the interpreter's lock


def segfault(frame):
    ctypes.string_at(0)


def hog(frame):
    hoard = []
    while True:
        hoard.append(b"x" * 2**22)


def fail(frame):
    _note("calls", "fail")
    print("last words")
    raise RuntimeError("no luck")


def cycle(frame):
    a, b = list(frame)[:2]
    return {"arcs": [[a, b], [b, a]]}


def draws(frame, rows=None, level=None):
    _note("calls", f"{np.random.random()} {random.random()}")
    return {"arcs": []}


def describe(frame):
    kinds = "".join(sorted({column.dtype.kind for _, column in frame.items()}))
    _note("calls", f"{len(frame)} {kinds} {frame.isna().any(axis=None)}")
    return {"arcs": []}


def extra_arcs(truth, learnt):
    """A metric."""
    return len({*map(tuple, learnt["arcs"])} - {*map(tuple, truth["arcs"])})


def picky(truth, learnt):
    """A metric that fails on a graph with no arc."""
    return 1 / len(learnt["arcs"])
