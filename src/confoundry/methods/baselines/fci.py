"""The baseline FCI: causal-learn's steps in its own order, less the rules for selection bias."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from confoundry.data.table import Table
from confoundry.graphs.build import from_pag
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.knowledge import with_knowledge
from confoundry.methods.baselines.constraint_based import ConstraintBased
from confoundry.methods.baselines.patterns import marks_of
from confoundry.methods.protocol import Task

if TYPE_CHECKING:
    from confoundry.methods.baselines.independence import PValue

_UNLIMITED = -1


class NodeName(str):
    """X1, X2, ... with fixed hashes. FCI walks sets of nodes in the order of their names' hashes,
    and those of plain strings change from one process to the next."""

    def __hash__(self) -> int:
        return int(self[1:])


@dataclass(frozen=True)
class Fci(ConstraintBased):
    """Fast Causal Inference, with the settings of `ConstraintBased`."""

    def prepare(self, table: Table) -> None:
        import_module("causallearn.search.ConstraintBased.FCI")
        import_module("confoundry.methods.baselines.independence")

    def _search(self, task: Task, p_value: PValue) -> CausalGraph:
        from confoundry.methods.baselines.independence import CachedTest

        marks = marks_of(search_pag(CachedTest(task.table.codes.T, p_value), float(self.alpha)))
        if task.constraints is not None:
            # Given to the search, forbidden arcs would draw tails that do not follow.
            marks = with_knowledge(marks, task.constraints)
        return from_pag(task.table.names, marks)


def search_pag(test: Any, alpha: float) -> Any:
    """What the library's `fci` does, but for two things that it has no option to leave out.

    Its rule R5 misfires and claims selection bias; R6 and R7 only spread what R5 drew. And it ends
    by printing edges, which cannot be silenced for one thread alone.
    """
    from causallearn.search.ConstraintBased import FCI

    nodes = [FCI.GraphNode(NodeName(f"X{v + 1}")) for v in range(test.num_features)]
    graph, separators, _ = FCI.fas(test.data, nodes, test, alpha, show_progress=False)
    FCI.rule0(graph, nodes, separators, None, False)
    FCI.removeByPossibleDsep(graph, test, alpha, separators)
    FCI.rule0(graph, nodes, separators, None, False)
    changed = True
    while changed:
        changed = FCI.rulesR1R2cycle(graph, None, False)
        changed = FCI.ruleR3(graph, separators, None, changed)
        if changed:
            FCI.ruleR4B(graph, _UNLIMITED, test.data, test, alpha, separators, changed, None)
        changed = FCI.rule8(graph, nodes, changed)
        changed = FCI.rule9(graph, nodes, changed)
        changed = FCI.rule10(graph, changed)
    return graph
