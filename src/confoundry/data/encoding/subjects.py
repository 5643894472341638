"""A column that says which rows belong to one subject."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from confoundry.data.declarations import Kind
from confoundry.data.encoding.columns import Column, Treatment
from confoundry.data.encoding.design import design_column, subjects_of
from confoundry.data.encoding.identifiers import MAX_CATEGORIES
from confoundry.data.encoding.names import names_identifier, names_subject
from confoundry.data.encoding.source import Source

MIN_SUBJECTS = 20  # fewer can be the states of a variable, which explains their likeness as well
MAX_MEAN_ROWS = 25  # of a subject without a telling name; larger groups are sites or countries
ALIKE, CONSTANT = 0.2, 0.98  # agreement between two rows of a subject, beyond chance
_MAX_PAIRS, _MAX_COMPARED = 5000, 100


@dataclass(frozen=True)
class _Groups:
    """The rows that share a value of one column, and how alike they are in each other column.

    A column is `constant` only if it jumps about from group to group, as a recode does not.
    """

    sizes: NDArray[np.intp]
    agreement: NDArray[np.float64]
    constant: NDArray[np.bool_]

    @property
    def clustering(self) -> float:
        return float(np.sort(self.agreement)[-2:].prod() * (self.sizes.mean() - 1))

    @property
    def alike(self) -> bool:
        return bool(
            self.sizes.sum() - len(self.sizes) >= MIN_SUBJECTS
            and (self.agreement > ALIKE).sum() > 1
        )


def find_subject(columns: Mapping[str, Column], source: Source) -> dict[str, Column]:
    """Of several such columns, the one whose rows are most alike."""
    if any(column.record.kind in (Kind.SUBJECT, Kind.COUNT) for column in columns.values()):
        return {}
    variables = [columns[name] for name in sorted(columns) if columns[name].record.kept]
    found = {}
    for name in sorted(filter(source.is_open, columns)):
        if (keys := _keys(columns[name], source)) is None:
            continue
        sizes = np.unique(keys[~np.isnan(keys)], return_counts=True)[1]
        if _may_be_subjects(columns[name], keys, sizes):
            others = [column for column in variables[:_MAX_COMPARED] if column.name != name]
            groups = _compare(keys, sizes, others)
            if _are_subjects(columns[name], groups, keys):
                found[name] = groups
    if not found:
        return {}
    name = max(found, key=lambda name: found[name].clustering)
    reason = f"{len(found[name].sizes):,} subjects in {source.n_rows:,} rows"
    return {name: design_column(name, Kind.SUBJECT, reason)}


def _keys(column: Column, source: Source) -> NDArray[np.number] | None:
    """Each row's value, if the column is of a sort that may name subjects."""
    record = column.record
    if record.treatment in (Treatment.IDENTIFIER, Treatment.TEXT):
        return subjects_of(source.cells[column.name])
    if not record.kept or (column.numbers is None and len(record.labels) < MIN_SUBJECTS):
        return None
    if record.notation is None:
        return np.where(column.codes < 0, np.nan, column.codes)
    if record.notation.is_date or any(cut % 1 for cut in record.cuts):
        return None
    numbers = column.quantities()
    return None if numbers is None or (numbers % 1 > 0).any() else numbers


def _may_be_subjects(column: Column, keys: NDArray[np.number], sizes: NDArray[np.intp]) -> bool:
    if sizes.max() == 1:
        return False
    if not column.record.kept or names_subject(column.name):
        return True
    # Numbers that were issued follow each other, or are all of one length.
    low, high = np.nanmin(keys), np.nanmax(keys)
    of_one_length = low >= 1000 and len(f"{low:.0f}") == len(f"{high:.0f}")
    issued = _are_consecutive(keys, sizes) or of_one_length or names_identifier(column.name)
    sized = sizes.mean() <= MAX_MEAN_ROWS or np.ptp(sizes) == 0
    return bool(len(sizes) >= MIN_SUBJECTS and issued and sized)


def _are_consecutive(keys: NDArray[np.number], sizes: NDArray[np.intp]) -> bool:
    return bool(np.nanmax(keys) - np.nanmin(keys) < 1.5 * len(sizes))


def _compare(keys: NDArray[np.number], sizes: NDArray[np.intp], others: list[Column]) -> _Groups:
    order = np.argsort(keys)[: sizes.sum()]
    same = keys[order[1:]] == keys[order[:-1]]
    within, between = (
        np.stack([order[:-1][which], order[1:][which]])[:, :: 1 + which.sum() // _MAX_PAIRS]
        for which in (same, ~same)
    )
    agreement, constant = np.zeros(len(others)), np.zeros(len(others), bool)
    for place, column in enumerate(others):
        first, second = column.codes[within]
        chance = np.sum((np.bincount(first + 1) / len(first)) ** 2)
        if chance < 0.9:
            agreement[place] = max(0, (np.mean(first == second) - chance) / (1 - chance))
            jumps = np.count_nonzero(np.subtract(*column.codes[between]))
            erratic = jumps >= (1 - chance) / 2 * between.shape[1]
            constant[place] = agreement[place] >= CONSTANT and erratic
    return _Groups(sizes, agreement, constant)


def _are_subjects(column: Column, groups: _Groups, keys: NDArray[np.number]) -> bool:
    named = names_subject(column.name) or names_identifier(column.name)
    if not column.record.kept:
        return named or groups.alike
    if names_subject(column.name):
        return True
    if not groups.alike or named:
        return groups.alike
    if groups.constant.all() and not _are_consecutive(keys, groups.sizes):
        return False  # a measurement in rows that were copied
    small, even = groups.sizes.mean() <= MAX_MEAN_ROWS, np.ptp(groups.sizes) == 0
    if even and (groups.constant.any() or (small and len(groups.sizes) > MAX_CATEGORIES)):
        return True
    return bool(small and groups.constant.sum() >= max(2, len(groups.constant) / 2))
