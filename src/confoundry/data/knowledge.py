"""What the user knows before learning: arcs, time tiers and what the columns are."""

import graphlib
import os
import reprlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from confoundry.data.constraints import Constraints
from confoundry.data.declarations import (
    Declarations,
    Kind,
    as_list,
    given_text,
    is_list,
    suggestion,
)
from confoundry.data.encoding.columns import ColumnRecord
from confoundry.data.text import tidy
from confoundry.errors import InputError

GRAPH_KEYS = ("forbidden", "required", "tiers")
KEYS = (*GRAPH_KEYS, "columns", "missing")

type Arc = tuple[str, str]


@dataclass(frozen=True, init=False)
class Knowledge:
    """Constraints on the graph, by column name. A contradiction raises `InputError`.

    Parameters
    ----------
    forbidden, required
        Arcs, each a pair (cause, effect) or the text "cause -> effect". Forbidding an arc forbids
        neither the reverse arc nor a confounder of the two.
    tiers
        Groups of names, the earliest first. No variable causes one of an earlier tier.
    columns, missing
        The kinds of columns and the codes for a missing value, as `learn` takes them.

    Examples
    --------
    >>> knowledge = Knowledge(required=["smoking -> cancer"], tiers=[["age"], ["smoking"]])
    >>> knowledge.resolve(["age", "smoking", "cancer"]).tiers.tolist()
    [0, 1, -1]
    """

    forbidden: tuple[Arc, ...]
    required: tuple[Arc, ...]
    tiers: tuple[tuple[str, ...], ...]
    declarations: Declarations = field(hash=False)

    def __init__(
        self,
        forbidden: Iterable[Any] = (),
        required: Iterable[Any] = (),
        tiers: Iterable[Any] = (),
        columns: Mapping[str, Any] | None = None,
        missing: Any = None,
    ) -> None:
        object.__setattr__(self, "declarations", Declarations.of(columns, missing))
        object.__setattr__(self, "forbidden", _arcs(forbidden, "forbidden"))
        object.__setattr__(self, "required", _arcs(required, "required"))
        object.__setattr__(self, "tiers", _tiers(tiers))
        if both := sorted(set(self.required) & set(self.forbidden)):
            raise _contradiction(f"{_path(both[0])} is both required and forbidden")
        _check_chains(self.required, self.tiers)

    @classmethod
    def from_dict(cls, content: Mapping[str, Any]) -> Knowledge:
        if not isinstance(content, Mapping):
            raise InputError(
                f"The knowledge must have the keys {', '.join(KEYS)}, or some of them; "
                f"found {reprlib.repr(content)}."
            )
        for key in content:
            if key not in KEYS:
                raise InputError(
                    f"The knowledge has the unknown key {key!r}.{suggestion(str(key), KEYS)} "
                    f"The keys are {', '.join(KEYS)}."
                )
        return cls(**content)

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Knowledge:
        """Read a YAML file whose keys are the arguments of this class."""
        from confoundry.data.knowledge_file import read_yaml

        return cls.from_dict(read_yaml(Path(path)))

    def to_dict(self) -> dict[str, Any]:
        graph = {key: [list(names) for names in getattr(self, key)] for key in GRAPH_KEYS}
        return graph | self.declarations.to_dict()

    @property
    def variables(self) -> tuple[str, ...]:
        """The names in its arcs and tiers."""
        groups = (*self.forbidden, *self.required, *self.tiers)
        return tuple(dict.fromkeys(name for group in groups for name in group))

    def resolve(self, names: Sequence[str], columns: Sequence[ColumnRecord] = ()) -> Constraints:
        """The constraints on these variables.

        `columns`, the records of cleaning, say which variables are conditions, and let a refusal
        say why a column is not a variable.
        """
        index = {tidy(name): variable for variable, name in enumerate(names)}
        for name in self.variables:
            if name not in index:
                raise _unknown(name, names, columns)
        constraints = Constraints.none(len(names))
        tiers = constraints.tiers
        for tier, group in enumerate(self.tiers):
            tiers[[index[name] for name in group]] = tier
        constraints.forbidden[:] = np.greater.outer(tiers, tiers) & (tiers >= 0)
        for cause, effect in self.forbidden:
            constraints.forbidden[index[cause], index[effect]] = True
        for cause, effect in self.required:
            constraints.required[index[cause], index[effect]] = True
        for name in (tidy(record.name) for record in columns if record.kind is Kind.CONDITION):
            if constraints.required[:, index[name]].any():
                raise _contradiction(f"{name!r} is a condition, yet an arc into it is required")
            constraints.forbidden[:, index[name]] = np.arange(len(names)) != index[name]
        return constraints


