"""What the rows say of the hidden variables: the probabilities of states, and factor scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from confoundry.data.rows import independent_rows
from confoundry.data.table import MISSING, Table
from confoundry.graphs.bitsets import members
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.dag import parent_sets
from confoundry.graphs.document import hidden_names
from confoundry.kernels.arrays import Floats
from confoundry.models.cells import families_of, hidden_groups
from confoundry.models.network import Network
from confoundry.models.posterior import hidden_posteriors
from confoundry.networks.fitting import fit_network

_FEWEST_ROWS = 100  # that the loadings of a factor can be fitted to


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A graph with a DAG, fitted to the table's independent rows as far as it is asked for.

    `tables` are those that the learner has already fitted to these rows.
    """

    graph: CausalGraph
    table: Table
    seed: int
    tables: Mapping[int, Floats] = field(default_factory=dict)

    @cached_property
    def network(self) -> Network:
        """With a table at every node, so that numbers are bins and factors have states."""
        return fit_network(self.graph, self._independent, self.seed, self.tables)

    def posterior(self, rows: Table) -> pd.DataFrame:
        """Columns (hidden variable, state), or (hidden variable, "score") for a factor."""
        continuous = [hidden.continuous for hidden in self.graph.hidden]
        scores = self._factor_scores(rows) if any(continuous) else {}
        probabilities = [] if all(continuous) else hidden_posteriors(self._for_states, rows)
        frames = {
            name: pd.DataFrame({"score": scores[index]})
            if continuous[index]
            else pd.DataFrame(probabilities[index]).rename(columns=str)
            for index, name in enumerate(hidden_names(self.graph))
        }
        return pd.concat(frames, axis="columns", names=["hidden", "state"])

    @cached_property
    def _independent(self) -> Table:
        return independent_rows(self.table, self.seed)[0]

    @cached_property
    def _for_states(self) -> Network:
        """Giving factors states is slow, so those that bear on no other's states get just one."""
        graph, first = self.graph, len(self.graph.variables)
        parents = parent_sets(first, graph.arcs or (), graph.hidden)
        apart = {
            node
            for group in hidden_groups(families_of(tuple(members(p)) for p in parents), first)
            if all(graph.hidden[node - first].continuous for node in members(group))
            for node in members(group)
        }
        if not apart:
            return self.network
        hidden = [
            replace(h, states=1) if v in apart else h for v, h in enumerate(graph.hidden, first)
        ]
        return fit_network(
            replace(graph, hidden=tuple(hidden)), self._independent, self.seed, self.tables
        )

    def _factor_scores(self, rows: Table) -> dict[int, Floats]:
        from confoundry.learning.factor_scores import factor_scores  # compiled only for numbers

        signs = {v for hidden in self.graph.hidden if hidden.continuous for v in hidden.children}
        fitted_on = self._independent
        if marks := [marked for v, marked in fitted_on.intervened.items() if v in signs]:
            untouched = np.flatnonzero(~np.any(marks, axis=0))
            fitted_on = fitted_on.take(untouched) if len(untouched) >= _FEWEST_ROWS else fitted_on
        return factor_scores(self.graph, fitted_on, _blank_where_set(rows, signs))


def _blank_where_set(table: Table, variables: set[int]) -> Table:
    codes, numbers = table.codes.copy(), dict(table.numbers)
    for v in variables.intersection(table.intervened):
        codes[v, table.intervened[v]] = MISSING
        if v in numbers:
            numbers[v] = np.where(table.intervened[v], np.nan, numbers[v])
    return replace(table, codes=codes, numbers=numbers)
