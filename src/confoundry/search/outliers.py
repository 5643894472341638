"""A quick test for wrongly recorded numbers, which spares other tables the search for them.

Such numbers give the residuals of a DAG heavy tails. So does noise that is not normal, but a real
outlier also moves the variable's effects, and a wrong record does not.
"""

import math

import numpy as np

from confoundry.scores.regressions import Form, Regressions

# The excess kurtosis that a share of the families must pass, or else a single one.
_HEAVY, _SHARE_HEAVY, _WILD = 0.25, 0.2, 2.0
_FAR = 3.0  # standard deviations
_SHARE_UNHEEDED = 0.25

type Families = dict[int, tuple[int, ...]]


def has_wrong_numbers(regressions: Regressions, families: Families) -> bool:
    """`families` gives the parents of the numbers to be tested."""
    return (
        _has_heavy_tails(regressions, families)
        and _share_unheeded(regressions, families) > _SHARE_UNHEEDED
    )


def _has_heavy_tails(regressions: Regressions, families: Families) -> bool:
    kurtoses = []
    for v, parents in families.items():
        squares = regressions.residuals(v, regressions.form(v, parents))[0].astype(float) ** 2
        kurtoses.append(squares @ squares * len(squares) / (squares.sum() ** 2 + 1e-9) - 3)
    by_chance = 4 * math.sqrt(24 / regressions.sample.n_rows)
    n_heavy = sum(kurtosis > max(_HEAVY, by_chance) for kurtosis in kurtoses)
    return n_heavy > _SHARE_HEAVY * len(kurtoses) or max(kurtoses) > max(_WILD, 2 * by_chance)


def _share_unheeded(regressions: Regressions, families: Families) -> float:
    """Of what far residuals should do to the children by plain lines, the share that is missing."""
    lines = regressions.gram.starts.tolist()
    forms = {
        v: Form(sum(map(regressions.plainest, parents), ()), 0.0, lines[v])
        for v, parents in families.items()
    }
    left = {v: regressions.residuals(v, form)[0] for v, form in forms.items()}
    far = {v: np.flatnonzero(np.abs(own) > _FAR * own.std()) for v, own in left.items()}
    missing, expected = 0.0, 1e-9
    for child, form in forms.items():
        slopes = dict(zip(form.terms, regressions.slopes(form).tolist(), strict=True))
        for v in left.keys() & families[child]:
            effects = slopes[lines[v]] * left[v][far[v]]
            weights = effects * (1 - _FAR * left[v].std() / np.abs(left[v][far[v]]))
            missing, expected = (
                missing - weights @ left[child][far[v]],
                expected + weights @ effects,
            )
    return float(missing / expected)
