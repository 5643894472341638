"""Install the package as users do, from its wheel and from git, and run it in another folder.

The wheel is built from the sdist, so a file that either leaves out fails the check. The install
from git takes the last commit. It runs a method that needs no compiling, as the wheel's run has
compiled the same kernels.
"""

import csv
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
SMALL_GRID = ["networks=[child]", "rows=[1000]", "repeats=2", "jobs=2"]


def run(*words: str | Path, folder: Path) -> None:
    print("+", *words, flush=True)
    subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def check_command(command: Path, folder: Path, method: str | None) -> None:
    folder.mkdir()
    names = sorted(path.stem for path in REPOSITORY.glob("conf/experiment/*.yaml"))
    run(command, "bench", "-m", f"experiment={','.join(names)}", "--cfg", "job", folder=folder)
    methods, option = ([f"methods=[{method}]"], ["--method", method]) if method else ([], [])
    run(command, "simulate", "child", "--rows", "1000", "--out", "sample", folder=folder)
    run(command, "learn", "sample/data.csv", *option, "--out", "learnt", folder=folder)
    # After `learn`, so that the two workers do not both compile its kernels.
    run(command, "bench", *SMALL_GRID, *methods, "out=bench", folder=folder)
    with (folder / "bench" / "runs.csv").open(encoding="utf-8") as file:
        statuses = {row["status"] for row in csv.DictReader(file)}
    if statuses != {"ok"}:
        sys.exit(f"The runs ended with {sorted(statuses)}.")
    for output in ("bench/summary.csv", "bench/report.html", "learnt/report.html"):
        if not (folder / output).is_file():
            sys.exit(f"{output} was not written.")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # Code compiled for this install serves no other, so it stays out of the user's cache.
        os.environ["NUMBA_CACHE_DIR"] = str(scratch / "compiled")
        run(sys.executable, "-m", "build", "--outdir", "dist", REPOSITORY, folder=scratch)
        venv.create(scratch / "venv", with_pip=True, symlinks=True)
        programs = scratch / "venv" / "bin"
        pip = [programs / "python", "-m", "pip", "--disable-pip-version-check"]
        (wheel,) = scratch.glob("dist/*.whl")
        installs = [("wheel", wheel, None), ("git", f"git+{REPOSITORY.as_uri()}", "miic")]
        for kind, source, method in installs:
            run(*pip, "install", "--no-compile", source, folder=scratch)
            check_command(programs / "confoundry", scratch / f"from-{kind}", method)
            run(*pip, "uninstall", "--yes", "confoundry", folder=scratch)
    print("The wheel and the install from git both work.")


if __name__ == "__main__":
    main()
