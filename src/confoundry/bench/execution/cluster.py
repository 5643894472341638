"""A joblib backend for a Dask cluster. Importing this needs the extra `dask`.

joblib's own waits for ever on a task that the cluster gives up, and makes the runs in this
process while the cluster has only one thread.
"""

import logging
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any

from distributed import Client, Future, get_worker
from joblib import ParallelBackendBase, parallel_config

from confoundry.bench.settings import Backend
from confoundry.errors import InputError

_CONNECT_SECONDS = 10
_LEAST_SLOTS = 64  # enough jobs are sent ahead for workers that join later

logger = logging.getLogger(__name__)


class _Cluster(ParallelBackendBase):
    supports_retrieve_callback = True

    def __init__(self, client: Client) -> None:
        super().__init__()
        self.client = client
        self.slots = max(_LEAST_SLOTS, sum(client.nthreads().values()))

    def effective_n_jobs(self, n_jobs: int) -> int:
        return self.slots

    def submit(self, func: Any, callback: Callable[[Future], None]) -> Future:
        ((function, arguments, _),) = func.items
        future: Future = self.client.submit(_while_wanted, function, *arguments, pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Future) -> Any:
        try:
            return [out.result()]  # a batch of one
        except Exception as error:
            raise BrokenExecutor(f"{type(error).__name__}: {error}") from error
        finally:
            out.release()


def _while_wanted(function: Callable[..., Any], *arguments: Any) -> Any:
    """Stop the run when the command goes away: Dask itself lets a cancelled task finish."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return function(*arguments, abandoned=lambda: task.state == "cancelled")


@contextmanager
def on_cluster(backend: Backend) -> Iterator[None]:
    """Send joblib's work to the cluster, once it has a worker."""
    try:
        client = Client(backend.address, timeout=min(_CONNECT_SECONDS, backend.wait))
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {backend.address}: {error}. Check backend.address."
        ) from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # a sample travels with its job
        if not client.nthreads():
            logger.warning("Waiting up to %g s for the cluster's first worker.", backend.wait)
            try:
                client.wait_for_workers(1, backend.wait)
            except TimeoutError as error:
                raise InputError("No worker came. Start some, or raise backend.wait.") from error
        with parallel_config(_Cluster(client), n_jobs=-1):
            yield
