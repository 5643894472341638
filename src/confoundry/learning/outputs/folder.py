"""The folder of a learnt result. The command checks it before it loads any heavy library."""

from pathlib import Path

from confoundry.output_folder import OutputFolder

OUTPUTS = ("graph.json", "edges.csv", "graph.svg", "report.html", "posterior.csv")


def result_folder(path: Path, source: Path | None) -> OutputFolder:
    return OutputFolder(path, "learn", OUTPUTS, source)
