"""`confoundry simulate`: a table sampled from a network with hidden variables, and its truth."""

import argparse
from pathlib import Path

from confoundry.simulate.dataset import DATA, TRUTH, simulate
from confoundry.simulate.mechanisms import MECHANISMS
from confoundry.simulate.spec import ModelSpec

_SETTINGS = {
    "mechanism": ", ".join(MECHANISMS),
    "latents": "hidden variables",
    "states": "states of each added confounder",
    "seed": "fixes the model and the sample",
    "repeat": "with the seed, picks the model of a benchmark run",
    "latent_concentration": "Dirichlet parameter of a confounder's marginal",
    "redraw_concentration": "Dirichlet parameter of a redrawn row",
    "mixture_concentration": "Dirichlet parameter of the confounder's row in a mixture",
    "mixture_weight": "the confounder's share in a mixture",
    "logistic_smoothing": "the uniform row's share before a logistic tilt",
    "logistic_scale": "standard deviation of the log-weights of a logistic tilt",
    "min_information": "least information between a confounder's children, in nats",
    "max_redraws": "draws that a pair gets to reach it",
}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="confoundry simulate",
        description=f"Sample {DATA} from a network with hidden variables, and write its {TRUTH}.",
    )
    add = parser.add_argument
    add("network", metavar="NETWORK", help="a bundled network, such as alarm, or a BIF file")
    add("--out", type=Path, default=Path("simulated"), metavar="DIR", help="default: %(default)s")
    add("--rows", type=int, default=5000, metavar="N", help="default: %(default)s")
    for name, meaning in _SETTINGS.items():
        default = getattr(ModelSpec, name)
        add(
            f"--{name.replace('_', '-')}",
            type=type(default),
            default=default,
            metavar={str: "NAME", int: "N", float: "X"}[type(default)],
            help=f"{meaning} (default: %(default)s)",
        )
    add(
        "--unrestricted",
        dest="restricted",
        action="store_false",
        help="confound any two variables that are not adjacent, however weakly",
    )
    return parser


def run(argv: list[str]) -> None:
    options = vars(build_parser().parse_args(argv))
    out = options.pop("out")
    dataset = simulate(**options)
    dataset.save(out)
    truth = dataset.truth
    print(
        f"{options['rows']:,} rows of {len(truth.variables)} variables, with {len(truth.hidden)} "
        f"hidden. Written to {out}: {DATA}, {TRUTH}"
    )
