"""Time `read_table` beside `pandas.read_csv`, each in a process of its own.

python scripts/time_reading.py [ROWS]
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from confoundry import read_table

N_COLUMNS = 40
ANSWERS = pa.array(["never", "sometimes", "often", "always"])
COLUMNS = {
    "floats": lambda rng, n: rng.normal(size=n).round(6),
    "labels": lambda rng, n: ANSWERS.take(rng.integers(len(ANSWERS), size=n)),
    "digits": lambda rng, n: rng.integers(5, size=n),
}


def write(kind: str, n_rows: int, path: Path) -> None:
    rng = np.random.default_rng(0)
    table = pa.table({f"x{i}": COLUMNS[kind](rng, n_rows) for i in range(N_COLUMNS)})
    csv.write_csv(table, path, csv.WriteOptions(quoting_style="none"))


def measure(reader: str, path: Path) -> str:
    started = time.process_time()
    frame = read_table(path)[0] if reader == "read_table" else pd.read_csv(path)
    seconds = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    held = frame.memory_usage(deep=True).sum()
    return f"{seconds:.1f} s of CPU, peak {peak / 1e6:,.0f} MB, frame {held / 1e6:,.0f} MB"


def main() -> None:
    n_rows = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with fresh, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for kind in COLUMNS:
            fresh.submit(write, kind, n_rows, path).result()
            print(f"{kind}, {path.stat().st_size / 1e6:,.0f} MB")
            for reader in ("read_table", "pandas.read_csv"):
                print(f"  {reader}: {fresh.submit(measure, reader, path).result()}")


if __name__ == "__main__":
    main()
