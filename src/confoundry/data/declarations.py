"""The user's word on what each column is, and on which values mean "missing"."""

import difflib
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from numbers import Number
from typing import Any

from confoundry.data.text import tidy
from confoundry.errors import InputError


class Kind(StrEnum):
    """What a column is. The first four are variables."""

    CATEGORY = "category"
    ORDINAL = "ordinal"
    NUMBER = "number"
    CONDITION = "condition"
    IGNORE = "ignore"
    COUNT = "count"
    WEIGHT = "weight"
    SUBJECT = "subject"
    INTERVENED = "intervened"


DESIGN_KINDS = (Kind.COUNT, Kind.WEIGHT, Kind.SUBJECT, Kind.INTERVENED)


@dataclass(frozen=True)
class Declarations:
    """`orders` holds the labels of an ordinal column, lowest first, if they were given.

    `missing[name]` holds a column's codes for "missing", and `missing[None]` those of every column.
    """

    kinds: Mapping[str, Kind] = field(default_factory=dict)
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    missing: Mapping[str | None, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Any = None, missing: Any = None) -> Declarations:
        """From the arguments of `learn`, or the keys of a knowledge file.

        Examples
        --------
        >>> Declarations.of({"size": "ordinal:S<M<L"}, [-99, {"age": 999}]).to_dict()
        {'columns': {'size': ['S', 'M', 'L']}, 'missing': ['-99', {'age': ['999']}]}
        """
        if columns is not None and not isinstance(columns, Mapping):
            raise InputError(
                "'columns' must give each name a kind, such as {'zip': 'category'}; "
                f"found {reprlib.repr(columns)}."
            )
        read = {
            given_text(name, "columns"): _kind(str(name), kind)
            for name, kind in (columns or {}).items()
        }
        return cls(
            {name: kind for name, (kind, _) in read.items()},
            {name: order for name, (_, order) in read.items() if order},
            {} if missing is None else _missing(missing),
        )

    def __or__(self, later: Declarations) -> Declarations:
        """Both together. Where both give a column a kind, `later` holds."""
        codes = {
            name: tuple(dict.fromkeys(self.missing.get(name, ()) + later.missing.get(name, ())))
            for name in {**self.missing, **later.missing}
        }
        orders = {name: order for name, order in self.orders.items() if name not in later.kinds}
        return Declarations({**self.kinds, **later.kinds}, {**orders, **later.orders}, codes)

    def codes(self, name: str) -> tuple[str, ...]:
        """The declared codes of a column. An empty list of its own exempts it from the others."""
        own = self.missing.get(tidy(name))
        return () if own == () else tuple(dict.fromkeys(self.missing.get(None, ()) + (own or ())))

    def settles_codes(self, name: str) -> bool:
        """Whether the user has said all that is missing in the column, so that none is guessed."""
        return tidy(name) in self.missing or self.missing.get(None) == ()

    def to_dict(self) -> dict[str, Any]:
        columns = {
            name: list(self.orders[name]) if name in self.orders else kind.value
            for name, kind in self.kinds.items()
        }
        own = [{name: list(codes)} for name, codes in self.missing.items() if name is not None]
        shared = (list(self.missing[None]) or [""]) if None in self.missing else []
        stated = {"columns": columns, "missing": [*shared, *own]}
        return {key: value for key, value in stated.items() if value}


def is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def as_list(value: Any) -> list[Any]:
    return list(value) if is_list(value) else [value]


def suggestion(word: str, choices: Iterable[str]) -> str:
    folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.casefold(), folded, n=1)
    return f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""


def given_text(value: Any, key: str) -> str:
    if not isinstance(value, str | Number):
        raise InputError(f"Under {key!r}, {reprlib.repr(value)} is neither a name nor a value.")
    return tidy(str(value))


def _kind(name: str, given: Any) -> tuple[Kind, tuple[str, ...]]:
    if is_list(given) and not isinstance(given, set | frozenset):
        return Kind.ORDINAL, tuple(given_text(label, "columns") for label in given)
    word, _, order = str(given).partition(":")
    word = word.strip().lower()
    if word not in list(Kind) or (order and word != Kind.ORDINAL):
        raise InputError(
            f"Column {name!r} cannot be of the kind {given!r}.{suggestion(word, map(str, Kind))} "
            f"The kinds are {', '.join(Kind)}."
        )
    return Kind(word), tuple(map(tidy, order.split("<"))) if order else ()


def _missing(given: Any) -> dict[str | None, tuple[str, ...]]:
    found: dict[str | None, tuple[str, ...]] = {}
    for entry in as_list(given) or [""]:
        for name, codes in entry.items() if isinstance(entry, Mapping) else [(None, entry)]:
            key = None if name is None else given_text(name, "missing")
            texts = [given_text(code, "missing") for code in as_list(codes)]
            found[key] = tuple(dict.fromkeys((*found.get(key, ()), *filter(None, texts))))
    return found
