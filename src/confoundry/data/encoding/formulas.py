"""Columns that others define: sums, means and differences, and products and ratios such as BMI.

A product is a sum of logarithms, so one search for exact linear relations finds both.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from confoundry.data.encoding.columns import Column, Treatment, some
from confoundry.data.encoding.names import names_contrast, names_product, names_score, names_total
from confoundry.data.encoding.options import column_option
from confoundry.data.encoding.relations import Floats, Relation, linear_relations
from confoundry.data.encoding.source import Source
from confoundry.errors import InputError

MIN_TOTAL_LEVELS = 4
MIN_EVENTS = 8
MAX_RATING_LEVELS = 25  # so few whole numbers were not rounded from anything
MAX_MISTYPED = 0.03  # of the rows
_PROBE_ROWS, _PROBE_CELLS = 5000, 10_000_000
_FLOAT32 = 1e-6  # the relative error of a number that was once stored in 32 bits
_REFITS = 5
_SLACK = 1.5  # the coefficients are estimates


@dataclass(frozen=True, eq=False)
class _Term:
    """A numeric column. `step` is the last place to which it is written; 0 if it is not rounded."""

    column: Column
    probe: Floats
    spread: float
    step: float

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_coded(self) -> bool:
        """Whether its numbers may be the mere codes of states."""
        return self.column.numbers is None and self.step == 1

    @property
    def n_levels(self) -> int:
        return len(self.probe if self.column.numbers is not None else self.column.record.labels)

    @property
    def is_named(self) -> bool:
        return names_total(self.name) or names_contrast(self.name) or names_score(self.name)

    @property
    def may_be_defined(self) -> bool:
        return self.n_levels >= (3 if self.is_named or self.step < 1 else MIN_TOTAL_LEVELS)


def find_formulas(columns: Mapping[str, Column], source: Source) -> dict[str, Column]:
    numeric = [columns[name] for name in sorted(columns) if columns[name].record.notation]
    size = min(_PROBE_ROWS * 4, _PROBE_CELLS // max(1, len(numeric)))
    rows = slice(max(_PROBE_ROWS, size))
    terms = [term for column in numeric if (term := _term(column, source.shuffled_rows[rows]))]
    # A relation is met at its last column, so those most like a result come last.
    terms.sort(key=lambda t: (t.may_be_defined, t.is_named, -t.step, t.spread))
    found: dict[str, Column] = {}
    for in_logs in (False, True):
        for defined, parts in _definitions([t for t in terms if t.name not in found], in_logs):
            if source.is_open(defined.name):
                note = f"left out: computed from {some(sorted(part.name for part in parts))}"
                found[defined.name] = Column.left_out(defined.name, Treatment.DERIVED, note)
    return found


def _term(column: Column, rows: NDArray[np.intp]) -> _Term | None:
    if (probe := column.quantities(rows)) is None:
        return None
    filled = probe[~np.isnan(probe)]
    if not len(filled) or np.abs(filled).max() > 1e100:
        return None
    for decimals in range(7):
        scaled = filled[:200] * 10**decimals
        if (np.abs(scaled - scaled.round()) <= np.minimum(0.01, _FLOAT32 * np.abs(scaled))).all():
            return _Term(column, probe, filled.std(), 10.0**-decimals)
    return _Term(column, probe, filled.std(), 0.0)


def _definitions(terms: list[_Term], in_logs: bool) -> Iterator[tuple[_Term, list[_Term]]]:
    if in_logs:
        terms = [term for term in terms if np.nanmin(term.probe) >= 0 and term.n_levels > 2]
    wanted = np.array([term.may_be_defined for term in terms], bool)
    if not wanted.any():
        return
    probes = np.array([_scaled(term.probe, in_logs) for term in terms])
    usable = np.ones(len(terms), bool)
    for relation in linear_relations(probes, wanted, usable):
        members = [terms[index] for index in relation.members]
        if (place := _defined(members, relation, in_logs)) is not None:
            usable[relation.members[place]] = False
            yield members[place], members[:place] + members[place + 1 :]


def _scaled(numbers: Floats, in_logs: bool) -> Floats:
    return np.log(np.where(numbers > 0, numbers, np.nan)) if in_logs else numbers


def _defined(members: list[_Term], relation: Relation, in_logs: bool) -> int | None:
    """The member that the others define, if the relation holds but for rounding and typos."""
    coded = all(term.is_coded for term in members)
    if len(members) == 2 and any(term.is_coded or term.column.record.is_date for term in members):
        return None  # a function of one column is a matter for `find_recodes`
    numbers = np.array([term.column.quantities() for term in members])
    values = _scaled(numbers, in_logs)
    complete = ~np.isnan(values).any(axis=0)
    numbers, values = numbers[:, complete], values[:, complete]
    rounding = np.array([[term.step / 2] for term in members])
    rounding[[t.is_coded and (coded or t.n_levels <= MAX_RATING_LEVELS) for t in members]] = 0
    errors = (rounding + _FLOAT32 * np.abs(numbers)) / (numbers if in_logs else 1) + 1e-12
    coefficients, residuals = _refitted(values, relation.coefficients, errors)
    allowed = _SLACK * np.abs(coefficients)[:, None] * errors
    if not (holds := np.abs(residuals) <= allowed.sum(axis=0)).all():
        # Among columns that are nearly always 0, any relation nearly always holds.
        if np.count_nonzero(~holds) > MAX_MISTYPED * min(len(holds), 4 * _n_events(numbers)):
            return None
        numbers, values, allowed = (part[:, holds] for part in (numbers, values, allowed))
        residuals = residuals[holds]
    reproduced = (np.abs(residuals) <= allowed + 1e-5 * values[-1].std()).all(axis=1)
    shares = np.abs(coefficients) * values.std(axis=1)
    place = _choose(members, coefficients, shares, reproduced, in_logs)
    return None if coded and not _is_total(members, place, numbers) else place


def _is_total(members: list[_Term], place: int, numbers: Floats) -> bool:
    """The states of a network's node can add up like this too, but seldom to a plain long sum."""
    is_sum = np.array_equal(2 * numbers[place], numbers.sum(axis=0))
    long = len(members) > 3 or members[place].n_levels > MAX_RATING_LEVELS
    # Events that are rare enough coincide by chance.
    common = _n_events(numbers) >= MIN_EVENTS
    return common and (members[place].is_named or (is_sum and long))


