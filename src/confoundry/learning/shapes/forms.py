"""A name for a curve, which claims only what stands out from its noise."""

import numpy as np

from confoundry.graphs.shape import Form, Sign
from confoundry.kernels.arrays import Floats
from confoundry.learning.shapes.curves import Curve

# In standard errors: for the one overall slope, and for what is picked from several comparisons.
SLOPE_Z, FEATURE_Z = 2.5, 3.3
MIN_TURN = 0.15  # the least rise or fall that counts, as a share of the largest
BEND = 2.5  # how many times steeper one third of a curve must be than another


def name_curve(curve: Curve) -> tuple[Sign | None, Form] | None:
    """The sign and the form, or None if the curve may be flat."""
    if len(curve.x) < 2:
        return None
    rises, falls = _moves(curve)
    if rises.any() and falls.any():
        return None, _turning_form(rises, falls)
    place = np.cumsum(curve.mass) - curve.mass / 2 - 0.5
    slope_z = _z(curve, curve.mass * place)
    if abs(slope_z) < SLOPE_Z:
        bend_z = _z(curve, curve.mass * (place**2 - curve.mass @ place**2))
        if abs(bend_z) > FEATURE_Z and len(curve.x) > 2:
            return None, Form.U_SHAPED if bend_z > 0 else Form.HUMP_SHAPED
        if not (rises.any() or falls.any()):
            return None
    rising = rises.any() or (slope_z > 0 and not falls.any())
    sign, plain = (Sign.POSITIVE, Form.RISING) if rising else (Sign.NEGATIVE, Form.FALLING)
    return sign, _bent_form(curve, 1 if rising else -1) or plain


def _z(curve: Curve, contrast: Floats) -> float:
    variance = contrast @ curve.covariance @ contrast
    return float(contrast @ curve.y / np.sqrt(variance)) if variance > 0 else 0.0


def _moves(curve: Curve) -> tuple[Floats, Floats]:
    """The clear rises and the clear falls from a knot (the row) to a later one (the column)."""
    variances = np.diag(curve.covariance)
    errors = np.sqrt(np.maximum(variances[:, None] + variances - 2 * curve.covariance, 0))
    changes = np.triu(curve.y - curve.y[:, None])
    changes[np.abs(changes) <= FEATURE_Z * errors] = 0
    changes[np.abs(changes) < MIN_TURN * np.abs(changes).max()] = 0
    return np.maximum(changes, 0), np.maximum(-changes, 0)


def _turning_form(rises: Floats, falls: Floats) -> Form:
    def follows(later: Floats, earlier: Floats) -> bool:
        return bool(np.nonzero(earlier)[1].min() <= np.nonzero(later)[0].max())

    valley, hump = follows(rises, falls), follows(falls, rises)
    if valley == hump:
        return Form.WAVY
    return Form.U_SHAPED if valley else Form.HUMP_SHAPED


def _bent_form(curve: Curve, direction: int) -> Form | None:
    """Compare the changes over the first, the middle and the last third of the range."""
    if len(curve.x) < 3:
        return None
    ends = np.linspace(curve.x[0], curve.x[-1], 4)
    at_ends = np.array([np.interp(ends, curve.x, knot) for knot in np.eye(len(curve.x))]).T
    first, middle, last = direction * np.diff(at_ends, axis=0)

    def steeper(one: Floats, other: Floats) -> bool:
        return bool(one @ curve.y > BEND * other @ curve.y) and _z(curve, one - other) > FEATURE_Z

    if steeper(middle, first) and steeper(middle, last):
        return Form.S_SHAPED
    if steeper(first, last):
        return Form.SATURATING
    return Form.ACCELERATING if steeper(last, first) else None
