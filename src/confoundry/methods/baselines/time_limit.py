"""What the baselines have in common."""

from confoundry.errors import InputError
from confoundry.methods.protocol import Task


def refuse_time_limit(method: str, task: Task) -> None:
    """Neither library can be stopped early and still give a graph."""
    if task.time_limit is not None:
        raise InputError(
            f"{method} cannot stop at a time limit, since it has no graph until it ends. "
            "Leave the limit out, or use latent, triangle or dag."
        )
