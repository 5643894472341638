"""On first use, one worker compiles while the others wait, and then load what it has cached."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from confoundry.cache_folder import cache_folder


@contextmanager
def compiling_in_turn() -> Iterator[None]:
    """Hold a lock from the block's first compilation on. With a full cache nobody waits."""
    if "numba" not in sys.modules:  # the method has no kernels, and the import is slow
        yield
        return
    from numba.core import config, event

    chosen = config.CACHE_DIR  # type: ignore[attr-defined]

    class Turn(event.Listener):
        taken = False

        def on_start(self, _: event.Event) -> None:
            if not self.taken:
                self.taken = True
                with suppress(OSError, RuntimeError):  # no cache folder, so nothing to share
                    held.enter_context(FileLock(Path(chosen or cache_folder(), "compiling.lock")))

        def on_end(self, _: event.Event) -> None:
            pass

    with ExitStack() as held, event.install_listener("numba:compile", Turn()):
        yield
