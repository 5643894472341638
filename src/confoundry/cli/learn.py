"""`confoundry learn`: from a table to a graph, a picture and a report."""

import argparse
from pathlib import Path

from confoundry.cli.learning_options import add_learning_options, learn_from
from confoundry.cli.messages import log_to_stderr, written_to
from confoundry.learning.outputs.folder import result_folder


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="confoundry learn",
        description="Learn a causal graph with hidden confounders from a table.",
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="output folder (default: TABLE's name + -learnt)"
    )
    add_learning_options(parser)
    return parser


def run(argv: list[str]) -> None:
    options = vars(build_parser().parse_args(argv))
    table = options["table"]
    out = (options.pop("out") or Path(f"{table.stem}-learnt")).expanduser()
    result_folder(out, table).check()
    with log_to_stderr():
        result = learn_from(options)
        written = result.save(out)
    print(result, written_to(out, written), sep="\n\n")
