"""Deciding what one column is, and giving each of its distinct values a state."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from confoundry.data import quantities
from confoundry.data.bins import bin_of, quantile_cuts
from confoundry.data.encoding.columns import Treatment, kept_note
from confoundry.data.encoding.spellings import StateKey, meaningful_case, state_key
from confoundry.data.encoding.values import Values
from confoundry.data.quantities import Notation, spell
from confoundry.data.table import MAX_STATES, MISSING
from confoundry.data.text import DECLARABLE_MARKS
from confoundry.errors import InputError

MAX_CATEGORIES = 100  # of whole numbers, and of labels however rare
MAX_LEVELS = 10  # of fractions and dates: so few are doses or waves, not measurements
MIN_ROWS_PER_LABEL = 10  # on average, in a column with more than MAX_CATEGORIES labels
MIN_ROWS_TO_JUDGE = 8  # in fewer rows, a variable may well never repeat a value
NEARLY_ALL = 0.95
MOST = 0.8

# Among numbers these mean "no value". Among labels they may be one: "-" beside "+".
_GAPS = DECLARABLE_MARKS | {"-", "--", ".", "..", "\u2013", "\u2014"}
_IDENTIFIER_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uid|uuid|key|index|identifier)$|^id[\W_]|^(?:row|no|nr|#)\.?$"
    r"|^unnamed: \d+$)|[a-z]I[dD]$"
)


@dataclass(frozen=True, eq=False)
class Coding:
    """`states[i]` is the state of the column's i-th distinct value."""

    treatment: Treatment
    note: str
    states: NDArray[np.integer] = field(default_factory=lambda: np.empty(0, np.intp))
    labels: tuple[str, ...] = ()
    cuts: tuple[float, ...] = ()
    notation: Notation | None = None


def choose_coding(name: str, values: Values, bins: int) -> Coding:
    if not len(values.counts):
        return Coding(Treatment.EMPTY, "left out: it has no values")
    notations = _notations(name, values)
    if not notations:
        return _code_labels(name, values)
    first, *others = (_code_quantities(name, values, notation, bins) for notation in notations)
    if not others or np.array_equal(
        values.read(notations[0]), values.read(notations[1]), equal_nan=True
    ):
        return first
    if not _same_groups(first, others[0]):
        raise InputError(_ambiguity(name, values, notations))
    # Both readings give one graph. Labels as typed are right under either.
    if first.treatment is Treatment.BINS:
        return replace(first, note=f"{first.note} (read with the {first.notation})")
    return _code_labels(name, values)


def _notations(name: str, values: Values) -> list[Notation]:
    """The ways to read the column as numbers or dates; none if it holds labels."""
    if values.quantities is not None:
        return [values.notation]
    labels = [label for label in values.labels if label not in _GAPS]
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
            if _are_measurements(labels, kind) and not _IDENTIFIER_NAME.search(name):
                raise InputError(_misfit(name, kind, min(misfits)))
    return []


def _are_long_codes(labels: list[str]) -> bool:
    """Whole numbers too long for a float, which would merge neighbours."""
    return all(map(str.isdigit, labels)) and max(map(len, labels)) > 15


def _are_measurements(labels: list[str], kind: str) -> bool:
    """Whether the column would be cut into bins, were it not for a few words in it."""
    if len(labels) > MAX_CATEGORIES or kind == "dates":
        return len(labels) > MAX_LEVELS
    return sum(quantities.number(label) % 1 > 0 for label in labels) > MAX_LEVELS


def _code_labels(name: str, values: Values) -> Coding:
    counts = values.counts.tolist()
    n_filled = sum(counts)
    # Spares a million identifiers the work below: no merging could leave few enough states.
    if len(counts) > MAX_STATES:
        n_distinct = len({label.casefold() for label in values.labels})
        if n_distinct > 10 * MAX_STATES and (left_out := _not_labels(name, values, n_distinct)):
            return left_out
    cased = meaningful_case(values.labels)
    keys = [state_key(label, cased) for label in values.labels]
    spellings: dict[StateKey, Counter[str]] = defaultdict(Counter)
    for key, label, count in zip(keys, values.labels, counts, strict=True):
        spellings[key][label] += count
    state_of = {key: state for state, key in enumerate(sorted(spellings))}
    labels = tuple(min(spellings[key].items(), key=lambda s: (-s[1], s[0]))[0] for key in state_of)
    if len(labels) == 1:
        return _constant(labels[0], n_filled < len(values.rows))
    if left_out := _not_labels(name, values, len(labels)):
        return left_out
    merged = [" = ".join(sorted(spellings[key])) for key in state_of if len(spellings[key]) > 1]
    folds = Counter(folded for folded, _ in state_of)
    apart = [label for label, key in zip(labels, state_of, strict=True) if folds[key[0]] > 1]
    note = (
        kept_note(len(labels))
        + _remark("spellings merged", merged)
        + _remark("told apart by letter case", apart)
        + _remark("declared a category, so not missing", sorted(DECLARABLE_MARKS & {*labels}))
    )
    return Coding(Treatment.CATEGORIES, note, np.array([state_of[key] for key in keys]), labels)


def _remark(what: str, examples: list[str]) -> str:
    return f"; {what}: {', '.join(examples[:3])}{', ...' * (len(examples) > 3)}" if examples else ""


