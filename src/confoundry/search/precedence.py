"""What knowledge says about the order of the variables."""

from confoundry.data.constraints import Constraints
from confoundry.kernels.arrays import Flags


def precedence(constraints: Constraints) -> Flags:
    """`[a, b]`: a must come before b, so that no path may lead from b to a."""
    tiers = constraints.tiers
    return constraints.required | ((tiers[:, None] >= 0) & (tiers[:, None] < tiers))
