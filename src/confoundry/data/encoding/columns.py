"""The record of how one column was read."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from confoundry.data.declarations import Kind
from confoundry.data.quantities import Notation, read_quantities
from confoundry.errors import InputError

NUMBERS_NOTE, DATES_NOTE = "kept as numbers", "dates, kept as numbers"


class Treatment(StrEnum):
    """The first three make a variable; the others say why a column is none."""

    CATEGORIES = "categories"
    NUMBERS = "numbers"
    BINS = "bins"
    IDENTIFIER = "identifier"
    TEXT = "text"
    CONSTANT = "constant"
    EMPTY = "empty"
    IGNORED = "ignored"
    INDICATOR = "indicator"
    DERIVED = "derived"
    DESIGN = "design"


_KINDS = {
    Treatment.CATEGORIES: Kind.CATEGORY,
    Treatment.NUMBERS: Kind.NUMBER,
    Treatment.BINS: Kind.NUMBER,
}


@dataclass(frozen=True)
class Skip:
    """A question does not apply where the variable `gate` has one of `states` or, if it is numeric,
    lies outside `asked`. A blank there is the variable's first state.
    """

    gate: str
    states: tuple[int, ...] = ()
    asked: tuple[float, ...] = ()


@dataclass(frozen=True)
class ColumnRecord:
    """What was done to a column: in plain words (`note`), and exactly enough to do it again.

    Attributes
    ----------
    kind
        As `--column` would say it. For whole numbers, it is what the method took them for.
    labels
        The states of the variable, or the bins of a numeric one; none if the column is no variable.
    cuts
        The upper end, included, of every bin but the last. Dates are in seconds since 1970.
    notation
        How the column writes numbers or dates; None if it holds labels.
    missing
        The codes that count as blanks, declared or found.
    sources
        For a variable made of indicator columns, the column of each state. A last state may have
        none: it is the level that was dropped.
    skip
        Where its blanks mean "does not apply". That state comes before those that `cuts` make.
    error_rate
        The share of its cells that the method took to be wrong, if it looked.
    """

    name: str
    treatment: Treatment
    note: str
    kind: Kind = Kind.IGNORE
    labels: tuple[str, ...] = ()
    cuts: tuple[float, ...] = ()
    notation: Notation | None = None
    n_missing: int = 0
    missing: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    skip: Skip | None = None
    error_rate: float | None = None

    @property
    def kept(self) -> bool:
        return self.treatment in _KINDS

    @property
    def is_date(self) -> bool:
        return self.notation is not None and self.notation.is_date

    @property
    def identifies(self) -> bool:
        """Whether it names the rows or their subjects."""
        return self.treatment is Treatment.IDENTIFIER or self.kind is Kind.SUBJECT

    @property
    def changed(self) -> bool:
        """Whether anything was done beyond taking the values as they stand."""
        return self.note not in (kept_note(len(self.labels)), NUMBERS_NOTE)

    @property
    def scale(self) -> NDArray[np.float64] | None:
        """The number of each state, for categories that are numbers or have an order."""
        if self.treatment is not Treatment.CATEGORIES or self.skip:
            return None
        if self.kind is Kind.ORDINAL:
            return np.arange(len(self.labels), dtype=np.float64)
        if self.notation is None:
            return None
        spelt_in = self.notation if self.notation.is_date else Notation.POINT
        numbers = read_quantities(self.labels, spelt_in)
        return numbers if np.isfinite(numbers).all() else None

    def remarked(self, remark: str, **changes: Any) -> ColumnRecord:
        return replace(self, note=f"{self.note}; {remark}", **changes)

    def as_learnt(self, is_quantity: bool, error_rate: float | None) -> ColumnRecord:
        """With what a method decided about the variable."""
        record = replace(self, error_rate=error_rate)
        if not is_quantity or self.kind is not Kind.CATEGORY:
            return record
        note = self.note.replace(kept_note(len(self.labels)), NUMBERS_NOTE, 1)
        return replace(record, kind=Kind.NUMBER, note=note)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind.value,
            "treatment": self.treatment.value,
            "note": self.note,
            "labels": list(self.labels),
            "cuts": list(self.cuts),
            "notation": self.notation.value if self.notation else None,
            "n_missing": self.n_missing,
            "missing": list(self.missing),
            "sources": list(self.sources),
            "skip": asdict(self.skip) if self.skip else None,
            "error_rate": self.error_rate,
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> ColumnRecord:
        """The keys that are read with a default are absent from format 1."""
        try:
            treatment, rate = Treatment(stored["treatment"]), stored.get("error_rate")
            return cls(
                name=str(stored["name"]),
                treatment=treatment,
                note=str(stored["note"]),
                kind=Kind(stored.get("kind", _KINDS.get(treatment, Kind.IGNORE))),
                labels=tuple(map(str, stored["labels"])),
                cuts=tuple(map(float, stored["cuts"])),
                notation=Notation(stored["notation"]) if stored["notation"] else None,
                n_missing=int(stored["n_missing"]),
                missing=tuple(map(str, stored.get("missing", ()))),
                sources=tuple(map(str, stored.get("sources", ()))),
                skip=_load_skip(stored["skip"]) if stored.get("skip") else None,
                error_rate=None if rate is None else float(rate),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"The stored record of a column is damaged ({error!r}). Learn the graph again."
            ) from error


def _load_skip(stored: Mapping[str, Any]) -> Skip:
    states, asked = tuple(map(int, stored["states"])), tuple(map(float, stored["asked"]))
    return Skip(str(stored["gate"]), states, asked)


@dataclass(frozen=True, eq=False)
class Column:
    """A record with, if it is a variable, the state of each row, and its number if it has one."""

    record: ColumnRecord
    codes: NDArray[np.int16]
    numbers: NDArray[np.float64] | None = None

    @classmethod
    def left_out(
        cls, name: str, treatment: Treatment, note: str, kind: Kind = Kind.IGNORE
    ) -> Column:
        return cls(ColumnRecord(name, treatment, note, kind), np.empty(0, np.int16))

    @property
    def name(self) -> str:
        return self.record.name

    def quantities(
        self, rows: NDArray[np.intp] | slice = slice(None)
    ) -> NDArray[np.float64] | None:
        """The number in each row, also where the numbers are few and coded as states."""
        if self.numbers is not None:
            return self.numbers[rows]
        scale = self.record.scale
        return None if scale is None else np.append(scale, np.nan)[self.codes[rows]]


def kept_note(n_states: int) -> str:
    return f"kept as {n_states} categories"


def some(items: list[str], most: int = 3) -> str:
    return ", ".join(items[:most]) + ", ..." * (len(items) > most)
