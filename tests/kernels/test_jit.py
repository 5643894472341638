"""The cache of compiled code, tried on a tiny package that has a copy of `jit.py`."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from confoundry.kernels import jit

PACKAGE = Path(jit.__file__).parents[1]
CALLEE = "from tiny.kernels.jit import inner\n@inner\ndef step(x):\n    return x + 1\n"
CALLER = """
from tiny.deep.callee import step
from tiny.kernels.jit import kernel
@kernel
def once(x):
    return step(x)
@kernel
def twice(x):
    return step(step(x))
"""
PROGRAM = """
from tiny.caller import once, twice
print(once(0), twice(0), sum(len(one.stats.cache_hits) for one in (once, twice)))
"""


def run(folder):
    """What the two kernels give, and how many of them came from the cache."""
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache"), "NUMBA_CACHE_DIR": ""}
    finished = subprocess.run(
        [sys.executable, "-B", "-c", PROGRAM],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0, finished.stderr
    return tuple(map(int, finished.stdout.split()))


@pytest.fixture
def folder(tmp_path):
    for name in ("kernels", "deep"):
        (tmp_path / "tiny" / name).mkdir(parents=True)
    shutil.copy(jit.__file__, tmp_path / "tiny/kernels")
    (tmp_path / "tiny/deep/callee.py").write_text(CALLEE)
    (tmp_path / "tiny/caller.py").write_text(CALLER)
    return tmp_path


def test_damaged_files_are_compiled_again_and_an_edited_callee_is_not_reused(folder):
    assert run(folder) == (1, 2, 0)
    (index,), (code,) = (
        list(folder.glob(f"cache/**/*{end}")) for end in ("once*.nbi", "twice*.nbc")
    )
    index.write_bytes(b"")
    code.write_bytes(code.read_bytes()[:100])
    assert run(folder) == (1, 2, 0)
    assert run(folder) == (1, 2, 2)
    (folder / "tiny/deep/callee.py").write_text(CALLEE.replace("+ 1", "+ 5"))
    assert run(folder) == (5, 10, 0)


def test_kernels_run_where_no_cache_can_be_written(folder):
    for blocked in ("cache", "tiny/__pycache__"):
        (folder / blocked).touch()
    assert run(folder) == (1, 2, 0)


def test_the_digest_covers_every_file_that_compiles_a_function(monkeypatch):
    def compiles(path):
        return any(
            isinstance(node, ast.ImportFrom)
            and node.module == jit.__name__
            and {"kernel", "inner", "reordering", "intrinsic"}
            & {alias.name for alias in node.names}
            for node in ast.walk(ast.parse(sources[path]))
        )

    def digest_after_editing(edited):
        monkeypatch.setattr(Path, "read_bytes", lambda p: sources[p] + b"#" * (p == edited))
        return jit._source_digest()

    sources = {path: path.read_bytes() for path in PACKAGE.rglob("*.py")}
    files = [path for path in sources if b"jit" in sources[path] and compiles(path)]
    assert len(files) > 10
    before = digest_after_editing(None)
    for path in (*files, Path(jit.__file__)):
        assert digest_after_editing(path) != before, path
    assert digest_after_editing(PACKAGE / "cli/main.py") == before
