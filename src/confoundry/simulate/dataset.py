"""A simulated data set under its real names, as `confoundry simulate` writes it."""

import csv
import hashlib
import json
import os
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from confoundry.data.table import Table
from confoundry.errors import InputError
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.document import hidden_names, to_document
from confoundry.networks.catalog import load_network
from confoundry.simulate.model import Model, ModelSpec, build_model
from confoundry.simulate.sampling import sample_complete
from confoundry.spreadsheet import as_text

if TYPE_CHECKING:
    import pandas as pd

DATA, TRUTH = "data.csv", "truth.json"
_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False)
class Dataset:
    """A sample with its truth. `complete` holds the observed columns, then the hidden ones."""

    spec: ModelSpec
    model: Model
    complete: Table

    @property
    def truth(self) -> CausalGraph:
        """The true graph, over the real names."""
        return replace(self.model.truth, variables=self.complete.names[: self._n_observed])

    @property
    def data(self) -> "pd.DataFrame":
        """The observed columns, as in data.csv."""
        return self._frame(range(self._n_observed))

    @property
    def hidden(self) -> "pd.DataFrame":
        """The true values of the hidden variables in the same rows, in the order of the truth."""
        return self._frame(range(self._n_observed, self.complete.n_variables))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write data.csv and truth.json. Only an earlier, unchanged output is ever replaced."""
        folder = Path(folder).expanduser()
        try:
            _refuse_foreign_files(folder)
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".confoundry-", dir=folder) as name:
                data, truth = Path(name, DATA), Path(name, TRUTH)
                self._write_data(data)
                document = self._document() | {"data_sha256": _file_digest(data)}
                document["checksum"] = _checksum(document)
                text = json.dumps(document, indent=1, ensure_ascii=False)
                truth.write_text(text + "\n", encoding="utf-8")
                # In this order, no interruption leaves a truth beside data that it does not fit.
                (folder / DATA).unlink(missing_ok=True)
                truth.replace(folder / TRUTH)
                data.replace(folder / DATA)
        except OSError as error:
            raise InputError(
                f"Cannot write to {folder}: {error.strerror}. Choose another output folder."
            ) from error

    @property
    def _n_observed(self) -> int:
        return len(self.model.truth.variables)

    def _frame(self, nodes: range) -> "pd.DataFrame":
        import pandas as pd  # the command does without it, and starts sooner

        table = self.complete
        columns = {
            table.names[v]: pd.Categorical.from_codes(table.codes[v], pd.Index(table.labels[v]))
            for v in nodes
        }
        return pd.DataFrame(columns, index=pd.RangeIndex(table.n_rows))

    def _write_data(self, path: Path) -> None:
        table, n = self.complete, self._n_observed
        labels = [np.array(list(map(as_text, labels)), object) for labels in table.labels[:n]]
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(map(as_text, table.names[:n]))
            for start in range(0, table.n_rows, _ROWS_AT_ONCE):
                codes = table.codes[:n, start : start + _ROWS_AT_ONCE]
                writer.writerows(zip(*map(np.take, labels, codes), strict=True))

    def _document(self) -> dict[str, Any]:
        sources = zip(
            hidden_names(self.truth), self.complete.names[self._n_observed :], strict=True
        )
        settings = {
            key: value.item() if isinstance(value, np.generic) else value
            for key, value in asdict(self.spec).items()
        }
        return to_document(self.truth) | {
            "simulation": settings | {"rows": self.complete.n_rows, "model": self.model.digest},
            "hidden_sources": dict(sources),
        }


def simulate(network: str | os.PathLike[str], rows: int = 5000, **settings: Any) -> Dataset:
    """Sample from a network with hidden variables.

    Parameters
    ----------
    network
        A bundled network's name, or the path of a BIF file.
    rows
        The size of the sample.
    **settings
        The other fields of `ModelSpec`, such as `mechanism`, `latents`, `states` and `seed`.

    Examples
    --------
    >>> dataset = simulate("alarm", rows=1000, mechanism="hide", latents=2)
    >>> dataset.data.shape, dataset.hidden.shape
    ((1000, 35), (1000, 2))
    """
    spec = ModelSpec(os.fspath(network), **settings)
    model = build_model(spec, load_network(spec.network))
    return Dataset(spec, model, sample_complete(model, rows))


def _refuse_foreign_files(folder: Path) -> None:
    """Our truth.json holds its own checksum and that of its data.csv."""
    data, truth = folder / DATA, folder / TRUTH
    try:
        document = json.loads(truth.read_bytes())
        is_ours = document.pop("checksum") == _checksum(document)
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        is_ours = False
    for path in filter(os.path.lexists, (truth, data)):
        if (
            path.is_symlink()
            or not is_ours
            or (path == data and _file_digest(data) != document["data_sha256"])
        ):
            raise InputError(
                f"{path} was not written by `confoundry simulate`, or was changed since, and "
                "would be replaced. Move it, or choose another output folder."
            )


def _checksum(document: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