def _arcs(entries: Any, key: str) -> tuple[Arc, ...]:
    if entries is None:
        return ()
    if not is_list(entries):
        raise InputError(f"{key!r} must be a list of arcs, such as [[cause, effect]].")
    return tuple(dict.fromkeys(_arc(entry, key) for entry in entries))


def _arc(entry: Any, key: str) -> Arc:
    ends: list[Any] = []
    if isinstance(entry, str) and "<->" not in entry:
        ends = entry.replace("-->", "->").replace("→", "->").split("->")
    elif isinstance(entry, Mapping) and set(entry) == {"from", "to"}:
        ends = [entry["from"], entry["to"]]
    elif is_list(entry) and not isinstance(entry, set | frozenset):
        ends = list(entry)
    if len(ends) != 2:
        raise InputError(
            f"Under {key!r}, {reprlib.repr(entry)} is not an arc. "
            "Write each arc as an entry of its own: [cause, effect] or cause -> effect."
        )
    cause, effect = (given_text(end, key) for end in ends)
    if cause == effect:
        raise InputError(f"Under {key!r}, the arc from {cause!r} ends at itself. Correct one end.")
    return cause, effect


def _tiers(entries: Any) -> tuple[tuple[str, ...], ...]:
    if entries is None:
        return ()
    if not is_list(entries) or isinstance(entries, set | frozenset):
        raise InputError("'tiers' must be a list of lists, the earliest first: [[a, b], [c]].")
    tiers = []
    tier_of: dict[str, int] = {}
    for tier, entry in enumerate(entries, 1):
        names = [given_text(name, "tiers") for name in as_list(entry)]
        for name in names:
            if tier_of.setdefault(name, tier) != tier:
                raise _contradiction(f"{name!r} is in tier {tier_of[name]} and in tier {tier}")
        tiers.append(tuple(sorted(names) if isinstance(entry, set) else dict.fromkeys(names)))
    return tuple(tiers)


def _check_chains(required: Iterable[Arc], tiers: Sequence[Sequence[str]]) -> None:
    """Refuse required arcs that form a cycle, or lead back in time by any route."""
    parents = defaultdict(list)
    for cause, effect in required:
        parents[effect].append(cause)
    try:
        order = list(graphlib.TopologicalSorter(parents).static_order())
    except graphlib.CycleError as error:
        raise _contradiction(f"the required arcs form the cycle {_path(error.args[1])}") from None
    tier_of = {name: tier for tier, names in enumerate(tiers, 1) for name in names}
    # For each name, the latest tier among itself and its ancestors, and the chain from there.
    latest: dict[str, tuple[int, tuple[str, ...]]] = {}
    for name in order:
        tier, chain = max((latest[parent] for parent in parents[name]), default=(0, ()))
        if tier > tier_of.get(name, tier):
            raise _contradiction(
                f"{_path((*chain, name))} is required, but leads from tier {tier} "
                f"back to tier {tier_of[name]}"
            )
        latest[name] = (tier_of[name], (name,)) if name in tier_of else (tier, (*chain, name))


def _path(names: Iterable[str]) -> str:
    return " -> ".join(names)


def _contradiction(what: str) -> InputError:
    return InputError(f"The knowledge contradicts itself: {what}. Remove one of these statements.")


def _unknown(name: str, names: Sequence[str], columns: Iterable[ColumnRecord]) -> InputError:
    for record in columns:
        if tidy(record.name) == name:
            return InputError(
                f"The knowledge names {name!r}, but that column is no variable ({record.note}). "
                "Remove it from the knowledge."
            )
    hint = suggestion(name, names) or f" The variables are {reprlib.repr(list(names))}."
    return InputError(f"The knowledge names {name!r}, which is not a variable of the table.{hint}")
