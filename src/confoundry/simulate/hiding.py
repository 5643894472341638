"""Choose which of a network's own variables go unobserved."""

import numpy as np

from confoundry.errors import InputError
from confoundry.graphs.bitsets import transpose
from confoundry.simulate.spec import APART, HIDE, ModelSpec


def hidden_count(spec: ModelSpec, n_variables: int) -> int:
    """`latents` as a count. A share gives the nearest one, and at least 1."""
    share = 0 < spec.latents < 1
    return max(1, round(spec.latents * n_variables)) if share else int(spec.latents)


def choose_hidden(parents: list[int], spec: ModelSpec, rng: np.random.Generator) -> list[int]:
    """Under `hide`, variables with two or more children; under `remove`, any."""
    if spec.placement != APART:
        raise InputError(
            f"placement={spec.placement} says where to add a confounder, and {spec.mechanism} adds "
            f"none. Use placement={APART}, or a mechanism that adds confounders, such as redraw."
        )
    if spec.mechanism == HIDE:
        eligible = [v for v, children in enumerate(transpose(parents)) if children.bit_count() >= 2]
        most, reason = len(eligible), "its variables with two or more children"
    else:
        eligible = list(range(len(parents)))
        most, reason = max(0, len(parents) - 2), "which leaves two variables"
    if (count := hidden_count(spec, len(parents))) > most:
        raise InputError(
            f"{spec.network} cannot take latents={spec.latents} with {spec.mechanism}: the largest "
            f"count is {most}, {reason}. Ask for fewer."
        )
    return sorted(rng.choice(eligible, count, replace=False).tolist())
