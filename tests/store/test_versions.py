from importlib.metadata import version

from confoundry.store.versions import PACKAGE, package_code, trace


def version_of(folder, **files):
    for name, text in files.items():
        path = folder / f"{name.replace('_', '/')}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    return trace([folder / "main.py"], [folder]).version


def test_only_what_runs_counts(tmp_path):
    first = version_of(tmp_path, main="def f():\n    return 1", unused="x = 1")
    cosmetic = '"""Doc."""\ndef f( ):\n  "More."\n  return (1)  # why'
    assert version_of(tmp_path, main=cosmetic, unused="x = 2") == first
    assert version_of(tmp_path, main="def f():\n    return 2") != first


def test_lazy_and_relative_imports_are_followed(tmp_path):
    main = "def f():\n    from pack import inner"
    first = version_of(tmp_path, main=main, pack_inner="from .deep import x", pack_deep="x = 1")
    assert version_of(tmp_path, pack_deep="x = 2") != first


def test_libraries_are_named_with_their_releases(tmp_path):
    main = "import os, importlib, numpy.linalg\nimportlib.import_module('yaml')"
    libraries = version_of(tmp_path, main=main)["libraries"]
    assert libraries == {"numpy": version("numpy"), "yaml": version("pyyaml")}


def test_a_baseline_does_not_depend_on_other_methods_or_the_harness():
    code = package_code("confoundry.methods.baselines.fci")
    files = {path.relative_to(PACKAGE).as_posix() for path in code.files}
    assert {"methods/baselines/fci.py", "graphs/build.py"} <= files
    others = ("bench/", "report/", "search/", "scores/", "methods/latent", "methods/registry")
    assert not [file for file in files if file.startswith(others)]
    assert code.version["libraries"]["causallearn"] == version("causal-learn")
