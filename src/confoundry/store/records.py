"""One JSON file for each run and each true graph, written whole or not at all."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from confoundry.errors import InputError

FORMAT = 1
STORE = "store"
FAILURES = ("timeout", "memory", "crash", "error")
STATUSES = ("ok", *FAILURES)


@dataclass(frozen=True)
class Record:
    """How one run ended. `graph` and `counts` are None unless `status` is "ok".

    `method` holds the code's version and the settings, `timeout` and `memory` the limits that the
    run had, and `scored_by` a hash of the truth and of the metric code behind `counts`. `binned`
    says that the method saw bins in place of numbers.
    """

    key: str
    model: str
    rows: int
    method: dict[str, Any]
    status: str
    seconds: float
    megabytes: float
    timeout: float | None
    memory: float | None
    detail: str = ""
    notes: tuple[str, ...] = ()
    graph: dict[str, Any] | None = None
    counts: dict[str, int] | None = None
    scored_by: str | None = None
    binned: bool = False

    @property
    def is_whole(self) -> bool:
        """Whether it holds all that a run with its status leaves."""
        measured = all(_is_amount(value) for value in (self.seconds, self.megabytes))
        limited = all(value is None or _is_amount(value) for value in (self.timeout, self.memory))
        answered = isinstance(self.graph, dict) if self.status == "ok" else self.graph is None
        return measured and limited and answered and self.status in STATUSES


@dataclass(frozen=True)
class Store:
    """The runs under one result folder. Anyone may read; only the folder's holder writes."""

    folder: Path

    def run_path(self, key: str) -> Path:
        return self.folder / STORE / "runs" / key[:2] / f"{key}.json"

    def truth_path(self, model: str) -> Path:
        return self.folder / STORE / "models" / f"{model}.json"

    def effects_path(self, key: str) -> Path:
        return self.folder / STORE / "effects" / key[:2] / f"{key}.json"

    def load(self, key: str) -> Record | None:
        """The stored run, or None if it is missing or damaged."""
        content = read_json(self.run_path(key)) or {}
        names = content.keys() & {field.name for field in fields(Record)}
        try:
            record = Record(**{name: content[name] for name in names})
        except TypeError:
            return None
        return record if record.is_whole and record.key == key else None

    def load_graphs(self, key: str) -> tuple[dict[str, Any], dict[str, Any]]:
        """The documents of the true and the learnt graph, whatever else of the record is lost."""
        content = read_json(self.run_path(key)) or {}
        if not content.get("graph") or not (truth := self.load_truth(str(content.get("model")))):
            raise InputError(f"{self.folder} holds no graph for the run {key}.")
        return truth, content["graph"]

    def has_runs(self) -> bool:
        return any(self.load(path.stem) for path in self.folder.glob(f"{STORE}/runs/*/*.json"))

    def save(self, record: Record) -> None:
        """Keep a run. A failure, say under a tighter limit, never replaces a finished run."""
        if record.status != "ok" and (old := self.load(record.key)) and old.status == "ok":
            return
        write_text(self.run_path(record.key), json.dumps({"format": FORMAT, **vars(record)}))

    def load_truth(self, model: str) -> dict[str, Any] | None:
        return read_json(self.truth_path(model))

    def save_truth(self, model: str, document: dict[str, Any]) -> None:
        write_text(self.truth_path(model), json.dumps(document))


def _is_amount(value: Any) -> bool:
    return isinstance(value, int | float) and value >= 0


def read_json(path: Path, kind: str | None = None) -> dict[str, Any] | None:
    """One of our JSON objects, or None if the file is missing or holds something else."""
    try:
        content = json.loads(path.read_bytes())
    except OSError, ValueError:
        return None
    if not isinstance(content, dict) or not isinstance(content.get("format"), int):
        return None
    if kind not in (None, content.get("kind")):
        return None
    if content["format"] > FORMAT:
        raise InputError(
            f"{path} has format {content['format']}, and this release reads format {FORMAT}. "
            "Upgrade confoundry, or choose another folder."
        )
    return content


def write_text(path: Path, text: str) -> None:
    """Replace a file in one step, so that no reader and no kill can meet half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(text, "utf-8", newline="")
    partial.replace(path)
