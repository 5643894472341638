"""What `Result.effect` returns."""

import json
import os
import textwrap
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from confoundry.data.copies import without_copies
from confoundry.data.encoding.cleaning import encode_like
from confoundry.data.encoding.columns import Treatment
from confoundry.data.knowledge import Knowledge
from confoundry.data.table import Table
from confoundry.effects.analysis import Analysis, analyse
from confoundry.effects.answer import Answer
from confoundry.effects.dagitty import to_dagitty
from confoundry.errors import InputError
from confoundry.graphs.causal import CausalGraph
from confoundry.learning.effect.document import Document, effect_document
from confoundry.learning.effect.folder import DAGITTY, DOCUMENT, PAGE, effect_folder
from confoundry.learning.effect.question import Asked, ask
from confoundry.learning.effect.wording import Wording, listed

if TYPE_CHECKING:
    from confoundry.learning.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class Effect:
    """The effect of one variable on another. It prints as a few sentences.

    Examples
    --------
    >>> effect = result.effect("exercise", "weight")  # doctest: +SKIP
    >>> effect.estimate, effect.interval  # doctest: +SKIP
    >>> effect.save("exercise-effect")  # doctest: +SKIP
    """

    _document: Document
    _graph: CausalGraph
    _asked: Asked
    _analysis: Analysis
    _source: Path | None

    @property
    def estimate(self) -> float | None:
        """None where there is no answer, or several of which none is much the likeliest."""
        return self._analysis.estimate

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95 % interval, over all the answers. None where there is no answer."""
        return self._analysis.interval

    def __repr__(self) -> str:
        paragraphs = filter(None, self._document["text"].values())
        return "\n\n".join(
            textwrap.fill(" ".join(sentences), 100, break_on_hyphens=False)
            for sentences in paragraphs
        )

    def to_dict(self) -> dict[str, Any]:
        """The content of `effect.json`."""
        return deepcopy(self._document)

    def to_html(self) -> str:
        """The content of `effect.html`, a page that needs no other file."""
        from confoundry.learning.effect.page import effect_page  # Jinja and Graphviz load slowly

        return effect_page(self._document, self._graph, self._asked.question, self._drawn())

    def to_dagitty(self) -> str:
        """The graph in dagitty's text format, with the cause and the outcome marked."""
        return to_dagitty(self._graph, self._asked.question.cause, self._asked.question.outcome)

    def save(self, folder: str | os.PathLike[str]) -> tuple[Path, ...]:
        """Write the files that `confoundry effect` writes, and return their paths.

        Raises `InputError`, and writes nothing, if that would replace a file that is not ours.
        """
        path = Path(folder).expanduser()
        document = json.dumps(self._document, indent=1, ensure_ascii=False) + "\n"
        files = {DOCUMENT: document, PAGE: self.to_html(), DAGITTY: self.to_dagitty()}
        effect_folder(path, self._source).write(files)
        return tuple(path / name for name in files)

    def _drawn(self) -> Answer | None:
        """The answer that the sentences explain, unless it needs a hidden variable not learnt."""
        answers, groups = self._document["answers"], self._analysis.groups
        explained = Wording(self._document).explained
        first = [
            group.first for group, entry in zip(groups, answers, strict=True) if entry is explained
        ]
        return next(
            (a for a in (*first, *self._analysis.answers) if not a.structure.confounded), None
        )


def effect_of(
    result: Result,
    cause: str,
    outcome: str,
    frame: pd.DataFrame | None = None,
    *,
    values: Any = None,
    state: Any = None,
) -> Effect:
    table, notes = without_copies(_table(result, frame))
    asked = ask(table, result.columns, (cause, outcome), values, state)
    knowledge = (result.knowledge or Knowledge()).resolve(table.names, result.columns)
    analysis = analyse(result.graph, asked.table, asked.question, knowledge)
    document = effect_document(result.graph, asked, analysis)
    doubts = [*notes, *_doubts(result, document)] if analysis.interval else []
    document["text"] = Wording(document).paragraphs() | {"notes": doubts}
    source = result.training.source if result.training else None
    return Effect(document, result.graph, asked, analysis, source)


def _table(result: Result, frame: pd.DataFrame | None) -> Table:
    """With the numbers of any column that the graph was learnt from in bins."""
    if not result.columns:
        raise InputError("This graph was not learnt from a table, so it knows no values.")
    columns = tuple(
        replace(column, treatment=Treatment.NUMBERS)
        if column.treatment is Treatment.BINS
        else column
        for column in result.columns
    )
    if frame is not None:
        return encode_like(frame, columns)
    if result.training is None:
        raise InputError("A loaded result holds no rows. Pass the table after the outcome.")
    same = columns == tuple(result.columns)
    return result.training.table if same else encode_like(result.training.frame, columns)


def _doubts(result: Result, document: Document) -> Iterator[str]:
    """What the learning found that bears on this answer."""
    ends = {document["cause"], document["outcome"]}
    used = set(ends)
    for answer in document["answers"]:
        used.update(answer["through"], answer["adjusted_for"]["needed"])
    if noisy := [c.name for c in result.columns if c.name in used and c.error_rate]:
        yield (
            f"Some cells of {listed(noisy)} seem to be wrong. The estimate takes them as they were "
            "recorded, which the interval does not allow for."
        )
    if result.cut_short:
        yield "The time limit stopped the search, so the graph may be unfinished."
    contradictions = result.fit_check.contradictions if result.fit_check else ()
    # The estimate is from the rows, so it allows for links among the variables that it uses.
    answer = Wording(document).explained or document["answers"][0]
    allowed = ends.union(*answer["adjusted_for"].values()) if answer["rows"] else set()
    pairs = [c.pair for c in contradictions if ends & {*c.pair} and {*c.pair} - allowed]
    if links := [f"between {a} and {b}" for a, b in pairs[:3]]:
        yield f"The graph may be wrong here: the data show a link that it lacks {listed(links)}."
