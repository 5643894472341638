"""How much of a time limit is left for searching."""

# Compiling, or reading a large file, must not leave the user without a graph.
_LEAST_SHARE = 1 / 3
# A search stops only between two steps. A step takes about as long as a few passes over the
# table, of which reading it was one.
_PASSES_A_STEP, _MOST_KEPT_BACK = 3, 0.1


def seconds_to_search(limit: float, spent: float) -> float:
    """What is left of the limit once `spent` seconds have gone into getting ready.

    Examples
    --------
    >>> seconds_to_search(60, spent=1), seconds_to_search(60, spent=100)
    (56, 20.0)
    """
    kept_back = min(_PASSES_A_STEP * spent, _MOST_KEPT_BACK * limit)
    return max(limit - spent - kept_back, _LEAST_SHARE * limit)
