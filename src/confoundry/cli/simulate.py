"""`confoundry simulate`: a table sampled from a network with hidden variables, and its truth."""

import argparse
from pathlib import Path

from confoundry.networks.catalog import expand_sources, is_folder
from confoundry.simulate.dataset import DATA, TRUTH, sample_dataset
from confoundry.simulate.model import CHOICES, ModelSpec, build_model
from confoundry.simulate.sampling import check_rows

_GROUPS = {
    "the model": {
        "mechanism": "how variables come to be hidden",
        "latents": "hidden variables; with remove, a value under 1 is a share",
        "states": "states of each added confounder",
        "placement": "which pairs get a confounder",
        "columns": "the network's own distributions, or equations on its arcs",
        "seed": "fixes the model and the sample",
        "repeat": "with the seed, picks the model of a benchmark run",
    },
    "faults of recording": {
        "errors": "share of the cells that hold another value",
        "error_kind": "how they are spread",
        "blanks": "share of the cells that are blank",
        "blank_kind": "how they are spread",
        "copies": "how often each row occurs",
    },
    "constants": {
        "latent_concentration": "Dirichlet parameter of a confounder's marginal",
        "redraw_concentration": "Dirichlet parameter of a redrawn row",
        "mixture_concentration": "Dirichlet parameter of the confounder's row in a mixture",
        "mixture_weight": "the confounder's share in a mixture",
        "logistic_smoothing": "the uniform row's share before a logistic tilt",
        "logistic_scale": "standard deviation of the log-weights of a logistic tilt",
        "min_information": "least information between a confounder's children, in nats",
        "max_redraws": "draws that a pair gets to reach it",
        "min_weight": "least size of a weight in an equation",
        "max_weight": "greatest size of a weight in an equation",
    },
}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="confoundry simulate",
        description=f"Sample {DATA} from a network with hidden variables, and write its {TRUTH}.",
    )
    add = parser.add_argument
    add(
        "network",
        metavar="NETWORK",
        help="a bundled network, such as alarm or ecoli70; random-N; a network file; or a folder "
        "of them, each of which is written to DIR/NAME",
    )
    add("--out", type=Path, default=Path("simulated"), metavar="DIR", help="default: %(default)s")
    add("--rows", type=int, default=5000, metavar="N", help="before copies (default: %(default)s)")
    add(
        "--unrestricted",
        dest="restricted",
        action="store_false",
        help="confound any pair that the placement allows, however weakly",
    )
    for title, settings in _GROUPS.items():
        group = parser.add_argument_group(title)
        for name, meaning in settings.items():
            kind = ModelSpec.__annotations__[name]
            choices = f": {', '.join(CHOICES[name])}" if name in CHOICES else ""
            group.add_argument(
                f"--{name.replace('_', '-')}",
                type=kind,
                default=getattr(ModelSpec, name),
                metavar={str: "NAME", int: "N", float: "X"}[kind],
                help=f"{meaning}{choices} (default: %(default)s)",
            )
    return parser


def run(argv: list[str]) -> None:
    options = vars(build_parser().parse_args(argv))
    network, out, rows = options.pop("network"), options.pop("out"), options.pop("rows")
    sources = {out: network}
    if is_folder(network):
        sources = {out / name: source for name, source in expand_sources([network]).items()}
    specs = [ModelSpec(source, **options) for source in sources.values()]
    # All first, so that a model which cannot be made is refused before anything is written.
    models = list(map(build_model, specs))
    for model in models:
        check_rows(model, rows)
    for folder, spec, model in zip(sources, specs, models, strict=True):
        sample_dataset(spec, model, rows).save(folder)
        print(
            f"{rows * spec.copies:,} rows of {len(model.truth.variables)} variables, with "
            f"{len(model.truth.hidden)} hidden. Written to {folder}: {DATA}, {TRUTH}"
        )
