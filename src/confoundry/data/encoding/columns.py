"""The record of what cleaning did to one column."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from confoundry.data.quantities import Notation
from confoundry.errors import InputError


class Treatment(StrEnum):
    """The first two make a variable; the others say why a column is left out."""

    CATEGORIES = "categories"
    BINS = "bins"
    IDENTIFIER = "identifier"
    TEXT = "text"
    CONSTANT = "constant"
    EMPTY = "empty"


@dataclass(frozen=True)
class ColumnRecord:
    """What was done to a column: in plain words (`note`), and exactly enough to do it again.

    Attributes
    ----------
    labels
        The states of the variable; none if the column was left out.
    cuts
        The upper end, included, of every bin but the last. Dates are in seconds since 1970.
    notation
        How the column writes numbers or dates; None if it holds labels.
    """

    name: str
    treatment: Treatment
    note: str
    labels: tuple[str, ...] = ()
    cuts: tuple[float, ...] = ()
    notation: Notation | None = None
    n_missing: int = 0

    @property
    def kept(self) -> bool:
        return self.treatment in (Treatment.CATEGORIES, Treatment.BINS)

    @property
    def changed(self) -> bool:
        """Whether anything was done beyond taking the labels as they stand."""
        return self.note != kept_note(len(self.labels))

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "treatment": self.treatment.value,
            "note": self.note,
            "labels": list(self.labels),
            "cuts": list(self.cuts),
            "notation": self.notation.value if self.notation else None,
            "n_missing": self.n_missing,
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "ColumnRecord":
        try:
            return cls(
                name=str(stored["name"]),
                treatment=Treatment(stored["treatment"]),
                note=str(stored["note"]),
                labels=tuple(map(str, stored["labels"])),
                cuts=tuple(map(float, stored["cuts"])),
                notation=Notation(stored["notation"]) if stored["notation"] else None,
                n_missing=int(stored["n_missing"]),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"The stored record of a column is damaged ({error!r}). Learn the graph again."
            ) from error


def kept_note(n_states: int) -> str:
    return f"kept as {n_states} categories"
