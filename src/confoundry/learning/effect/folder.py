"""The folder of an effect. The command checks it before it loads any heavy library."""

from pathlib import Path

from confoundry.output_folder import OutputFolder

DOCUMENT, PAGE, DAGITTY = "effect.json", "effect.html", "dagitty.txt"


def effect_folder(path: Path, source: Path | None) -> OutputFolder:
    return OutputFolder(path, "effect", (DOCUMENT, PAGE, DAGITTY), source)
