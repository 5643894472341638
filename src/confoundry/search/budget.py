"""What a search may spend: threads and time. It also tells the user how far it is."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from confoundry.kernels.arrays import Ints

# Enough work to pay for handing it to a thread, and little enough for Ctrl-C to be heard.
_BATCH_CELLS = 8_000_000


class Budget:
    """Shared by all stages of one fit. Use it as a context manager, which ends its threads."""

    def __init__(
        self,
        jobs: int = 1,
        time_limit: float | None = None,
        progress: Callable[[str, float], None] | None = None,
    ) -> None:
        self.cut_short = self.was_cut_short = False
        self._deadline = None if time_limit is None else time.monotonic() + time_limit
        self._progress = progress
        self._pool = ThreadPoolExecutor(jobs) if jobs > 1 else None

    def __enter__(self) -> Budget:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)
        # Ctrl-C as a kernel returns comes out of Numba wrapped in one or more SystemErrors.
        cause = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if cause is not error and isinstance(cause, KeyboardInterrupt):
            raise KeyboardInterrupt from None

    def spent(self) -> bool:
        """Whether time is up. Ask only when there is work left to skip."""
        if self._deadline is not None and time.monotonic() >= self._deadline:
            self.cut_short = self.was_cut_short = True
        return self.cut_short

    def affordable(self, pilot: Callable[[], object], share: float) -> float:
        """How many times the pilot, which is run once, fits into this share of the time left."""
        if self._deadline is None:
            return math.inf
        started = time.monotonic()
        pilot()
        now = time.monotonic()
        return share * (self._deadline - now) / max(now - started, 1e-9)

    @contextmanager
    def share(self, share: float) -> Iterator[None]:
        """Give a stage only this share of the time that is left."""
        deadline, now = self._deadline, time.monotonic()
        self._deadline = None if deadline is None else now + share * (deadline - now)
        yield
        self._deadline, self.cut_short = deadline, False

    def report(self, stage: str, share: float) -> None:
        if self._progress is not None:
            self._progress(stage, share)

    def in_batches[Items: (range, Ints)](
        self, work: Callable[[Items], None], items: Items, cells_each: int
    ) -> None:
        """Work on independent items, each of which reads about `cells_each` cells of the table."""
        size = max(1, _BATCH_CELLS // cells_each)
        batches = [items[start : start + size] for start in range(0, len(items), size)]
        spread = map if self._pool is None or len(batches) < 2 else self._pool.map
        list(spread(work, batches))
