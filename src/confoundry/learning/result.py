"""What `learn` returns. Each conversion imports its library only when it is called."""

import json
import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from confoundry.data.copies import without_copies
from confoundry.data.declarations import Kind
from confoundry.data.encoding.cleaning import encode_like
from confoundry.data.table import Table
from confoundry.errors import InputError
from confoundry.graphs.causal import Pair
from confoundry.graphs.document import hidden_names
from confoundry.graphs.exports.dot import to_dot
from confoundry.graphs.exports.tetrad import to_tetrad
from confoundry.graphs.shape import Shape
from confoundry.kernels.arrays import Floats
from confoundry.learning.outputs.files import write_outputs
from confoundry.learning.outputs.picture import plan_picture
from confoundry.learning.outputs.sheets import edge_frame, label_rows
from confoundry.learning.outputs.summary import summarise
from confoundry.learning.record import Record
from confoundry.learning.shapes.arcs import arc_shapes

if TYPE_CHECKING:
    import networkx
    import pyagrum
    from causallearn.graph.GeneralGraph import GeneralGraph

    from confoundry.effects.fit_check import FitCheck
    from confoundry.learning.effect.result import Effect
    from confoundry.learning.posterior import FittedModel

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    """The rows that a graph was learnt from, their file if they came from one, and the tables
    of the fit that won."""

    frame: pd.DataFrame
    table: Table
    source: Path | None = None
    tables: Mapping[int, Floats] = field(default_factory=dict)

    @cached_property
    def distinct(self) -> Table:
        """The table without its copied rows."""
        return without_copies(self.table)[0]


