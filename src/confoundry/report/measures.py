"""The quantities that a report shows, and how each is named and ranked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Measure:
    """A pooled rate, or a mean over data sets of a count, a time or a user's own metric.

    `trials` names the counts whose mean is a rate's denominator.
    """

    name: str
    title: str
    form: Literal["rate", "count", "time", "own"]
    digits: int = 2
    trials: tuple[str, ...] = ()

    @property
    def is_rate(self) -> bool:
        return self.form == "rate"

    @property
    def direction(self) -> int:
        """1 if higher is better, -1 if lower is, and 0 if that is not known."""
        return {"rate": 1, "own": 0}.get(self.form, -1)

    @property
    def in_sentence(self) -> str:
        keep = self.form == "own" or self.title[:2].isupper()
        return self.title if keep else self.title[0].lower() + self.title[1:]

    def number(self, value: float) -> str:
        return f"{value:z.{self.digits}f}".replace("-", "\N{MINUS SIGN}")


type Measures = Mapping[str, Measure]


def listed(measures: Sequence[Measure]) -> str:
    """Their titles, as the start of a sentence."""
    return ", ".join([measures[0].title, *(measure.in_sentence for measure in measures[1:])])


def _rates(prefix: str, subject: str) -> list[Measure]:
    claimed, true = f"{prefix}_claimed", f"{prefix}_true"
    return [
        Measure(f"{prefix}_precision", f"{subject} precision", "rate", trials=(claimed,)),
        Measure(f"{prefix}_recall", f"{subject} recall", "rate", trials=(true,)),
        Measure(f"{prefix}_f1", f"{subject} F1", "rate", trials=(claimed, true)),
    ]


MEASURES: Measures = {
    measure.name: measure
    for measure in [
        *_rates("confounder", "Confounder"),
        Measure("planted_recall", "Planted recall", "rate", trials=("planted_true",)),
        Measure("false_confounders", "False confounders", "count"),
        Measure("false_hidden", "False hidden variables", "count"),
        Measure("shd", "SHD", "count", digits=1),
        Measure("cpdag_shd", "CPDAG SHD", "count", digits=1),
        Measure("seconds", "Seconds", "time", digits=3),
        *_rates("adjacency", "Adjacency"),
        *_rates("arrowhead", "Arrowhead"),
        *_rates("edge", "Whole-edge"),
        *_rates("hidden", "Hidden-variable"),
    ]
}

HIDDEN = ("hidden_precision", "hidden_recall", "hidden_f1")
MAIN = (
    *("confounder_precision", "confounder_recall", "planted_recall", "confounder_f1"),
    *("false_confounders", "false_hidden", "shd", "seconds"),
)
STRUCTURE = (
    "adjacency_precision",
    "adjacency_recall",
    "arrowhead_precision",
    "arrowhead_recall",
    "edge_f1",
    "cpdag_shd",
)
