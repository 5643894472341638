"""Time and memory limits that hold inside compiled code: each run is a process of its own.

The run and all that it starts share a process group, which is killed when the run ends. A guard
in that group kills it too if this process dies first.
"""

import faulthandler
import os
import pickle
import resource
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import psutil

MEGABYTE = 2**20
KERNEL_CAPS_MEMORY = sys.platform == "linux"
_TICK = 0.025
_TICKS_BETWEEN_CENSUSES = 20
_OUTPUT_KEPT = 2000
# Its input ends only when the process that started it is gone.
_GUARD = 'read -r line; rm -rf "$0"; kill -s KILL 0'
# A fork copies every open pipe, so two threads must not prepare their runs at once.
_FORKING = threading.Lock()


@dataclass(frozen=True)
class Limits:
    """Seconds, and megabytes beyond what the process held at the start. None is no limit."""

    timeout: float | None = None
    memory: float | None = None

    def exceeded(self, seconds: float, megabytes: float) -> str | None:
        if self.memory is not None and megabytes > self.memory:
            return "memory"
        return "timeout" if self.timeout is not None and seconds > self.timeout else None


@dataclass(frozen=True)
class Outcome:
    """`status` is ok, timeout, memory, crash or error. `value` is the result of an ok call."""

    status: str
    seconds: float
    megabytes: float = 0.0
    value: Any = None
    detail: str = ""


class Crash(Exception):
    """A process that the run started was killed by a signal."""


def run_limited(
    call: Callable[[], Any], limits: Limits, abandoned: Callable[[], bool] | None = None
) -> Outcome:
    """Make the call in a fork, and time it there. It is killed once `abandoned` says so."""
    with tempfile.TemporaryDirectory(prefix="confoundry-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        guard, pid, ended = _start(call, limits, scratch)
        started = time.perf_counter()
        try:
            verdict, megabytes = _watch(pid, ended, limits, started, abandoned)
        finally:
            os.close(ended)
            os.killpg(guard.pid, signal.SIGKILL)
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)  # it may have left the group
            code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            guard.communicate()
        seconds = time.perf_counter() - started
        status, value, detail = verdict or "crash", None, "" if verdict else describe_exit(code)
        if (scratch / "result").exists():
            status, seconds, value, detail = pickle.loads((scratch / "result").read_bytes())
            status = limits.exceeded(seconds, megabytes) or status
        if status == "ok":
            return Outcome(status, seconds, megabytes, value)
        return Outcome(status, seconds, megabytes, None, f"{_last_output(scratch)}{detail}".strip())


def describe_exit(code: int) -> str:
    return f"killed by a signal: {signal.strsignal(-code)}" if code < 0 else f"exit status {code}"


def _start(
    call: Callable[[], Any], limits: Limits, scratch: Path
) -> tuple[subprocess.Popen[bytes], int, int]:
    """The guard, the run's process, and a pipe that can be read once the run has ended."""
    with _FORKING:
        guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        ended, tell_ended = os.pipe()
        # Python warns of forking beside threads. Ours only move messages, and hold no lock that
        # a method needs.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            pid = os.fork()
        if pid == 0:
            _be_the_run(call, limits, scratch, guard, tell_ended)
        os.close(tell_ended)
    with suppress(OSError):
        os.setpgid(pid, guard.pid)  # both sides do it, as neither knows which goes first
    return guard, pid, ended


def _be_the_run(
    call: Callable[[], Any],
    limits: Limits,
    scratch: Path,
    guard: subprocess.Popen[bytes],
    tell_ended: int,
) -> NoReturn:
    try:
        os.setpgid(0, guard.pid)
        assert guard.stdin is not None
        guard.stdin.close()
        _isolate(scratch, limits)
        (scratch / "partial").write_bytes(pickle.dumps(_timed(call)))
        (scratch / "partial").replace(scratch / "result")
        os.write(tell_ended, b".")
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _isolate(scratch: Path, limits: Limits) -> None:
    """Keep the run's output, temporary files and signals apart from those of the harness."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    signal.set_wakeup_fd(-1)
    faulthandler.disable()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = sys.stderr = (scratch / "output").open("a", 1, "utf-8", "replace")
    for descriptor in (1, 2):
        os.dup2(sys.stdout.fileno(), descriptor)
    (scratch / "tmp").mkdir()
    tempfile.tempdir = os.environ["TMPDIR"] = str(scratch / "tmp")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if KERNEL_CAPS_MEMORY and limits.memory is not None:
        # The kernel counts memory that is only reserved, so its cap is a looser second line.
        # RLIMIT_AS would count even more, and keep a Java machine from starting at all.
        cap = psutil.Process().memory_info().data + int((2 * limits.memory + 1024) * MEGABYTE)
        with suppress(ValueError, OverflowError):  # the system's own cap is lower
            resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))


def _timed(call: Callable[[], Any]) -> tuple[str, float, Any, str]:
    started = time.perf_counter()
    try:
        value = call()
    except BaseException as error:
        seconds = time.perf_counter() - started
        # pyAgrum reports exhaustion as a plain Exception.
        exhausted = isinstance(error, MemoryError) or "std::bad_alloc" in str(error)
        status = "memory" if exhausted else "crash" if isinstance(error, Crash) else "error"
        return status, seconds, None, traceback.format_exc()
    return "ok", time.perf_counter() - started, value, ""


def _watch(
    pid: int, ended: int, limits: Limits, started: float, abandoned: Callable[[], bool] | None
) -> tuple[str | None, float]:
    """Wait until the run ends or passes a limit. Gives that limit, and the most memory seen."""
    run = psutil.Process(pid)
    family, at_start, peak, ticks = [run], _megabytes([run]), 0.0, 0
    poll = select.poll()
    poll.register(ended, select.POLLIN)
    while not poll.poll(_TICK * 1000) and not (abandoned and abandoned()):
        ticks += 1
        if ticks % _TICKS_BETWEEN_CENSUSES == 1:
            if run.status() == psutil.STATUS_ZOMBIE:  # dead, but a fork of it holds the pipe
                break
            family = [run, *run.children(recursive=True)]
        peak = max(peak, _megabytes(family) - at_start)
        if verdict := limits.exceeded(time.perf_counter() - started, peak):
            return verdict, peak
    return None, peak


def _megabytes(processes: list[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / MEGABYTE


def _last_output(scratch: Path) -> str:
    with (scratch / "output").open("a+b") as output:
        output.seek(max(0, output.tell() - _OUTPUT_KEPT))
        return output.read().decode(errors="replace")
