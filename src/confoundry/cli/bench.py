"""`confoundry bench`: compare methods on simulated or fixed data."""

import argparse
import os
from pathlib import Path

from confoundry.cli.loading import loading_libraries
from confoundry.cli.shelf import CONF, shelf_of
from confoundry.errors import InputError

_EPILOG = """\
examples:
  confoundry bench
  confoundry bench experiment=standard jobs=4
  confoundry bench networks=[alarm] rows=[1000,5000] methods=[latent,fci] out=mine
  confoundry bench methods=[fci] method.fci.alpha=[0.01,0.05]
  confoundry bench columns=[labels,linear] errors=[0,0.05]
  confoundry bench datasets=[my_study] methods=[latent,pc]
  confoundry bench -m seed=1,2,3

In zsh, put quotes around an argument that has brackets.
"""


def run(argv: list[str]) -> None:
    parser = _parser()
    arguments = parser.parse_intermixed_args(argv)
    if not hasattr(os, "fork"):
        raise InputError("This system cannot limit a run's time or memory. On Windows, use WSL.")
    shelf = shelf_of(arguments.config_dir)
    if arguments.help:
        print(parser.format_help())
        print(f"experiments: {', '.join(shelf.options('experiment'))}\n\nkeys and defaults:")
        print((CONF / "config.yaml").read_text("utf-8").partition("\n\n")[2], end="")
        return
    with loading_libraries():
        from confoundry.cli.config import load_sweep, show

    sweep = load_sweep(arguments.overrides, shelf, arguments.config_name, arguments.multirun)
    if arguments.cfg:
        print(show(sweep, arguments.cfg, arguments.package, arguments.resolve), end="")
    elif arguments.resolve or arguments.package:
        raise InputError("--resolve and --package go with --cfg, as in: --cfg job --resolve")
    else:
        with loading_libraries():
            from confoundry.cli.launching import launch

        launch(sweep)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="confoundry bench",
        description="Compare methods on simulated or fixed data. The same command again does only "
        "the\nruns that are missing or failed.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        add_help=False,
    )
    add = parser.add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="a key below, or experiment=NAME")
    add("-h", "--help", action="store_true", help="show this, with every key")
    add("-m", "--multirun", action="store_true", help="one grid for each value in KEY=A,B")
    add("-cd", "--config-dir", type=Path, action="append", default=[], metavar="DIR",
        help="look for YAML files here as well as in ./conf")  # fmt: skip
    add("-cn", "--config-name", default="config", metavar="NAME", help="start from NAME.yaml")
    add("-c", "--cfg", choices=["job", "hydra", "all"], help="print the configuration; run nothing")
    add("-p", "--package", metavar="KEY", help="with --cfg: only what stands under this key")
    add("--resolve", action="store_true", help="with --cfg: fill in ${...} in Hydra's own keys too")
    return parser
