"""The peer of `confoundry learn`: what a user of causal-learn would run on a CSV file."""

import sys

import pandas as pd
from causallearn.search.ConstraintBased.FCI import fci

if __name__ == "__main__":
    frame = pd.read_csv(sys.argv[1], dtype="category", keep_default_na=False)
    codes = frame.apply(lambda column: column.cat.codes).to_numpy()
    print(fci(codes, "gsq", 0.05, show_progress=False)[0])