@dataclass(frozen=True, eq=False, repr=False)
class Result(Record):
    """A learnt causal graph. It prints as a summary, and draws itself in a notebook.

    Attributes
    ----------
    graph
        The variables, the PAG, one DAG of the class and the hidden variables, by index.
        `to_dict` gives the same by name.
    notes, columns
        What was assumed or skipped on the way, and what was done to each column.
    cut_short
        Whether the time limit stopped the search or the bootstrap.
    confirmed
        For each hidden variable, whether it came back on other rows with another seed.
    stability
        The bootstrap's frequencies, or None.
    training
        The rows that it was learnt from. They are not saved, so a loaded result has none.

    Examples
    --------
    >>> result = confoundry.learn(frame)  # doctest: +SKIP
    >>> result.to_dict()["hidden"]  # doctest: +SKIP
    >>> result.save("learnt")  # doctest: +SKIP
    """

    training: Training | None = None

    def __repr__(self) -> str:
        return summarise(self)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    @cached_property
    def shapes(self) -> Mapping[Pair, Shape]:
        """The sign and the curve of each arc (cause, effect) that has them."""
        if self.training is None:
            return self.stored_shapes
        return arc_shapes(self.graph, self.training.distinct, self.axes)

    @cached_property
    def fit_check(self) -> FitCheck | None:
        """Which of the independences that the graph implies the data contradict.

        None for a table with recording errors, whose cells are not expected to keep them.
        """
        if self.training is None:
            return self.stored_fit_check
        if any(column.error_rate for column in self.columns):
            return None
        from confoundry.effects.fit_check import fit_check

        return fit_check(self.graph, self.training.distinct)

    def save(self, folder: str | os.PathLike[str]) -> tuple[Path, ...]:
        """Write the files that `confoundry learn` writes, and return their paths.

        Raises `InputError`, and writes nothing, if that would replace a file that is not ours.
        """
        path = Path(folder).expanduser()
        if path.suffix == ".json" and not path.is_dir():
            raise InputError(f"save takes a folder, in which it writes graph.json; not {path}.")
        source = self.training.source if self.training else None
        return write_outputs(path, self, self.to_svg(), self._labelled_posterior(), source)

    def edges(self) -> pd.DataFrame:
        """The edges of the PAG, one a row, as in `edges.csv`."""
        return edge_frame(self)

    def effect(
        self,
        cause: str,
        outcome: str,
        frame: pd.DataFrame | None = None,
        *,
        values: tuple[Any, Any] | None = None,
        state: Any = None,
    ) -> Effect:
        """How much the outcome changes when the cause is set to one value instead of another.

        Parameters
        ----------
        cause, outcome
            The names of two variables.
        frame
            The rows to estimate from; by default those that the graph was learnt from.
            A loaded result needs them.
        values
            The two values of the cause: by default no and yes, or the lower and upper quartile.
        state
            The state of the outcome whose probability is compared, in place of its mean.

        Examples
        --------
        >>> result.effect("dose", "status", values=("low", "high"), state="cured")  # doctest: +SKIP
        """
        from confoundry.learning.effect.result import effect_of

        return effect_of(self, cause, outcome, frame, values=values, state=state)

    def to_svg(self) -> str:
        """The picture. Edges that most resamples lack are grey."""
        from confoundry.graphs.exports.picture import draw

        return draw(plan_picture(self))

    def to_dot(self) -> str:
        """The picture as Graphviz source."""
        return to_dot(plan_picture(self))

    def to_tetrad(self) -> str:
        """The PAG in Tetrad's text format. Spaces and `,;()[]` in a name become underscores."""
        return to_tetrad(self.graph)

    def to_dagitty(self) -> str:
        """The graph in dagitty's text format."""
        from confoundry.effects.dagitty import to_dagitty

        return to_dagitty(self.graph)

    def to_causallearn(self) -> GeneralGraph:
        """The PAG as causal-learn's graph."""
        from confoundry.graphs.exports.causal_learn import to_causallearn

        return to_causallearn(self.graph)

    def to_networkx(self, kind: Literal["pag", "dag"] = "pag") -> networkx.DiGraph:
        """The graph in networkx.

        Parameters
        ----------
        kind
            "pag": edges carry `kind`, `mark_from` and `mark_to`, and those with equal marks run
            both ways. "dag": one DAG of the class, with a node for each hidden variable.
        """
        from confoundry.graphs.exports.digraphs import dag_digraph, pag_digraph

        if kind == "pag":
            return pag_digraph(self.graph)
        if kind != "dag":
            raise InputError(f"kind must be 'pag' or 'dag', not {kind!r}.")
        self._require_dag()
        return dag_digraph(self.graph)

    def to_pyagrum(self, frame: pd.DataFrame | None = None) -> pyagrum.BayesNet:
        """One DAG of the class as a `BayesNet`, with the hidden nodes and fitted tables.

        A numeric variable has its bins for states, and a continuous hidden one gets a few states.

        Parameters
        ----------
        frame
            The rows to fit the tables to; by default those that the graph was learnt from.
            A loaded result needs them.
        """
        from confoundry.networks.agrum import to_pyagrum, with_plain_bins

        self._require_dag()
        model = self._own_model if frame is None else self._model(self._encode(frame))
        binned = [v for v, axis in enumerate(self.axes) if axis.column.cuts]
        return to_pyagrum(with_plain_bins(model.network, binned))

    def posterior(
        self, frame: pd.DataFrame | None = None, *, fit_on: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """Each row's probabilities over the states of each hidden variable, or its factor score.

        Logs a warning that names those that are not identifiable.

        Parameters
        ----------
        frame
            Old or new rows, which may have blanks; by default those that the graph was learnt from.
        fit_on
            The rows to fit the tables to; by default those that the graph was learnt from.
            A loaded result takes `frame` for them, provided that it has as many rows.

        Returns
        -------
        pandas.DataFrame
            With the index of `frame`, and columns (hidden variable, state). A continuous variable
            has the one column "score".

        Examples
        --------
        >>> result.posterior(frame)["L1"].idxmax(axis="columns")  # doctest: +SKIP
        """
        self._require_dag()
        rows = self._row_for_row(frame)
        frame = self._own_rows().frame if frame is None else frame
        if not self.graph.hidden:
            columns = pd.MultiIndex.from_tuples([], names=["hidden", "state"])
            return pd.DataFrame(index=frame.index, columns=columns, dtype=float)
        model = self._model_for(frame, fit_on)
        self._warn_unidentifiable()
        return model.posterior(rows).set_axis(frame.index)

    def _warn_unidentifiable(self) -> None:
        named = list(
            zip(hidden_names(self.graph), self.graph.hidden, self.identifiable, strict=True)
        )
        for continuous, parts in ((False, "states"), (True, "loadings")):
            if unsure := [n for n, h, known in named if h.continuous == continuous and not known]:
                logger.warning(
                    "The %s of %s are not identifiable: others may fit as well.",
                    parts,
                    ", ".join(unsure),
                )

    def _labelled_posterior(self) -> pd.DataFrame | None:
        if self.training is None or self.graph.arcs is None or not self.graph.hidden:
            return None
        try:
            posterior = self._own_model.posterior(self._row_for_row(None))
        except InputError as error:  # the graph is worth saving without it
            logger.warning("posterior.csv is not written: %s", error)
            return None
        return label_rows(posterior, self.training.frame, self.columns)

    def _model_for(self, frame: pd.DataFrame, fit_on: pd.DataFrame | None) -> FittedModel:
        if fit_on is not None:
            return self._model(self._encode(fit_on))
        if self.training is not None:
            return self._own_model
        table = self._encode(frame)
        if table.n_rows < (self.rows or 0):
            raise InputError(
                f"A loaded result holds no tables, and these {table.n_rows:,} rows are fewer than "
                f"the {self.rows:,} that it was learnt from. Pass those as fit_on."
            )
        return self._model(table)

    @cached_property
    def _own_model(self) -> FittedModel:
        training = self._own_rows()
        return replace(self._model(training.table), tables=training.tables)

    def _model(self, table: Table) -> FittedModel:
        from confoundry.learning.posterior import FittedModel

        return FittedModel(self.graph, table, self.seed or 0)

    def _row_for_row(self, frame: pd.DataFrame | None) -> Table:
        """One row for each of the frame's, or of its own, even where a column counts them."""
        if frame is not None:
            return self._encode(frame, ignoring=(Kind.COUNT, Kind.WEIGHT, Kind.SUBJECT))
        if any(column.kind is Kind.COUNT for column in self.columns):
            return self._row_for_row(self._own_rows().frame)
        return self._own_rows().table

    def _encode(self, frame: pd.DataFrame, ignoring: tuple[Kind, ...] = ()) -> Table:
        if not self.columns:
            raise InputError("This graph was not learnt from a table, so it knows no states.")
        return encode_like(frame, [c for c in self.columns if c.kind not in ignoring])

    def _own_rows(self) -> Training:
        if self.training is None:
            raise InputError("A loaded result holds no rows. Pass the table as an argument.")
        return self.training

    def _require_dag(self) -> None:
        if self.graph.arcs is None:
            raise InputError(
                f"The method {self.method!r} gives a PAG but no DAG, so there is no network. "
                "Learn with 'latent', 'triangle' or 'dag' instead."
            )


def load(path: str | os.PathLike[str]) -> Result:
    """Read a result back from `graph.json`, or from the folder that holds it.

    Examples
    --------
    >>> confoundry.load("learnt/graph.json").to_pyagrum(frame)  # doctest: +SKIP
    """
    file = Path(path).expanduser()
    if file.is_dir():
        file /= "graph.json"
    try:
        document = json.loads(file.read_bytes())
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not JSON ({error}). Give a graph.json.") from error
    return Result.from_dict(document)
