"""Whether a column of text holds numbers or dates, and in which notation."""

import re
from collections import defaultdict

import numpy as np

from confoundry.data import quantities
from confoundry.data.encoding.identifiers import MAX_CATEGORIES
from confoundry.data.encoding.names import names_codes, names_identifier
from confoundry.data.encoding.options import column_option, missing_option
from confoundry.data.encoding.values import Values
from confoundry.data.quantities import Notation, spell
from confoundry.data.text import DECLARABLE_MARKS
from confoundry.errors import InputError

MAX_LEVELS = 10  # of fractions and dates: so few are doses or waves, not measurements
MAX_TYPED_CODES = 30  # among more numbers, 2.5 beside 2.50 is a slip of typing
MOST = 0.8

# Among numbers these mean "no value". Among labels they may be one: "-" beside "+".
GAPS = DECLARABLE_MARKS | {"-", "--", ".", "..", "\u2013", "\u2014"}
_DECIMALS = re.compile(r"([+-]?\d+)(?:[.,](\d+))?", re.ASCII)
_CURRENCY = re.compile("[$€£¥₹]")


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
                names_identifier(name) or names_codes(name)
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

    Whole numbers that one export wrote as 1 and another as 1.0 are no such groups.
    """
    endings: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for match in filter(None, map(_DECIMALS.fullmatch, sorted(labels))):
        decimals = match[2] or ""
        endings[match[1].lstrip("+0"), decimals.rstrip("0")][decimals] = match[0]
    rivals = [group for group in endings.values() if len(group) > 1]
    as_floats = all(not fraction for _, fraction in endings) and all(
        set(group) == {"", "0"} for group in rivals
    )
    small = all(len(whole) <= 2 for whole, _ in endings)
    if as_floats and (small or 2 * len(rivals) > len(endings) > 1):
        return []
    return [list(group.values()) for group in rivals]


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
    typed = len(labels) > MAX_TYPED_CODES and not names_codes(name)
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
