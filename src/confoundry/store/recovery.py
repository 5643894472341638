"""A manifest made again from the rest of a result folder, when its own is damaged."""

from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from confoundry.errors import InputError
from confoundry.store.folder import CONFIG, MANIFEST
from confoundry.store.records import Store
from confoundry.store.table import COLUMNS, EFFECT_METRICS, RUNS, read_table


def recover_manifest(folder: Path) -> dict[str, Any]:
    """The configuration is in config.yaml, and each method's identity in its stored runs."""
    try:
        config = dict(yaml.safe_load((folder / CONFIG).read_bytes()))
        header = list(pd.read_csv(folder / RUNS, nrows=0))
        runs = read_table(folder, (), None)
    except (OSError, TypeError, ValueError, yaml.YAMLError) as error:
        raise InputError(
            f"{folder / MANIFEST} is damaged. The same `confoundry bench` command writes it anew, "
            "from the stored runs."
        ) from error
    methods = {}
    for label, keys in runs.groupby("method", sort=False)["key"]:
        record = next(filter(None, map(Store(folder).load, keys)), None)
        methods[label] = record.method if record else {"settings": {}}
    note = f"Its {MANIFEST} is damaged, so the machine and the library versions are unknown."
    manifest: dict[str, Any] = {"config": config, "versions": {}, "machine": {}, "methods": methods}
    if "unit" in header:  # without it, the folder's manifest had none of these keys either
        own = [*(config.get("metrics") or ()), *(EFFECT_METRICS if config.get("effects") else ())]
        theirs = {name for identity in methods.values() for name in identity["settings"]}
        theirs |= {f"method_{name}" for name in theirs}
        swept = [name for name in header if name not in (*COLUMNS, *own)]
        owners = {name: "method" if name in theirs else "simulation" for name in swept}
        manifest |= {"runs": len(runs), "swept": owners, "own_metrics": own}
    return manifest | {"notes": [note]}
