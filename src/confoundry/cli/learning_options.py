"""The options of learning, which `confoundry learn` and `confoundry effect` share."""

import argparse
import csv
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from confoundry.cli.loading import loading_libraries
from confoundry.errors import InputError
from confoundry.methods.registry import METHODS, make_method

if TYPE_CHECKING:
    from confoundry.learning.result import Result

_KINDS = "category, ordinal, number, ignore, count, weight, subject, condition or intervened"


def add_learning_options(parser: argparse.ArgumentParser) -> None:
    """The table, and every option that `learn_from` takes."""
    # An option that is not given is not passed on, so that its default lives in `learn` alone.
    add = partial(parser.add_argument, default=argparse.SUPPRESS)
    add("table", type=Path, metavar="TABLE", help="text, Excel, Parquet, Stata, SPSS or SAS")
    add("--method", default="latent", help=f"{', '.join(METHODS)} (default: %(default)s)")
    add("--set", action="append", metavar="KEY=VALUE", help="a method's setting; repeatable")
    add("--knowledge", metavar="FILE", help="YAML with arcs, tiers, columns and missing codes")
    add("--column", action="append", metavar="NAME=KIND", help=f"{_KINDS}; repeatable")
    add("--missing", action="append", metavar="[NAME=]CODES", help="such as --missing=-99,999")
    add("--bootstrap", type=int, metavar="N", help="get frequencies from N resamples")
    add("--time-limit", type=float, metavar="S", help="seconds for the search and the bootstrap")
    add("--bins", type=int, metavar="N", help="cut numeric columns into N quantile bins")
    add("--seed", type=int, metavar="N", help="fixes the search and the resamples")
    add("--jobs", type=int, metavar="N", help="cores to use (default: all)")
    add("--progress", action=argparse.BooleanOptionalAction, help="bars (default: on a terminal)")


def learn_from(options: Mapping[str, Any], variables: Collection[str] = ()) -> Result:
    """Learn as the parsed options say. The `variables` stay variables, whatever defines them."""
    given = dict(options)
    settings = dict(map(_parse_setting, given.pop("set", [])))
    with loading_libraries():
        from confoundry.learning.learner import learn

        make_method(given["method"], **settings)  # `--set seed=1` must not pass for `--seed`
    if "column" in given:
        given["columns"] = dict(map(_parse_column, given.pop("column")))
    if "missing" in given:
        given["missing"] = list(map(_parse_missing, given["missing"]))
    return learn(given.pop("table"), variables=variables, **given, **settings)


def _parse_column(text: str) -> tuple[str, str]:
    # A name may hold "=", and so may the labels after "ordinal:".
    head, ordinal, order = text.partition("=ordinal:")
    name, equals, kind = (head, "=", f"ordinal:{order}") if ordinal else text.rpartition("=")
    if not equals:
        raise InputError(f"--column takes NAME=KIND, such as zip=category; not {text!r}.")
    return name, kind


def _parse_missing(text: str) -> Any:
    name, _, listed = text.partition("=") if "=" in text else ("", "", text)
    codes = next(csv.reader([" ".join(listed.split())], skipinitialspace=True), [])
    return {name or None: codes}


def _parse_setting(text: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise InputError(f"--set takes KEY=VALUE, such as penalty=2; not {text!r}.")
    key = key.replace("-", "_")
    for read in (int, float, lambda word: json.loads(word.lower())):
        with suppress(ValueError):
            return key, read(value)
    return key, value
