"""Whether a column of text holds numbers or dates, and in which notation."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from confoundry.data import quantities
from confoundry.data.encoding.identifiers import MAX_CATEGORIES
from confoundry.data.encoding.names import mentions_code, names_identifier
from confoundry.data.encoding.options import column_option, missing_option
from confoundry.data.encoding.values import Values
from confoundry.data.quantities import Notation, spell
from confoundry.data.text import DECLARABLE_MARKS
from confoundry.errors import InputError

MAX_LEVELS = 10  # of fractions and dates: so few are doses or waves, not measurements
MAX_TYPED_CODES = 30  # among more numbers, 2.5 beside 2.50 is a slip of typing
MAX_UNITS = 4  # more words after numbers are no units
MOST = 0.8

# Among numbers these mean "no value". Among labels they may be one: "-" beside "+".
GAPS = DECLARABLE_MARKS | {"-", "--", ".", "..", "\u2013", "\u2014"}
_DECIMALS = re.compile(r"([+-]?\d+)(?:[.,](\d+))?", re.ASCII)
_WITH_UNIT = re.compile(r"([-+\u2212\d.,]*\d) ?((?:[^\W\d_]|°)(?:[^\W\d_]|[/²³]){0,9}[23]?)")
_CURRENCY = re.compile("[$€£¥₹]")


def without_unit(name: str, values: Values, min_levels: int) -> Values:
    """Numbers that all carry one unit, as in `70.5 kg`, without it, if there are enough of them."""
    labels = [label for label in values.labels if label not in GAPS]
    if len(labels) < min_levels or not all(map(_WITH_UNIT.fullmatch, labels)):
        return values
    matches = [_WITH_UNIT.fullmatch(label) for label in values.labels]
    units = sorted({match[2].casefold() for match in matches if match})
    if len(units) == 1:
        return replace(values, labels=[match[1] if match else "-" for match in matches])
    if 1 < len(units) <= MAX_UNITS and len(labels) > MAX_CATEGORIES and " " in min(labels):
        raise InputError(
            f"Column {name!r} holds numbers in {' and in '.join(units)}. Convert them to one unit, "
            f"or give {column_option(name, 'ignore')}."
        )
    return values


def find_notations(name: str, values: Values) -> list[Notation]:
    """The ways to read the column as numbers or dates; none if it holds labels."""
    if values.quantities is not None:
        return [values.notation]
    labels = [label for label in values.labels if label not in GAPS]
    if not labels or _are_long_codes(labels):
        return []
    for fits, notations, kind in (
        (quantities.is_number, quantities.number_notations, "numbers"),
        (quantities.is_date, quantities.date_notations, "dates"),
    ):
        misfits = []
        for label in labels:
            if not fits(label):
                misfits.append(label)
                if len(misfits) > (1 - MOST) * len(labels):
                    break
        else:
            if not misfits:
                return notations(labels)
            if _are_measurements(labels, kind) and not (
                names_identifier(name) or mentions_code(name)
            ):
                raise misfit(name, kind, min(misfits))
    return []


def _are_long_codes(labels: list[str]) -> bool:
    """Whole numbers too long for a float, which would merge neighbours."""
    return all(map(str.isdigit, labels)) and max(map(len, labels)) > 15


def _are_measurements(labels: list[str], kind: str) -> bool:
    """Whether the column would be numeric, were it not for a few words in it."""
    if len(labels) > MAX_CATEGORIES or kind == "dates":
        return len(labels) > MAX_LEVELS
    return sum(quantities.number(label) % 1 > 0 for label in labels) > MAX_LEVELS


def rival_spellings(labels: list[str]) -> list[list[str]]:
    """Groups of labels that are one number but may be several codes, such as 1.1 and 1.10.

    A small whole number written as 1 and as 1.0 is no such group, nor are larger ones if a second
    export evidently wrote them all as floats.
    """
    endings: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for match in filter(None, map(_DECIMALS.fullmatch, sorted(labels))):
        decimals = match[2] or ""
        endings[match[1].lstrip("+0"), decimals.rstrip("0")][decimals] = match[0]
    floats = [key for key, group in endings.items() if set(group) == {"", "0"}]
    exported = 2 * len(floats) > len(endings) > 1 and not any(fraction for _, fraction in endings)
    return [
        list(group.values())
        for key, group in endings.items()
        if len(group) > 1 and not (set(group) == {"", "0"} and (exported or len(key[0]) <= 2))
    ]


def check_one_meaning(name: str, labels: list[str], notation: Notation) -> None:
    """Refuse to read as numbers what that would merge."""
    options = f"{column_option(name, 'category')} or {column_option(name, 'number')}"
    if len(signs := sorted(set(_CURRENCY.findall("".join(labels))))) > 1:
        raise InputError(
            f"Column {name!r} holds amounts in {' and in '.join(signs)}. Convert them to one "
            f"currency. To keep them apart as labels, or to ignore the signs, give {options}."
        )
    rivals = [
        group
        for group in rival_spellings(labels)
        if len(set(quantities.read_quantities(group, notation))) < len(group)  # 1,000 is not 1
    ]
    typed = len(labels) > MAX_TYPED_CODES and not mentions_code(name)
    if rivals and not (typed and max(map(len, rivals)) == 2):
        first, second, *_ = max(rivals, key=len)
        raise InputError(
            f"Column {name!r} holds {first!r} and {second!r}, which may be two codes or one "
            f"number. Say which with {options}."
        )


def misfit(name: str, kind: str, label: str) -> InputError:
    return InputError(
        f"Column {name!r} holds {kind}, but also {label[:60]!r}. Correct such cells or, if the "
        f"value is unknown, give {missing_option(name, [label[:60]])}."
    )


def ambiguity(name: str, values: Values, notations: list[Notation]) -> InputError:
    first, second = (values.read(notation) for notation in notations)
    at = min(np.flatnonzero(np.abs(first - second) > 0), key=values.labels.__getitem__)
    remedy = "dates as year-month-day" if notations[0].is_date else "no thousands separators"
    return InputError(
        f"Column {name!r} is ambiguous: {values.labels[at]!r} may be "
        f"{spell(first[at], notations[0])} or {spell(second[at], notations[1])}. "
        f"Save the table as Excel or Parquet, or write {remedy}."
    )
