"""Deciding what one column is, and giving each of its rows a state or a number."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import compress, pairwise

import numpy as np
from numpy.typing import NDArray

from confoundry.data.bins import DEFAULT_BINS, bin_of, quantile_cuts
from confoundry.data.declarations import Kind
from confoundry.data.encoding.columns import (
    DATES_NOTE,
    NUMBERS_NOTE,
    Column,
    ColumnRecord,
    Treatment,
    kept_note,
    some,
)
from confoundry.data.encoding.identifiers import MAX_CATEGORIES, not_labels, not_numbers
from confoundry.data.encoding.names import names_code
from confoundry.data.encoding.notations import (
    GAPS,
    MAX_LEVELS,
    ambiguity,
    check_one_meaning,
    find_notations,
    misfit,
    rival_spellings,
    without_unit,
)
from confoundry.data.encoding.orders import ordered_states
from confoundry.data.encoding.spellings import StateKey, fold, meaningful_case, state_key
from confoundry.data.encoding.values import Values
from confoundry.data.quantities import Notation, is_number, spell
from confoundry.data.table import MAX_STATES, MISSING
from confoundry.data.text import DECLARABLE_MARKS
from confoundry.errors import InputError


@dataclass(frozen=True)
class Request:
    """What the user said of a column. Without a `kind`, its values decide."""

    name: str
    n_rows: int
    kind: Kind | None = None
    order: tuple[str, ...] = ()
    bins: int | None = None


def code_column(request: Request, values: Values) -> Column:
    if not values.n_filled:
        return _empty(request)
    if request.order or request.kind in (Kind.CATEGORY, Kind.CONDITION):
        return _code_labels(request, _as_categories(values))
    values = without_unit(
        request.name, values, 1 if request.kind is Kind.NUMBER else MAX_LEVELS + 1
    )
    notations = find_notations(request.name, values)
    if not notations:
        if request.kind is Kind.NUMBER:
            raise _no_numbers(request.name, values.labels)
        return _code_labels(request, values)
    if request.kind is None:
        check_one_meaning(request.name, values.labels, notations[-1])
    first, *others = (_code_quantities(request, values, notation) for notation in notations)
    if not others or np.array_equal(
        values.read(notations[0]), values.read(notations[1]), equal_nan=True
    ):
        return first
    if not _same_variable(first, others[0]):
        raise ambiguity(request.name, values, notations)
    # Both readings give one graph. Labels as typed are right under either.
    if first.record.cuts:
        return replace(first, record=first.record.remarked(f"read with the {notations[0]}"))
    return _code_labels(request, values)


def finite(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """With each infinity at the nearest finite number, which keeps the order."""
    if not np.isinf(numbers).any():
        return numbers
    others = numbers[np.isfinite(numbers)]
    return numbers.clip(others.min(), others.max()) if len(others) else np.sign(numbers)


def _as_categories(values: Values) -> Values:
    values = values.as_labels()
    are_numbers = all(label in GAPS or is_number(label) for label in values.labels)
    return values.without_labels(GAPS) if are_numbers and {*values.labels} - GAPS else values


def _code_labels(request: Request, values: Values) -> Column:
    name = request.name
    # Spares a million identifiers the work below: no merging could leave few enough states.
    n_distinct = len({label.casefold() for label in values.labels})
    if n_distinct > 10 * MAX_STATES and (left_out := _too_many(request, values, n_distinct)):
        return left_out
    cased = meaningful_case(values.labels)
    cased |= {fold(group[0]) for group in rival_spellings(values.labels)}
    keys = [state_key(label, cased) for label in values.labels]
    spellings: dict[StateKey, Counter[str]] = defaultdict(Counter)
    for key, label, count in zip(keys, values.labels, values.counts.tolist(), strict=True):
        spellings[key][label] += count
    states = sorted(spellings)
    labels = [min(spellings[key].items(), key=lambda s: (-s[1], s[0]))[0] for key in states]
    if len(labels) == 1:
        return _constant(request, labels[0], values.n_filled)
    if left_out := _too_many(request, values, len(labels)):
        return left_out
    note = kept_note(len(labels)) + _spelling_remarks(states, labels, spellings)
    if request.kind is Kind.ORDINAL:
        order = ordered_states(name, labels, request.order)
        states, labels = [states[i] for i in order], [labels[i] for i in order]
    state_of = {key: state for state, key in enumerate(states)}
    kind = request.kind or Kind.CATEGORY
    record = ColumnRecord(name, Treatment.CATEGORIES, note, kind, tuple(labels))
    return Column(record, values.spread(np.array([state_of[key] for key in keys])))


def _spelling_remarks(
    states: list[StateKey], labels: list[str], spellings: dict[StateKey, Counter[str]]
) -> str:
    folds = Counter(folded for folded, _ in states)
    apart = [
        (label, key[0]) for label, key in zip(labels, states, strict=True) if folds[key[0]] > 1
    ]
    remarks = {
        "spellings merged": [
            " = ".join(sorted(spellings[key])) for key in states if len(spellings[key]) > 1
        ],
        "told apart by letter case": [label for label, (is_word, _) in apart if is_word],
        "told apart as codes": [label for label, (is_word, _) in apart if not is_word],
        "a label, and not missing": sorted(DECLARABLE_MARKS & {*labels}),
    }
    return "".join(f"; {what}: {some(found)}" for what, found in remarks.items() if found)


def _too_many(request: Request, values: Values, n_distinct: int) -> Column | None:
    if request.kind is None:
        return not_labels(request.name, values, n_distinct, request.n_rows)
    if n_distinct > MAX_STATES:
        raise InputError(
            f"Column {request.name!r} has {n_distinct:,} different values, and a variable can have "
            f"{MAX_STATES:,} categories at most. Group them, or give it another kind."
        )
    return None


def _code_quantities(request: Request, values: Values, notation: Notation) -> Column:
    name, numbers = request.name, values.read(notation)
    if values.labels and (wrong := {*compress(values.labels, np.isnan(numbers))} - GAPS):
        if len(numbers) <= MAX_LEVELS and request.kind is not Kind.NUMBER:  # the version 13.14.15
            return _code_labels(request, values)
        raise misfit(name, f"dates ({notation})", min(wrong))
    levels, counts = values.tally(numbers)
    n_filled = int(counts.sum())
    if len(levels) == 1:
        return _constant(request, spell(levels[0], notation), n_filled)
    whole = not notation.is_date and bool((levels == np.floor(levels)).all())
    if whole and request.kind is None and (identifier := not_numbers(name, levels, n_filled)):
        return identifier
    any_levels = whole or request.kind is Kind.ORDINAL
    most = MAX_CATEGORIES if any_levels else max(MAX_LEVELS, request.bins or 0)
    like_codes = not notation.is_date and (whole or 2 * len(levels) <= n_filled)
    if len(levels) > most and request.kind is None and like_codes and names_code(name):
        return _code_labels(request, _as_categories(values))
    if len(levels) > most or request.kind is Kind.NUMBER:
        cuts = quantile_cuts(levels, counts, request.bins or DEFAULT_BINS)
        return _code_measurements(request, values, numbers, notation, cuts)
    labels = tuple(spell(level, notation) for level in levels.tolist())
    kind = request.kind or Kind.CATEGORY
    record = ColumnRecord(name, Treatment.CATEGORIES, kept_note(len(labels)), kind, labels)
    states = np.where(np.isnan(numbers), MISSING, np.searchsorted(levels, numbers))
    return Column(replace(record, notation=notation), values.spread(states))


def _code_measurements(
    request: Request,
    values: Values,
    numbers: NDArray[np.float64],
    notation: Notation,
    cuts: tuple[float, ...],
) -> Column:
    note = DATES_NOTE if notation.is_date else NUMBERS_NOTE
    labels = _bin_labels(cuts, notation)
    record = ColumnRecord(
        request.name, Treatment.NUMBERS, note, Kind.NUMBER, labels, cuts, notation
    )
    codes = values.spread(bin_of(numbers, cuts))
    if request.bins:
        record = binned(record, cuts)
    if (bounded := finite(numbers)) is not numbers and not request.bins:
        record = record.remarked("an infinite value counts as the nearest finite one")
    return Column(record, codes, values.spread_numbers(bounded))


def binned(record: ColumnRecord, cuts: tuple[float, ...]) -> ColumnRecord:
    """The record of a numeric column whose bins take the place of its numbers."""
    assert record.notation is not None
    labels, ends = _bin_labels(cuts, record.notation), [spell(c, record.notation) for c in cuts]
    what = f"{'dates' if record.is_date else 'continuous'}, cut into {len(labels)} bins"
    note = "; ".join([f"{what} at {some(ends, 4)}", *record.note.split("; ")[1:]])
    return replace(
        record, note=note, labels=labels, cuts=cuts, treatment=Treatment.BINS, kind=Kind.NUMBER
    )


def _bin_labels(cuts: tuple[float, ...], notation: Notation) -> tuple[str, ...]:
    ends = [spell(cut, notation) for cut in cuts]
    return (f"<= {ends[0]}", *(f"({low}, {high}]" for low, high in pairwise(ends)), f"> {ends[-1]}")


def _empty(request: Request) -> Column:
    return Column.left_out(request.name, Treatment.EMPTY, "left out: it has no values")


def _constant(request: Request, label: str, n_filled: int) -> Column:
    note = f"left out: its only value is {label!r}"
    if n_filled < request.n_rows:
        note += " (if its blanks mean something, such as 'no', write that in)"
    return Column.left_out(request.name, Treatment.CONSTANT, note)


def _no_numbers(name: str, labels: list[str]) -> InputError:
    word = min((label for label in labels if not is_number(label)), default=labels[0])
    return InputError(
        f"Column {name!r} cannot be a number: it holds {word[:60]!r}. Correct such cells, name "
        "them with --missing, or give the column another kind."
    )


def _same_variable(first: Column, second: Column) -> bool:
    """Whether the two differ only in their unit, or in the names of their states."""
    if first.record.treatment != second.record.treatment:
        return False
    if first.record.treatment is Treatment.NUMBERS:
        assert first.numbers is not None and second.numbers is not None
        one, other = (c / np.nanmax(np.abs(c)) for c in (first.numbers, second.numbers))
        return np.allclose(one, other, equal_nan=True)
    pairs = np.unique([first.codes, second.codes], axis=1)
    return pairs.shape[1] == len(set(pairs[0].tolist())) == len(set(pairs[1].tolist()))
