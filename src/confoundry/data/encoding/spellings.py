"""Which spellings in a column are one state."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from decimal import Decimal

from confoundry.data.text import plain

type Folded = tuple[int, Decimal | str]
type StateKey = tuple[Folded, str]

_PLAIN_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?", re.ASCII)
_ALLELE_PAIR = re.compile(r"([a-z])[/|]?(\1)", re.IGNORECASE | re.ASCII)
_GENOTYPE = re.compile(rf"(?:{_ALLELE_PAIR.pattern} ?)+", _ALLELE_PAIR.flags)
_SHORT_ANSWERS = frozenset(("y", "n", "x", "no", "ok", "ja", "si", "sí", "da", "да"))


def state_key(label: str, cased: Collection[Folded] = ()) -> StateKey:
    """Labels with one key are one state. Case counts only in those that fold to one of `cased`."""
    folded = fold(label)
    if folded not in cased:
        return folded, ""
    return folded, _ALLELE_PAIR.sub(lambda pair: "".join(sorted(pair.groups())), _bare(label))


def fold(label: str) -> Folded:
    """The label without its spelling. These sort numbers by size, before words."""
    label = _bare(label)
    if _PLAIN_NUMBER.fullmatch(label):
        return 0, Decimal(label.replace(",", "."))
    return 1, label.casefold()


def meaningful_case(labels: Iterable[str]) -> set[Folded]:
    """The labels of a column, folded, in which letter case is the meaning and not a slip."""
    groups: dict[Folded, set[str]] = defaultdict(set)
    for label in labels:
        groups[fold(label)].add(_bare(label))
    n_short = sum(len(str(code)) <= 3 for _, code in groups)
    return {
        (kind, code)
        for (kind, code), spellings in groups.items()
        if len(spellings) > 1
        and isinstance(code, str)
        and (_are_genotypes(code, spellings, n_short) or (len(groups) == 1 and _is_code(code)))
    }


def _are_genotypes(code: str, spellings: set[str], n_short: int) -> bool:
    """Without a mixed form such as Aa, two cases beside other codes are a slip: I, II, ii, III."""
    mixed = any(not (spelling.isupper() or spelling.islower()) for spelling in spellings)
    return bool(_GENOTYPE.fullmatch(code)) and (mixed or n_short <= 1)


def _is_code(code: str) -> bool:
    return len(code) <= 2 and code.isalpha() and code not in _SHORT_ANSWERS


def _bare(label: str) -> str:
    label = plain(label)
    return label.removesuffix(".") if label[-2:-1].isalpha() else label
