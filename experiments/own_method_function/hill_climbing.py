"""A Python function as a method: pyAgrum's greedy hill climbing, which claims no confounder.

In this folder, run: confoundry bench experiment=own_function
"""

from typing import Any

import pandas as pd
import pyagrum


def learn(frame: pd.DataFrame, score: str = "BIC") -> dict[str, Any]:
    """Take a table of state numbers; give the content of graph.json."""
    learner = pyagrum.BNLearner(frame)
    learner.setNumberOfThreads(1)
    learner.useGreedyHillClimbing()
    getattr(learner, f"useScore{score}")()
    dag = learner.learnDAG()
    arcs = [[frame.columns[cause], frame.columns[effect]] for cause, effect in dag.arcs()]
    # A confounder would be an entry such as {"children": ["v3", "v7"]}.
    return {"arcs": arcs, "hidden": []}
