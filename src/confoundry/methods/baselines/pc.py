"""The baseline PC, from causal-learn."""

from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING

from confoundry.data.table import Table
from confoundry.graphs.causal import CausalGraph
from confoundry.methods.baselines.constraint_based import ConstraintBased
from confoundry.methods.baselines.patterns import NOTHING_HIDDEN, marks_of, pattern_graph
from confoundry.methods.protocol import Fit, Task

if TYPE_CHECKING:
    from confoundry.methods.baselines.independence import PValue

# The library's `uc_rule` and `uc_priority`.
_COLLIDERS = {"max_p": (1, 4), "sepset": (0, 2)}


@dataclass(frozen=True)
class Pc(ConstraintBased):
    """PC-stable, which assumes that nothing is hidden. It adds to `ConstraintBased`:

    Parameters
    ----------
    colliders
        What decides whether a triple is a collider: "max_p", the separating set of the largest
        p-value, or "sepset", those that the search met.
    """

    alpha: float = 0.01
    colliders: str = "max_p"

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_choice("colliders", _COLLIDERS)

    def prepare(self, table: Table) -> None:
        import_module("causallearn.search.ConstraintBased.PC")
        import_module("confoundry.methods.baselines.independence")

    def _learn(self, task: Task) -> Fit:
        fit = super()._learn(task)
        return replace(fit, notes=(*fit.notes, NOTHING_HIDDEN.format("PC")))

    def _search(self, task: Task, p_value: PValue) -> CausalGraph:
        # `pc` is this and a warning, which cannot be silenced for one thread alone.
        from causallearn.search.ConstraintBased.PC import pc_alg

        from confoundry.methods.baselines.independence import HOOK

        rule, priority = _COLLIDERS[self.colliders]
        found = pc_alg(
            task.table.codes.T,
            node_names=None,
            alpha=float(self.alpha),
            indep_test=HOOK,
            stable=True,
            uc_rule=rule,
            uc_priority=priority,
            show_progress=False,
            p_value=p_value,
        )
        return pattern_graph(task, marks_of(found.G), confounded=None)
