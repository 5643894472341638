"""`launcher.py RESULT CAP COMMAND...` writes the command's seconds, peak MB and exit code.

Linux counts a parent's memory into the peak of a program that it starts, so the parent must be
as small as this one. Start it as the leader of a new process group.
"""

import os
import signal
import sys
import time


def main(result: str, cap: str, *command: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, lambda *_: os.killpg(os.getpid(), signal.SIGKILL))
    signal.setitimer(signal.ITIMER_REAL, float(cap))
    started = time.perf_counter()
    pid = os.posix_spawn(command[0], command, os.environ, setsigdef=[signal.SIGINT])
    _, status, usage = os.wait4(pid, 0)
    seconds = time.perf_counter() - started
    with open(result, "w") as file:  # noqa: PTH123 - pathlib would add to the memory
        print(seconds, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
