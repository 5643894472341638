"""`confoundry learn`: from a table to a graph, a picture and a report."""

import argparse
import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from confoundry.errors import InputError
from confoundry.learning.outputs.folder import result_folder
from confoundry.methods.registry import METHODS, make_method


def build_parser() -> argparse.ArgumentParser:
    # An option that is not given is not passed on, so that its default lives in `learn` alone.
    parser = argparse.ArgumentParser(
        prog="confoundry learn",
        description="Learn a causal graph with hidden confounders from a table.",
        argument_default=argparse.SUPPRESS,
    )
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="delimited text, Excel or Parquet")
    add("--out", type=Path, metavar="DIR", help="output folder (default: TABLE's name + -learnt)")
    add("--method", default="latent", help=f"{', '.join(METHODS)} (default: %(default)s)")
    add("--set", action="append", metavar="KEY=VALUE", help="a method's setting; repeatable")
    add("--knowledge", metavar="FILE", help="YAML with forbidden arcs, required arcs and tiers")
    add("--bootstrap", type=int, metavar="N", help="get frequencies from N resamples")
    add("--time-limit", type=float, metavar="S", help="seconds for the search and the bootstrap")
    add("--bins", type=int, metavar="N", help="quantile bins for a continuous column")
    add("--seed", type=int, metavar="N", help="fixes the search and the resamples")
    add("--jobs", type=int, metavar="N", help="cores to use (default: all)")
    add("--progress", action=argparse.BooleanOptionalAction, help="bars (default: on a terminal)")
    return parser


def run(argv: list[str]) -> None:
    options = vars(build_parser().parse_args(argv))
    table = options.pop("table")
    out = options.pop("out", Path(f"{table.stem}-learnt")).expanduser()
    settings = dict(map(_parse_setting, options.pop("set", [])))
    result_folder(out, table).check()

    from confoundry.learning.learner import learn

    with _log_to_stderr():
        make_method(options["method"], **settings)  # `--set seed=1` must not pass for `--seed`
        result = learn(table, **options, **settings)
        written = result.save(out)
    text = f"{result}\n\nWritten to {out}: {', '.join(path.name for path in written)}"
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def _parse_setting(text: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise InputError(f"--set takes KEY=VALUE, such as penalty=2; not {text!r}.")
    key = key.replace("-", "_")
    for read in (int, float, lambda word: json.loads(word.lower())):
        with suppress(ValueError):
            return key, read(value)
    return key, value


@contextmanager
def _log_to_stderr() -> Iterator[None]:
    logger = logging.getLogger("confoundry")
    handler, level = logging.StreamHandler(), logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
