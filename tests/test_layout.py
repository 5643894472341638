import ast
from pathlib import Path

import pytest

import confoundry

PACKAGE = Path(confoundry.__file__).parent
LAYERS = (
    *("data", "graphs", "kernels", "models", "scores", "search", "effects", "networks"),
    *("methods", "learning", "simulate", "metrics", "store", "report", "bench", "cli"),
)


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("confoundry."):
            yield node.module.split(".")[1]


@pytest.mark.parametrize("package", [path.parent.name for path in PACKAGE.glob("*/__init__.py")])
def test_a_package_imports_only_from_those_before_it(package):
    later = set(LAYERS[LAYERS.index(package) + 1 :])
    files = (PACKAGE / package).rglob("*.py")
    assert not [path for path in files if later.intersection(imported_packages(path))]