def _n_events(numbers: Floats) -> int:
    """The fewest rows in which one of the columns leaves its middle value."""
    return int((numbers != np.median(numbers, axis=1)[:, None]).sum(axis=1).min())


def _refitted(values: Floats, coefficients: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """Coefficients that sum the rows to nearly 0, with -1 for the last, and what is left over.

    Each fit goes without the rows that the last one missed by far more than it missed the rest.
    """
    rounding, sums = np.abs(coefficients) @ errors, coefficients @ values
    residuals, fitted = sums - np.median(sums), np.zeros(len(sums), bool)
    for _ in range(_REFITS):
        misses = np.abs(residuals) / rounding
        if np.array_equal(fitted, fitted := misses <= max(_SLACK, 6 * np.median(misses))):
            break
        weights = fitted / rounding
        centred = values - np.average(values, axis=1, weights=weights**2)[:, None]
        weighted = centred * weights
        scales = np.linalg.norm(weighted[:-1], axis=1) + 1e-300
        solution = np.linalg.lstsq(weighted[:-1].T / scales, weighted[-1])[0] / scales
        coefficients = np.append(solution, -1)
        residuals = coefficients @ centred
    return coefficients, residuals


def _choose(
    members: list[_Term],
    coefficients: Floats,
    shares: Floats,
    reproduced: NDArray[np.bool_],
    in_logs: bool,
) -> int:
    """Any member follows from the others. The result is told by its name, by being reproduced to
    its last digit, by having the most digits, or by varying most, as a total does.
    """
    signs = np.sign(coefficients)
    ranks = [
        (
            names_product(term.name, [other.name for other in members if other is not term]),
            names_contrast(term.name),
            names_total(term.name) and np.count_nonzero(signs == signs[place]) == 1,
            bool(reproduced[place]),
            -term.step / term.spread if reproduced[place] else 0,
        )
        for place, term in enumerate(members)
    ]
    best = [place for place, rank in enumerate(ranks) if rank == max(ranks)]
    if len(best) > 2 and in_logs and not np.allclose(np.abs(coefficients), 1, atol=0.01):
        names = sorted(members[place].name for place in best)
        raise InputError(
            f"One of the columns {', '.join(map(repr, names))} is computed from the others, and "
            "the values do not tell which. Leave it out, as with "
            f"{column_option(names[0], 'ignore')}."
        )
    return max(best, key=lambda place: ((shares[place] / shares.max()).round(6), place))
