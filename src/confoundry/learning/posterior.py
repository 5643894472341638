"""What the rows say of the hidden variables: the probabilities of states, and factor scores."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confoundry.data.table import Table
from confoundry.graphs.causal import CausalGraph
from confoundry.graphs.document import hidden_names
from confoundry.models.network import Network
from confoundry.models.posterior import hidden_posteriors

SCORE = "score"


def posterior_frame(
    graph: CausalGraph, fitted_on: Table, network: Callable[[], Network], rows: Table
) -> pd.DataFrame:
    """Columns (hidden variable, state). `network` is called only if some variable has states."""
    continuous = [hidden.continuous for hidden in graph.hidden]
    scores = _factor_scores(graph, fitted_on, rows) if any(continuous) else {}
    probabilities = [] if all(continuous) else hidden_posteriors(network(), rows)
    frames = {
        name: pd.DataFrame({SCORE: scores[index]})
        if continuous[index]
        else pd.DataFrame(probabilities[index]).rename(columns=str)
        for index, name in enumerate(hidden_names(graph))
    }
    return pd.concat(frames, axis="columns", names=["hidden", "state"])


def _factor_scores(
    graph: CausalGraph, fitted_on: Table, rows: Table
) -> dict[int, NDArray[np.float64]]:
    from confoundry.models.factors import factor_scores

    return factor_scores(graph, fitted_on, rows)
