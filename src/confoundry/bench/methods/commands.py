"""An external command as a method: it reads a CSV file and writes graph.json."""

import importlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from confoundry.bench.execution.limits import Crash, describe_exit
from confoundry.bench.methods.answers import as_frame, read_answer
from confoundry.bench.methods.sources import (
    Sources,
    absolute,
    file_digest,
    listed_files,
    users_version,
)
from confoundry.bench.settings import check_keys
from confoundry.data.table import Table
from confoundry.errors import InputError
from confoundry.methods.protocol import Fit, Task
from confoundry.store.versions import trace

_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")
_REQUIRED = ("data", "graph")


@dataclass(frozen=True)
class Command:
    """`words` are handed to the program as they are, with no shell, once their gaps are filled."""

    words: tuple[str, ...]
    settings: dict[str, Any]
    sources: Sources

    def prepare(self, table: Table) -> None:
        importlib.import_module("pandas")
        self.sources.locate(self.sources.folder)

    def fit(self, task: Task) -> Fit:
        with tempfile.TemporaryDirectory() as folder:
            data, graph = Path(folder, "data.csv"), Path(folder, "graph.json")
            as_frame(task.table).to_csv(data, index=False)
            values = {"data": data, "graph": graph, "seed": task.seed, "python": sys.executable}
            words = [self._fill(word, values | self.settings) for word in self.words]
            code = subprocess.run(words, cwd=self.sources.locate(self.sources.folder)).returncode
            if code:
                raise (Crash if code < 0 else RuntimeError)(f"{words[0]}: {describe_exit(code)}")
            return Fit(read_answer(json.loads(graph.read_bytes()), task.table.names))

    def _fill(self, word: str, values: dict[str, Any]) -> str:
        word = _PLACEHOLDER.sub(lambda gap: str(values.get(gap[1], gap[0])), word)
        carried = any(word == str(file.path) for file in self.sources.files)
        return str(self.sources.locate(Path(word))) if carried else word


def command_method(
    name: str, entry: dict[str, Any], settings: dict[str, Any]
) -> tuple[Command, dict[str, Any]]:
    """The method that `command: PROGRAM ... {data} {graph}` describes, and its identity."""
    words = _words(name, entry["command"])
    gaps = {gap for word in words for gap in _PLACEHOLDER.findall(word)}
    if missing := [gap for gap in (*_REQUIRED, *settings) if gap not in gaps]:
        raise InputError(
            f"The command of {name} must hold {{{missing[0]}}}. It needs {{data}} for the CSV file "
            "to read, {graph} for the JSON file to write, and {NAME} for each of its settings."
        )
    whole_words = [word[1:-1] for word in words if _PLACEHOLDER.fullmatch(word)]
    check_keys(whole_words, [*_REQUIRED, "seed", "python", *settings], f"gap in {name}'s command")
    program = sys.executable if words[0] == "{python}" else shutil.which(words[0])
    if program is None:
        raise InputError(
            f"The command of {name} starts with {words[0]}, which is no program on the PATH or "
            f"executable file seen from {Path.cwd()}."
        )
    files = _named_files(name, words, settings) + listed_files(name, entry)
    scripts = [file for file in files if file.suffix == ".py"]
    try:
        code = trace(scripts, [script.parent for script in scripts])
    except SyntaxError as error:
        raise InputError(f"The command of {name} runs a faulty script: {error}.") from error
    others = [file for file in files if file not in scripts]
    identity = {"command": words, "settings": settings, **users_version(code, others)}
    if words[0] != "{python}":
        identity["program"] = file_digest(Path(program))
    return Command(tuple(words), settings, Sources.read([*code.files, *others])), identity


def _words(name: str, command: Any) -> list[str]:
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise InputError(f"Cannot split the command of {name} into words: {error}.") from error
    if not (isinstance(words, list) and words) or any(isinstance(w, dict | list) for w in words):
        raise InputError(
            f'method.{name}.command takes a line or a list of words. In a list, quote "{{data}}".'
        )
    return [str(word) for word in words]


def _named_files(name: str, words: list[str], settings: dict[str, Any]) -> list[Path]:
    """The files that the command names, also as --option=FILE or in a class path."""
    if words[0] == "{python}" and words[1].endswith(".py") and not Path(words[1]).is_file():
        raise InputError(f"The command of {name} runs {words[1]}, which is not in {Path.cwd()}.")
    # An installed program stays where it is; one in the working folder, such as ./tool, travels.
    local = "/" in words[0] and not Path(words[0]).is_absolute()
    arguments = [*(words if local else words[1:]), *map(str, settings.values())]
    parts = {part for word in arguments for part in (word, *re.split("[=:]", word))}
    return sorted({absolute(part) for part in parts if os.path.isfile(part)})  # noqa: PTH113
