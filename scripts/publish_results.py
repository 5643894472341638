"""Copy the tables and figures that the docs quote from outputs/ to results/.

Run the experiments first: `confoundry bench experiment=NAME`.
"""

import shutil
from pathlib import Path

from confoundry.report.build import write_report

ROOT = Path(__file__).parents[1]
EVERY_EXPERIMENT = ("summary.csv", "config.yaml", "tables/overall*.md", "tables/by_network.md")
BY_KIND = ("tables/*by_kind*.md", "figures/overview_by_kind.png")
EXTRAS = {
    "default": ("figures/overview.png",),
    "standard": ("tables/by_rows.md", "tables/paired_tests.md", "figures/overview.png"),
    "unrestricted": (),
    "null_model": (),
    "four_states": (),
    "logistic": (),
    "large": (),
    "hide": (),
    "hide_hepar2": (),
    "ablation": (),
    "triangle_large": (),
    "glance": BY_KIND,
    "rough": BY_KIND,
    "path": (),
    "remove": (),
    "published": (),
    "paper": ("tables/*.md", "tables/*.tex", "figures/overview.*", "figures/*_by_*.pdf"),
}


def main() -> None:
    for experiment, extras in EXTRAS.items():
        source, target = ROOT / "outputs" / experiment, ROOT / "results" / experiment
        if not (source / "config.yaml").exists():
            print(f"{experiment}: not run, so left as it is")
            continue
        write_report([source], source)  # after `report=false`, the folder's tables are older runs'
        for pattern in (*EVERY_EXPERIMENT, *extras):
            for path in source.glob(pattern):
                copy = target / path.relative_to(source)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)


if __name__ == "__main__":
    main()
