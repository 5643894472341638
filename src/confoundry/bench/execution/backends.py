"""Spreading jobs through joblib, over this machine's cores or a Dask cluster."""

import os
import shutil
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib.util import find_spec

from joblib import Parallel, cpu_count, delayed, parallel_config

from confoundry.bench.execution.limits import Outcome
from confoundry.bench.execution.worker import Job, perform
from confoundry.bench.settings import Backend
from confoundry.errors import InputError


def check_backend(backend: Backend) -> None:
    if backend.name == "dask" and find_spec("distributed") is None:
        raise InputError("backend=dask needs Dask: pip install 'dask[distributed]'.")


@contextmanager
def perform_all(
    jobs: Iterable[Job], n_jobs: int, backend: Backend, workers: int
) -> Iterator[Iterator[tuple[str, Outcome]]]:
    """The outcomes of `n_jobs` jobs, as they end. Leaving the block stops those still running."""
    with _configured(backend, min(cpu_count() if workers == -1 else workers, n_jobs)):
        parallel = Parallel(batch_size=1, return_as="generator_unordered", max_nbytes=None)
        outcomes = parallel(delayed(perform)(job) for job in jobs)
        try:
            yield outcomes
        finally:
            with warnings.catch_warnings(action="ignore"):  # that unread results are dropped
                outcomes.close()


def _configured(backend: Backend, workers: int) -> AbstractContextManager[None]:
    if backend.name == "dask":
        from confoundry.bench.execution.cluster import on_cluster

        return on_cluster(backend)
    return _in_workers(workers) if workers > 1 else parallel_config(n_jobs=1)


@contextmanager
def _in_workers(workers: int) -> Iterator[None]:
    # joblib stops workers with SIGKILL, so their temporary files are ours to remove.
    with tempfile.TemporaryDirectory(prefix="confoundry-", ignore_cleanup_errors=True) as scratch:
        start = {"initializer": _follow, "initargs": (os.getpid(), scratch)}
        with parallel_config("loky", n_jobs=workers, inner_max_num_threads=1, **start):
            try:
                yield
            except BaseException:
                _await_feeders()
                raise


def _await_feeders() -> None:
    """A daemon thread frees a stopped pool's semaphores, and loky warns if our exit cuts it off."""
    for thread in threading.enumerate():
        if thread.name == "QueueFeederThread":
            thread.join(0.5)


def _follow(parent: int, scratch: str) -> None:
    """Make a worker leave Ctrl-C to the command, and end with it even if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    tempfile.tempdir = scratch
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
