"""`confoundry effect`: how much one column changes another, and how sure that is."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from confoundry.cli.learning_options import add_learning_options, learn_from
from confoundry.cli.loading import loading_libraries
from confoundry.cli.messages import log_to_stderr, written_to
from confoundry.errors import InputError
from confoundry.learning.effect.folder import effect_folder

if TYPE_CHECKING:
    from confoundry.learning.effect.result import Effect


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="confoundry effect",
        description="Estimate how much setting one column of a table changes another.",
    )
    add = parser.add_argument
    add("--cause", required=True, metavar="NAME", help="the column that is set")
    add("--outcome", required=True, metavar="NAME", help="the column that may change")
    add("--values", nargs=2, metavar=("FROM", "TO"), help="default: no and yes, or the quartiles")
    add("--state", metavar="LABEL", help="the outcome's value whose chance is compared")
    add("--graph", type=Path, metavar="LEARNT", help="a folder from `learn` (default: learn now)")
    add("--out", type=Path, metavar="DIR", help="output folder (default: TABLE's name + -effect)")
    add("--json", action="store_true", help="print effect.json in place of the sentences")
    add_learning_options(parser)
    return parser


def run(argv: list[str]) -> None:
    parser = build_parser()
    options = vars(parser.parse_args(argv))
    table, as_json = options["table"], options.pop("json")
    out = (options.pop("out") or Path(f"{table.stem}-effect")).expanduser()
    effect_folder(out, table).check()
    with log_to_stderr():
        effect = _effect(options, parser.get_default("method"))
        written = effect.save(out)
    if as_json:
        print(json.dumps(effect.to_dict(), indent=1))
    else:
        print(effect, written_to(out, written), sep="\n\n")


def _effect(options: dict[str, Any], default_method: str) -> Effect:
    with loading_libraries():
        from confoundry.data.reading.files import read_table
        from confoundry.learning.effect.question import check_distinct
        from confoundry.learning.result import load

    names = options.pop("cause"), options.pop("outcome")
    settings = {key: options.pop(key) for key in ("values", "state")}
    check_distinct(*names)
    if (graph := options.pop("graph")) is None:
        return learn_from(options, names).effect(*names, **settings)
    idle = ("table", "jobs", "progress", *["method"] * (options["method"] == default_method))
    if learning := [key for key in options if key not in idle]:
        raise InputError(
            f"--{learning[0].replace('_', '-')} is an option of learning, and the graph in {graph} "
            "is already learnt. Leave out one of the two."
        )
    return load(graph).effect(*names, read_table(options["table"])[0], **settings)
