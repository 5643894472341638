"""Time `Method.fit`, and find the fastest peer."""

from collections.abc import Callable
from functools import cache

from confoundry.data.table import Table
from confoundry.methods.protocol import Method, Task
from confoundry.methods.registry import make_method
from confoundry.simulate.sampling import sample
from timing.forked import measure
from timing.inputs import SEED, model_of
from timing.measurement import Measurement

PEERS = ("miic", "pc", "fci", "ges")
FIT_CAP = 60.0
# Only in a fit as short as this does the cold start of a forked child show.
_SHORT = 0.15


@cache
def warmed(name: str) -> Method:
    """The method after a small fit, so that no child is timed for imports or compilation."""
    method = make_method(name)
    table = sample(model_of("asia", latents=0, columns="mixed"), 500)
    method.prepare(table)
    method.fit(Task(table))
    return method


def time_fit(
    name: str, table: Table, cap: float = FIT_CAP, jobs: int = 1, time_limit: float | None = None
) -> Measurement:
    """The measurement's value is the `Fit`."""
    method, task = warmed(name), Task(table, seed=SEED, jobs=jobs, time_limit=time_limit)
    return measure(lambda: method.fit(task), cap, _SHORT, keep=True)


def race(time_peer: Callable[[str, float], Measurement], cap: float) -> dict[str, Measurement]:
    """Each peer in turn, stopped once it is slower than the best so far. MIIC has the whole cap."""
    times = {}
    for peer in PEERS:
        times[peer] = time_peer(peer, cap)
        if times[peer].finished:
            cap = times[peer].seconds
    return times


def fastest(times: dict[str, Measurement]) -> tuple[str, Measurement]:
    """A peer that failed comes first, since it might have been the fastest."""
    name = min(times, key=lambda p: (not times[p].failed, times[p].stopped, times[p].seconds))
    return "every peer" if times[name].stopped else name, times[name]
