"""Importing the libraries of a command, which takes longer than most of its work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_libraries() -> Iterator[None]:
    """What the block makes lasts as long as the process, so no search for garbage visits it.

    Commands import late, so that help and a mistyped option are answered at once.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
