"""The four counts behind a precision and a recall."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tally:
    """Precision is `correct / claimed`; recall is `found / true`.

    `correct` and `found` differ where a claim can be right without being one that recall asks for.
    """

    claimed: int
    correct: int
    true: int
    found: int
