"""Time a function in a forked child, which has its own peak memory and can be stopped in C++."""

import math
import os
import pickle
import resource
import signal
import statistics
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from timing.measurement import DEFAULT_CAP, Measurement

_REPEATS = 3


def measure(
    work: Callable[[], object], cap: float = DEFAULT_CAP, short: float = 0.5, keep: bool = False
) -> Measurement:
    """A run of under `short` seconds is only a warm-up, and the median of three more counts.

    With `keep`, the measurement holds what `work` returned.
    """
    with tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch, "result")
        if (pid := os.fork()) == 0:
            _child(work, cap, short, keep, result)
        _, status, usage = os.wait4(pid, 0)
        code, peak_mb = os.waitstatus_to_exitcode(status), usage.ru_maxrss / 1024
        if code == -signal.SIGALRM:
            return Measurement(cap, peak_mb, stopped=True)
        if code:
            return Measurement(math.nan, peak_mb)
        measurement: Measurement = pickle.loads(result.read_bytes())
        return measurement


def _child(
    work: Callable[[], object], cap: float, short: float, keep: bool, result: Path
) -> NoReturn:
    code = 1
    try:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        tempfile.tempdir = str(result.parent)  # a stopped child cannot tidy up
        before_mb = _peak_mb()
        seconds, value = _once(work, cap)
        peak_mb = _peak_mb()
        if seconds < short:
            seconds = statistics.median(_once(work, cap)[0] for _ in range(_REPEATS))
        kept = value if keep else None
        measurement = Measurement(seconds, peak_mb, False, peak_mb - before_mb, kept)
        result.write_bytes(pickle.dumps(measurement))
        code = 0
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(code)


def _once(work: Callable[[], object], cap: float) -> tuple[float, object]:
    signal.setitimer(signal.ITIMER_REAL, cap)
    started = time.perf_counter()
    value = work()
    seconds = time.perf_counter() - started
    signal.setitimer(signal.ITIMER_REAL, 0)
    return seconds, value


def _peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
