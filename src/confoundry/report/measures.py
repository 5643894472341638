"""The quantities that a report shows, and how each is named and ranked."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Measure:
    """A pooled rate, where higher is better, or a mean over data sets, where lower is."""

    name: str
    title: str
    is_rate: bool = True
    digits: int = 2

    def number(self, value: float) -> str:
        return f"{value:z.{self.digits}f}".replace("-", "\N{MINUS SIGN}")


def _rates(prefix: str, subject: str) -> list[Measure]:
    titles = {"precision": "precision", "recall": "recall", "f1": "F1"}
    return [Measure(f"{prefix}_{name}", f"{subject} {title}") for name, title in titles.items()]


MEASURES = {
    measure.name: measure
    for measure in [
        *_rates("confounder", "Confounder"),
        Measure("false_confounders", "False confounders", is_rate=False),
        Measure("shd", "SHD", is_rate=False, digits=1),
        Measure("cpdag_shd", "CPDAG SHD", is_rate=False, digits=1),
        Measure("seconds", "Seconds", is_rate=False, digits=3),
        *_rates("adjacency", "Adjacency"),
        *_rates("arrowhead", "Arrowhead"),
        *_rates("edge", "Whole-edge"),
        *_rates("hidden", "Hidden-variable"),
    ]
}
MEANS = tuple(name for name, measure in MEASURES.items() if not measure.is_rate)

CONFOUNDER = ("confounder_precision", "confounder_recall", "confounder_f1")
HIDDEN = ("hidden_precision", "hidden_recall", "hidden_f1")
MAIN = (*CONFOUNDER, "false_confounders", "shd", "seconds")
STRUCTURE = (
    "adjacency_precision",
    "adjacency_recall",
    "arrowhead_precision",
    "arrowhead_recall",
    "edge_f1",
    "cpdag_shd",
)
