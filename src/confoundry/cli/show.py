"""`confoundry show`: one stored run, with its graph beside the true one."""

import argparse
from pathlib import Path

from confoundry.cli.loading import loading_libraries
from confoundry.output_folder import OutputFolder

_EPILOG = """\
examples:
  confoundry show outputs/default network=alarm method=latent rows=5000 repeat=1
  confoundry show outputs/rough columns=linear latents=0 method=fci --out fci-on-numbers
"""


def run(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="confoundry show",
        description="List the wrong edges of one stored run, and draw it beside the truth.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="OUT", help="`out` of a grid or of a multirun")
    add("keys", nargs="*", metavar="KEY=VALUE", help="columns of runs.csv that choose the run")
    add("--out", type=Path, metavar="DIR", help="where show.png and show.pdf go (default: OUT)")
    options = parser.parse_intermixed_args(argv)
    folder = options.folder.expanduser()
    out = (options.out or folder).expanduser()

    with loading_libraries():
        from confoundry.report.merging import merge
        from confoundry.report.one_run import show_run
        from confoundry.report.selection import select_run

    results = merge([folder])
    chosen, remark = select_run(results, options.keys)
    text, picture = show_run(results, chosen)
    try:
        OutputFolder(out, "show").write({"show.png": picture.png, "show.pdf": picture.pdf})
        text += f"\n\nFigure: {out / 'show.png'}"
    finally:  # the list needs no folder that can be written
        print("\n\n".join(filter(None, [text, remark])))
