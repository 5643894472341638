"""A simulated data set under its real names, as `confoundry simulate` writes it."""

import csv
import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from confoundry.data.table import Table
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.document import hidden_names, to_document
from confoundry.networks.catalog import load_network
from confoundry.output_folder import OutputFolder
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
        truth = json.dumps(self._document(), indent=1, ensure_ascii=False) + "\n"
        out = OutputFolder(Path(folder).expanduser(), "simulate", (DATA, TRUTH))
        out.write({DATA: self._write_data, TRUTH: truth})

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
