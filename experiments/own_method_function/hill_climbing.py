"""A Python function as a method: pyAgrum's greedy hill climbing, which claims no confounder.

In this folder, run: confoundry bench experiment=own_function
"""

from typing import Any

import pandas as pd
import pyagrum


def learn(frame: pd.DataFrame, score: str = "BIC") -> dict[str, Any]:
    """Take a table; give the content of graph.json."""
    # pyAgrum needs labels and no blanks. Numbers come as floats, and labels as whole numbers.
    for name in frame.select_dtypes("float"):
        frame[name] = pd.qcut(frame[name], 3, labels=False, duplicates="drop")
    learner = pyagrum.BNLearner(frame.fillna(frame.mode().iloc[0]).astype(int))
    learner.setNumberOfThreads(1)
    learner.useGreedyHillClimbing()
    getattr(learner, f"useScore{score}")()
    dag = learner.learnDAG()
    arcs = [[frame.columns[cause], frame.columns[effect]] for cause, effect in dag.arcs()]
    # A confounder would be an entry such as {"children": ["v3", "v7"]}.
    return {"arcs": arcs, "hidden": []}
