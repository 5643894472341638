"""Blanks that another answer predicts. They mean "does not apply", which is a state."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from confoundry.data.bins import DEFAULT_BINS, bin_of, quantile_cuts
from confoundry.data.declarations import Kind
from confoundry.data.encoding.coding import binned
from confoundry.data.encoding.columns import Column, Skip, Treatment, kept_note, some
from confoundry.data.encoding.identifiers import MAX_CATEGORIES
from confoundry.data.encoding.names import names_batch
from confoundry.data.encoding.notations import MAX_LEVELS
from confoundry.data.encoding.source import Source
from confoundry.data.table import MAX_STATES, MISSING
from confoundry.data.text import tidy

type Mask = NDArray[np.bool_]

NOT_APPLICABLE = "(does not apply)"
ALWAYS = 0.98  # a few answer what they were not asked
MAX_OTHER_BLANKS = 0.3  # among those who were asked
MIN_SKIPPED = 15  # rows
MIN_NATS = 15
MAX_BINS = 40
_PROBE_ROWS, _END_ROWS, _GATES_AT_ONCE = 4000, 5, 64


def find_skips(columns: Mapping[str, Column], source: Source) -> dict[str, Column]:
    """The follow-up questions, each with its new state. One may be the gate of another."""
    kept = {name: columns[name] for name in sorted(columns) if columns[name].record.kept}
    blanks = {
        name: blank
        for name, column in kept.items()
        if source.declared.missing.get(tidy(name)) != ()
        and np.count_nonzero(blank := column.codes == MISSING) >= MIN_SKIPPED
    }
    rows = source.shuffled_rows[:_PROBE_ROWS]
    suspects = _screened(blanks, [c for c in kept.values() if _may_be_gate(c)], rows)
    found: dict[str, Column] = {}
    gates = set()
    for name in sorted(blanks, key=lambda name: np.count_nonzero(blanks[name])):
        # What is a gate already keeps its states, by which the other's rule is written.
        if name in gates:
            continue
        others = [found.get(gate, kept[gate]) for gate in suspects[name] if gate != name]
        others += [other for other in found.values() if other.name not in suspects[name]]
        rules = [(rule, gate) for gate in others if (rule := _rule(gate, blanks[name]))]
        if rules:
            skip, gate = max(rules, key=lambda r: (skipped(*r).sum(), r[1].name not in found))
            found[name] = _with_state(kept[name], skip, gate)
            gates.add(gate.name)
    return found


def skipped(skip: Skip, gate: Column) -> Mask:
    """The rows to which the question does not apply."""
    if not skip.asked:
        return np.isin(gate.codes, skip.states)
    assert gate.numbers is not None
    return (gate.numbers < skip.asked[0]) | (gate.numbers > skip.asked[1])


def filled(column: Column, gate: Column) -> Column:
    """The column with its first state in the blanks that do not apply."""
    assert column.record.skip is not None
    rows = skipped(column.record.skip, gate) & (column.codes == MISSING)
    return Column(column.record, np.where(rows, np.int16(0), column.codes))


def _may_be_gate(column: Column) -> bool:
    """A question that one wave or site left out has answers, and they are missing."""
    record = column.record
    by_design = record.kind is Kind.CONDITION or names_batch(record.name)
    return not (by_design or record.is_date) and len(record.labels) <= MAX_CATEGORIES


def _screened(
    blanks: Mapping[str, Mask], gates: list[Column], rows: NDArray[np.intp]
) -> dict[str, list[str]]:
    """For each column, the gates with states that are nearly all blank in these rows."""
    suspects: dict[str, list[str]] = {name: [] for name in blanks}
    names, probe = list(blanks), np.array([blank[rows] for blank in blanks.values()], np.float32)
    for start in range(0, len(gates) if blanks else 0, _GATES_AT_ONCE):
        some_gates = gates[start : start + _GATES_AT_ONCE]
        parts = [np.array(list(_regions(gate, rows)), np.float32) for gate in some_gates]
        regions, starts = np.concatenate(parts), np.cumsum([0, *map(len, parts[:-1])])
        n_blank = probe @ regions.T
        covered = np.add.reduceat(n_blank * (n_blank >= 0.9 * regions.sum(axis=1)), starts, axis=1)
        for name, gate in np.argwhere(covered >= _END_ROWS):
            if some_gates[gate].numbers is not None or covered[name, gate] >= probe[name].sum() / 3:
                suspects[names[name]].append(some_gates[gate].name)
    return suspects


def _regions(gate: Column, rows: NDArray[np.intp]) -> Iterator[Mask]:
    if gate.numbers is None:
        yield from gate.codes[rows] == np.arange(len(gate.record.labels))[:, None]
        return
    for numbers in (gate.numbers[rows], -gate.numbers[rows]):
        yield numbers <= np.sort(numbers)[min(2 * _END_ROWS, len(rows)) - 1]


def _rule(gate: Column, blank: Mask) -> Skip | None:
    known = gate.codes != MISSING
    if not (known & ~blank).any():
        return None
    if gate.numbers is not None:
        asked = gate.numbers[known & ~blank]
        skip, n_choices = Skip(gate.name, asked=(float(asked.min()), float(asked.max()))), 10
    else:
        n_choices = len(gate.record.labels)
        counts = np.bincount(gate.codes[known], minlength=n_choices)
        n_blank = np.bincount(gate.codes[known & blank], minlength=n_choices)
        states = np.flatnonzero((n_blank >= ALWAYS * counts) & (counts > 0))
        skip = Skip(gate.name, tuple(states.tolist()))
    rows = skipped(skip, gate)
    n_skipped, rate = np.count_nonzero(rows), blank[known].mean()
    if n_skipped < max(MIN_SKIPPED, np.count_nonzero(blank & known) / 2):
        return None
    others = np.count_nonzero(blank & known & ~rows) / max(1, int((known & ~rows).sum()))
    nats = -n_skipped * np.log(rate) - n_choices * np.log(2)
    return skip if others <= MAX_OTHER_BLANKS and nats >= MIN_NATS else None


def _with_state(column: Column, skip: Skip, gate: Column) -> Column:
    column = _as_states(column)
    record = column.record
    if len(record.labels) == MAX_STATES:
        return column
    if skip.asked:
        where = f"is outside {skip.asked[0]:g} to {skip.asked[1]:g}"
    else:
        where = f"is {some([gate.record.labels[state] for state in skip.states])}"
    labels = (NOT_APPLICABLE, *record.labels)
    note = record.note.replace(kept_note(len(record.labels)), kept_note(len(labels)), 1)
    note += f'; a blank means "does not apply" where {gate.name!r} {where}'
    record = replace(record, note=note, labels=labels, skip=skip)
    return filled(Column(record, column.codes + (column.codes != MISSING)), gate)


def _as_states(column: Column) -> Column:
    """No number can stand for "does not apply": rows that all hold one make a regression's
    evidence too strong. So a numeric follow-up gets bins, as fine as its answers can fill.
    """
    numbers = column.quantities()
    if (
        numbers is None
        or column.record.treatment is Treatment.BINS
        or column.record.kind is Kind.ORDINAL
    ):
        return column
    levels, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    n_bins = int(np.clip(np.sqrt(counts.sum()) / 4, DEFAULT_BINS, MAX_BINS))
    if column.numbers is None and len(levels) <= max(n_bins, MAX_LEVELS):
        return column
    # Bins that share out the cube root of the density leave the least variance within them, and
    # so the least for two effects to have in common. One outlier must not take the others' shares.
    widths = np.minimum(np.gradient(levels), np.ptp(np.quantile(levels, [0.25, 0.75])))
    cuts = quantile_cuts(levels, np.cbrt(counts) * np.cbrt(widths) ** 2, n_bins)
    return Column(binned(column.record, cuts), bin_of(numbers, cuts).astype(np.int16))
