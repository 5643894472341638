"""Time a command as a whole process. The peak memory is that of its largest process."""

import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from timing.measurement import DEFAULT_CAP, Measurement

_LAUNCHER = Path(__file__).with_name("launcher.py")
_INTERRUPTED = (128 + signal.SIGINT, -signal.SIGINT)
_POLL_SECONDS = 0.05


def run(command: Sequence[object], env: Mapping[str, str] | None = None) -> Measurement:
    """One run. The measurement's value is what the command wrote to standard error."""
    with _launched(command, env) as launch:
        return launch.outcome((0,))


def run_median(command: Sequence[object], short: float = 2.0) -> Measurement:
    """The middle one of three runs, unless the first takes `short` seconds or more."""
    first = run(command)
    if first.failed or first.seconds >= short:
        return first
    runs = [first, run(command), run(command)]
    runs.sort(key=lambda measurement: measurement.seconds)
    return next((measurement for measurement in runs if measurement.failed), runs[1])


def interrupt(command: Sequence[object], cue: str, delay: float) -> Measurement:
    """The time from a Ctrl-C to the exit. It comes `delay` seconds after `cue` is printed.

    The measurement's value says whether the command ended as an interrupted one should.
    """
    with _launched(command, None) as launch:
        while launch.process.poll() is None and cue not in launch.errors():
            time.sleep(_POLL_SECONDS)
        time.sleep(delay)
        if launch.process.poll() is not None:
            print("The command ended before it could be interrupted.", file=sys.stderr)
            return Measurement(math.nan, math.nan)
        sent = time.perf_counter()
        os.killpg(launch.process.pid, signal.SIGINT)
        outcome = launch.outcome(_INTERRUPTED)
        return replace(outcome, seconds=time.perf_counter() - sent, value=not outcome.failed)


@dataclass(frozen=True)
class _Launch:
    process: subprocess.Popen[bytes]
    scratch: Path

    def errors(self) -> str:
        return (self.scratch / "errors").read_text("utf-8", "replace")

    def outcome(self, expected_codes: Sequence[int]) -> Measurement:
        if self.process.wait() == -signal.SIGKILL:
            return Measurement(DEFAULT_CAP, math.nan, stopped=True, value=self.errors())
        seconds, peak_mb, code = map(float, (self.scratch / "result").read_text().split())
        if code not in expected_codes:
            print(f"Exit status {code:.0f}:\n{self.errors()}", file=sys.stderr)
            seconds = math.nan
        return Measurement(seconds, peak_mb, value=self.errors())


@contextmanager
def _launched(command: Sequence[object], env: Mapping[str, str] | None) -> Iterator[_Launch]:
    with tempfile.TemporaryDirectory() as folder, Path(folder, "errors").open("wb") as errors:
        launcher = [sys.executable, "-IS", _LAUNCHER, Path(folder, "result"), DEFAULT_CAP]
        process = subprocess.Popen(
            [str(word) for word in (*launcher, *command)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            cwd=folder,
            env=env,
            process_group=0,
        )
        try:
            yield _Launch(process, Path(folder))
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
