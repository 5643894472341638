"""A simulated data set under its real names, as `confoundry simulate` writes it."""

import csv
import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.document import hidden_names, to_document
from confoundry.output_folder import OutputFolder
from confoundry.simulate.ancestral import Column
from confoundry.simulate.faults import repeated
from confoundry.simulate.model import Model, ModelSpec, build_model
from confoundry.simulate.sampling import draw
from confoundry.spreadsheet import as_text

if TYPE_CHECKING:
    import pandas as pd

DATA, TRUTH = "data.csv", "truth.json"
_CELLS_AT_ONCE = 400_000


@dataclass(frozen=True, eq=False)
class Dataset:
    """A sample with its truth. `columns` holds the observed ones, then the hidden ones."""

    spec: ModelSpec
    model: Model
    columns: list[Column]

    @property
    def truth(self) -> CausalGraph:
        """The true graph, over the real names."""
        return replace(self.model.truth, variables=self.model.network.names[: self._n_observed])

    @property
    def data(self) -> pd.DataFrame:
        """The observed columns, as in data.csv: categoricals and floats, with NaN for a blank."""
        return self._frame(range(self._n_observed))

    @property
    def hidden(self) -> pd.DataFrame:
        """The true values of the hidden variables in the same rows, in the order of the truth."""
        return self._frame(range(self._n_observed, len(self.columns)))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write data.csv and truth.json. Only an earlier, unchanged output is ever replaced."""
        truth = json.dumps(self._document(), indent=1, ensure_ascii=False) + "\n"
        out = OutputFolder(Path(folder).expanduser(), "simulate", (DATA, TRUTH))
        out.write({DATA: self._write_data, TRUTH: truth})

    @property
    def _n_observed(self) -> int:
        return len(self.model.truth.variables)

    @property
    def _n_rows(self) -> int:
        return len(self.columns[0])

    def _frame(self, nodes: range) -> pd.DataFrame:
        import pandas as pd  # the command does without it, and starts sooner

        names, labels = self.model.network.names, self.model.network.labels
        columns = {
            names[v]: pd.Categorical.from_codes(self.columns[v], pd.Index(labels[v]))
            if labels[v]
            else self.columns[v]
            for v in nodes
        }
        return pd.DataFrame(columns, index=pd.RangeIndex(self._n_rows))

    def _write_data(self, path: Path) -> None:
        network, n = self.model.network, self._n_observed
        # The code of a blank is -1, which picks the last text.
        texts = [np.array([*map(as_text, labels), ""], object) for labels in network.labels[:n]]
        step = max(1, _CELLS_AT_ONCE // n)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(map(as_text, network.names[:n]))
            for start in range(0, self._n_rows, step):
                pieces = (column[start : start + step] for column in self.columns[:n])
                writer.writerows(zip(*map(_cells, pieces, texts, strict=True), strict=True))

    def _document(self) -> dict[str, Any]:
        names = self.model.network.names[self._n_observed :]
        settings = {
            key: value.item() if isinstance(value, np.generic) else value
            for key, value in asdict(self.spec).items()
        }
        rows = self._n_rows // self.model.faults.copies
        return to_document(self.truth) | {
            "simulation": settings | {"rows": rows, "model": self.model.digest},
            "hidden_sources": dict(zip(hidden_names(self.truth), names, strict=True)),
        }


def _cells(column: Column, texts: Column) -> Column:
    if column.dtype == float:
        return np.where(np.isnan(column), "", column.astype(object))
    return texts.take(column)


def sample_dataset(spec: ModelSpec, model: Model, rows: int) -> Dataset:
    observed, hidden = draw(model, rows)
    return Dataset(spec, model, observed + repeated(hidden, model.faults.copies))


def simulate(network: str | os.PathLike[str], rows: int = 5000, **settings: Any) -> Dataset:
    """Sample from a network with hidden variables.

    Parameters
    ----------
    network
        A bundled network's name, `random-N`, or the path of a network file.
    rows
        The number of independent rows, each of which occurs `copies` times.
    **settings
        The other fields of `ModelSpec`, such as `mechanism`, `latents`, `columns` and `seed`.

    Examples
    --------
    >>> dataset = simulate("alarm", rows=1000, mechanism="hide", latents=2)
    >>> dataset.data.shape, dataset.hidden.shape
    ((1000, 35), (1000, 2))
    """
    spec = ModelSpec(os.fspath(network), **settings)
    return sample_dataset(spec, build_model(spec), rows)
