"""The peer of `confoundry learn`: what a user of causal-learn would run on a CSV file."""

import sys

import pandas as pd
from causallearn.search.ConstraintBased.PC import pc

if __name__ == "__main__":
    frame, test = pd.read_csv(sys.argv[1], keep_default_na=False), "fisherz"
    if not (frame.dtypes == "float").all():
        frame, test = frame.apply(lambda column: column.factorize()[0]), "gsq"
    print(pc(frame.to_numpy(), 0.01, test, show_progress=False).G)
