import fcntl

import numba
import pytest

from confoundry.bench.execution.compiling import compiling_in_turn


def test_the_lock_is_held_from_the_first_compilation_to_the_end(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def take_lock():
        with (tmp_path / "compiling.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)

    with compiling_in_turn():
        take_lock()
        numba.njit(lambda: 1)()
        with pytest.raises(BlockingIOError):
            take_lock()
    take_lock()