def _not_labels(name: str, values: Values, n_distinct: int) -> Coding | None:
    """Why a column of text is no variable, if it is none."""
    n_filled = int(values.counts.sum())
    tally = _tally(n_distinct, n_filled)
    judged = n_filled >= MIN_ROWS_TO_JUDGE
    if n_distinct > n_filled / 2 and (judged or n_filled < len(values.rows) / 2):
        n_spaces = sum(label.count(" ") for label in values.labels)
        if n_spaces >= 3 * len(values.labels):
            return Coding(Treatment.TEXT, f"left out: free text ({tally})")
    if n_distinct >= NEARLY_ALL * n_filled and (judged or _IDENTIFIER_NAME.search(name)):
        return Coding(Treatment.IDENTIFIER, f"left out: an identifier ({tally})")
    if n_distinct > MAX_CATEGORIES and _IDENTIFIER_NAME.search(name):
        return Coding(Treatment.IDENTIFIER, f"left out: an identifier ({tally})")
    if n_distinct > max(MAX_CATEGORIES, min(MAX_STATES, n_filled / MIN_ROWS_PER_LABEL)):
        return Coding(Treatment.TEXT, f"left out: too many labels ({tally}); group them to use it")
    return None


def _code_quantities(name: str, values: Values, notation: Notation, bins: int) -> Coding:
    numbers = values.read(notation)
    valid = ~np.isnan(numbers)
    if not valid.all() and (wrong := {values.labels[i] for i in np.flatnonzero(~valid)} - _GAPS):
        if len(numbers) <= MAX_LEVELS:  # such as the version 13.14.15
            return _code_labels(name, values)
        raise InputError(_misfit(name, f"dates ({notation})", min(wrong)))
    levels, level_of = np.unique(numbers[valid], return_inverse=True)
    counts = np.bincount(level_of, values.counts[valid])
    n_filled = int(counts.sum())
    if len(levels) == 1:
        return _constant(spell(levels[0], notation), n_filled < len(values.rows))
    whole = not notation.is_date and bool((levels == np.floor(levels)).all())
    if whole and _numbers_identify(name, levels, n_filled):
        note = f"left out: an identifier ({_tally(len(levels), n_filled)})"
        return Coding(Treatment.IDENTIFIER, note)
    if len(levels) <= (MAX_CATEGORIES if whole else max(MAX_LEVELS, bins)):
        states = np.full(len(numbers), MISSING)
        states[valid] = level_of
        labels = tuple(spell(level, notation) for level in levels.tolist())
        return Coding(Treatment.CATEGORIES, kept_note(len(labels)), states, labels, (), notation)
    cuts = quantile_cuts(levels, counts, bins)
    ends = [spell(cut, notation) for cut in cuts]
    middle = (f"({low}, {high}]" for low, high in pairwise(ends))
    labels = (f"<= {ends[0]}", *middle, f"> {ends[-1]}")
    kind = "dates" if notation.is_date else "continuous"
    note = f"{kind}, cut into {len(labels)} quantile bins at {', '.join(ends)}"
    return Coding(Treatment.BINS, note, bin_of(numbers, cuts), labels, cuts, notation)


def _numbers_identify(name: str, levels: NDArray[np.float64], n_filled: int) -> bool:
    """Incomes never repeat either, so it takes a telling name or a counter's close spacing."""
    unique = len(levels) >= NEARLY_ALL * n_filled
    if _IDENTIFIER_NAME.search(name) and (len(levels) > MAX_CATEGORIES or unique):
        # A price index or a body mass index is a measurement.
        return not re.search(r".index$", name, re.IGNORECASE) or _is_counter(levels, unique)
    return _is_counter(levels, unique)


def _is_counter(levels: NDArray[np.float64], unique: bool) -> bool:
    span = levels[-1] - levels[0] + 1
    if len(levels) < MIN_ROWS_TO_JUDGE:
        return bool(unique and len(levels) >= 5 and span == len(levels))
    # A counter may have lost rows. Measurements in so narrow a range would often repeat.
    return bool(unique and span <= len(levels) * (1.5 if len(levels) <= MAX_CATEGORIES else 4))


def _constant(label: str, has_blanks: bool) -> Coding:
    note = f"left out: its only value is {label!r}"
    if has_blanks:
        note += " (if its blanks mean something, such as 'no', write that in)"
    return Coding(Treatment.CONSTANT, note)


def _same_groups(first: Coding, second: Coding) -> bool:
    if first.treatment != second.treatment:
        return False
    pairs = set(zip(first.states.tolist(), second.states.tolist(), strict=True))
    return len(pairs) == len(set(first.states.tolist())) == len(set(second.states.tolist()))


def _tally(n_distinct: int, n_filled: int) -> str:
    return f"{n_distinct:,} different values in {n_filled:,} rows"


def _misfit(name: str, kind: str, label: str) -> str:
    return (
        f"Column {name!r} holds {kind}, but also {label[:60]!r}. "
        "Correct such cells, or empty them if the value is unknown."
    )


def _ambiguity(name: str, values: Values, notations: list[Notation]) -> str:
    first, second = (values.read(notation) for notation in notations)
    at = min(np.flatnonzero(np.abs(first - second) > 0), key=values.labels.__getitem__)
    remedy = "dates as year-month-day" if notations[0].is_date else "no thousands separators"
    return (
        f"Column {name!r} is ambiguous: {values.labels[at]!r} may be "
        f"{spell(first[at], notations[0])} or {spell(second[at], notations[1])}. "
        f"Save the table as Excel or Parquet, or write {remedy}."
    )
