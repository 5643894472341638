"""The `confoundry` command. It imports a subcommand only to run it, so that help is instant."""

import atexit
import gc
import importlib
import io
import os
import signal
import sys

from confoundry import __version__
from confoundry.cli.loading import loading_libraries
from confoundry.errors import InputError

COMMANDS = {
    "learn": "learn a causal graph with hidden confounders from your table",
    "effect": "estimate how much one column changes another, with an interval",
    "bench": "compare methods on simulated data; write tables and figures",
    "report": "make tables and figures from stored benchmark results",
    "show": "list and draw the wrong edges of one stored run",
    "simulate": "sample a table from a network with hidden confounders",
}
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_CLOSED_PIPE = 141  # what a shell reports for SIGPIPE, which Windows lacks


def usage() -> str:
    commands = "\n".join(f"  {name:<10}{summary}" for name, summary in COMMANDS.items())
    return (
        "usage: confoundry COMMAND [ARGUMENTS]\n\n"
        "Causal networks with hidden confounders, learnt from your table.\n\n"
        f"commands:\n{commands}\n\n"
        "`confoundry COMMAND --help` describes a command; `confoundry --version` gives the version."
    )


def dispatch(argv: list[str]) -> None:
    if not argv or argv[0] in ("-h", "--help"):
        print(usage())
    elif argv[0] == "--version":
        print(f"confoundry {__version__}")
    elif argv[0] in COMMANDS:
        # Libraries read these once, on import. Our parallelism is our own, and forking is only
        # safe without their thread pools.
        os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
        with loading_libraries():
            command = importlib.import_module(f"confoundry.cli.{argv[0]}")
        atexit.register(gc.freeze)  # or Python would search every object once more as it exits
        command.run(argv[1:])
    else:
        raise InputError(f"unknown command {argv[0]!r}; choose from {', '.join(COMMANDS)}")


def main(argv: list[str] | None = None) -> None:
    """Run a command. A user's mistake gives one message and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack a letter of a user's name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            dispatch(sys.argv[1:] if argv is None else argv)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader has left, as `head` does. Python flushes once more at exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_CLOSED_PIPE)
    except InputError as error:
        print(f"confoundry: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
