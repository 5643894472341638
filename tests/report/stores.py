"""Made-up result folders, written by the store's own code."""

from itertools import product

import numpy as np

from confoundry.graphs.build import from_dag
from confoundry.graphs.causal import Hidden
from confoundry.graphs.document import to_document
from confoundry.metrics.rates import FAMILIES
from confoundry.store.folder import save_manifest
from confoundry.store.records import Record, Store
from confoundry.store.scoring import COUNT_COLUMNS, metrics_version
from confoundry.store.table import write_table

ODD_NAMES = [
    "=1+1",
    "_a_b & 50% #1 {x}",
    r"$\frac^$ ~\input{x}",
    "[x]|<b>*y*</b>",
    '*"q" `t` --',
    "é\N{GREEK SMALL LETTER ALPHA}Λλς方法\nß",
]
VARIANTS = ("columns", "errors", "blanks", "copies", "placement", "mixture_weight", "error_kind")
NAMES = ["v0", "v1", "v2", "v3", "v4"]
TRUTH = from_dag(NAMES, [(2, 0), (3, 1), (1, 4)], [Hidden((0, 1))])
LEARNT = from_dag(NAMES, [(2, 0), (3, 1), (0, 1), (2, 1)])


def run(method, repeat=0, **fields):
    """One row of runs.csv. Counts that are not given are 0."""
    row = {"network": "net", "mechanism": "redraw", "latents": 2, "states": 2, "rows": 1000}
    row |= {"repeat": repeat, "seed": 0, "restricted": True, "method": method, "status": "ok"}
    row |= {"family": method.partition("(")[0], "seconds": 1.0} | fields
    identity = ("network", "mechanism", "latents", "states", "repeat", "seed", "restricted")
    row = {"columns": "labels", "errors": 0, "blanks": 0, "copies": 1, "placement": "apart"} | row
    row = {"binned": False, "unit": "-".join(str(row[name]) for name in identity)} | row
    variant = [str(row[name]) for name in row if name in VARIANTS]
    row.setdefault("model", "-".join([row["unit"], *variant]))
    row["key"] = f"{row['model']}-{row['rows']}-{method.encode().hex()}"
    if row["status"] != "ok":
        return row
    return dict.fromkeys(COUNT_COLUMNS, 0) | row


def claims(claimed, correct, true=3):
    counts = {"claimed": claimed, "correct": correct, "true": true, "found": correct}
    named = {f"confounder_{name}": count for name, count in counts.items()}
    return named | {"false_confounders": claimed - correct}


def random_grid(methods, repeats=4, hidden=False, **axes):
    random = np.random.default_rng(0)
    rows = []
    for *point, repeat, (rank, method) in product(
        *axes.values(), range(repeats), enumerate(methods)
    ):
        row = run(method, repeat, **dict(zip(axes, point, strict=True)))
        skill = 0.9 * 0.85**rank * row["rows"] / (row["rows"] + 1500)
        for family in FAMILIES if hidden else FAMILIES[:-1]:
            true = 3 if family in ("confounder", "hidden") else 40
            found = random.binomial(true, skill)
            row |= {f"{family}_true": true, f"{family}_found": found, f"{family}_correct": found}
            row[f"{family}_claimed"] = found + random.poisson(0.1 + rank)
        row["false_confounders"] = row["confounder_claimed"] - row["confounder_correct"]
        row["false_hidden"] = row["false_confounders"]
        row["planted_true"], row["planted_found"] = 4, row["confounder_found"]
        row["shd"], row["cpdag_shd"] = random.poisson(30 * (1.1 - skill), 2)
        rows.append(row | {"seconds": random.lognormal(rank - 3) * row["rows"] / 5000})
    return rows


def write_store(folder, rows, settings=None, simulation=None, graphs=False, **manifest):
    write_table(folder, rows)
    save_manifest(
        folder,
        metrics=metrics_version(),
        methods={
            row["method"]: {"settings": (settings or {}).get(row["method"], {})} for row in rows
        },
        config={"simulation": simulation or {}},
        machine={"system": "test"},
        versions={"confoundry": "0"},
        notes=[],
        **{"swept": {}} | manifest,
    )
    store, truth, learnt = Store(folder), to_document(TRUTH), to_document(LEARNT)
    truth["names"] = ["smoke", "tar", "age", "job", "cough"]
    for row in rows if graphs else ():
        store.save_truth(row["model"], truth)
        store.save(
            Record(row["key"], row["model"], row["rows"], {}, "ok", 1, 1, 1, 1, graph=learnt)
        )
    return folder
