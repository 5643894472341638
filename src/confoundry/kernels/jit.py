"""Compiling with Numba, once for each version of the kernels.

Numba checks only a function's own file before it reuses compiled code, so a kernel could keep an
old copy of one that it calls. The cache folder is therefore named after all the kernels' source.
It lies with the user's other caches, and works when the package's folder is read-only.
"""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numba
from numba import extending
from numba.core import caching, event

from confoundry.cache_folder import cache_folder

_log = logging.getLogger("confoundry")
_CONFIG: Any = numba.config
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_DECORATORS = (b"kernel", b"allocating", b"inner", b"macro", b"inlined", b"intrinsic")


def _source_digest() -> str:
    digest = hashlib.sha256()
    package = Path(__file__).parents[1]
    for path in sorted(package.rglob("*.py")):
        source = path.read_bytes()
        if any(b"@" + name in source for name in _DECORATORS) or path == Path(__file__):
            digest.update(source)
    return digest.hexdigest()[:16]


_FOLDER = Path(_CONFIG.CACHE_DIR or cache_folder()) / f"compiled-{_source_digest()}"


class _Cache(caching.FunctionCache):
    """A cache that is damaged, or a disk that is full, costs only the time to compile."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL."""
    options: dict[str, Any] = _OPTIONS | {"nogil": True, "_nrt": True}
    users_folder, _CONFIG.CACHE_DIR = _CONFIG.CACHE_DIR, str(_FOLDER)
    compiled = numba.njit(**options)(function)
    try:
        compiled._cache = _Cache(function)
    except RuntimeError:
        _log.debug("No folder is writable, so %s is compiled in each process.", function.__name__)
    finally:
        _CONFIG.CACHE_DIR = users_folder
    return cast(Function, compiled)


def allocating[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that allocates into the kernels that call it. With no way in from Python,
    it compiles sooner than a kernel."""
    return cast(Function, extending.register_jitable(_nrt=True, **_OPTIONS)(function))


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function into the kernels that call it. It may not allocate or return an array, so
    it can skip reference counting, which would cost more than its work."""
    return cast(Function, extending.register_jitable(_nrt=False, **_OPTIONS)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """As `inner`, for a function that is fast only if it becomes part of its caller's loop."""
    options = _OPTIONS | {"forceinline": True}
    return cast(Function, extending.register_jitable(_nrt=False, **options)(function))


def macro[Function: Callable[..., Any]](function: Function) -> Function:
    """For a function that returns views of arrays. Its body is pasted into its callers, since only
    some of them count references."""
    return cast(
        Function, extending.register_jitable(inline="always", _nrt=True, **_OPTIONS)(function)
    )


def intrinsic(generator: Callable[..., Any]) -> Callable[..., Any]:
    """Define an operation in LLVM. Callers leave out the generator's first argument."""
    return cast(Callable[..., Any], extending.intrinsic(generator))


class CompileNotice(event.Listener):
    """Tells the user, once, why the first call is slow."""

    told = False

    def on_start(self, _: event.Event) -> None:
        if not self.told:
            self.told = True
            _log.warning("Compiling for this kind of table, once. It takes under a minute.")

    def on_end(self, _: event.Event) -> None:
        pass
