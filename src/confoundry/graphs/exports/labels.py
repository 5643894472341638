"""Names as the few short lines that fit in a box, no two of them alike."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from os.path import commonprefix

LINE_LETTERS = 24
MAX_LETTERS = 66
_HEAD_LETTERS = 20

type Label = tuple[str, ...]


def box_labels(names: Sequence[str]) -> tuple[Label, ...]:
    """A long name keeps its start, and the part where it leaves the name most like it.

    Examples
    --------
    >>> question = "How satisfied were you, all things considered, during the last year, with the "
    >>> box_labels([question + "food?", question + "staff?"])[1]
    ('How satisfied were…', 'during the last year,', 'with the staff?')
    """
    texts = [" ".join(name.split()) for name in names]
    shared = dict.fromkeys(texts, 0)
    for a, b in pairwise(sorted(shared)):
        length = len(commonprefix([a, b]))  # noqa: RUF071
        shared[a], shared[b] = max(shared[a], length), length
    short = [_shortened(text, shared[text]) for text in texts]
    counts = Counter(short)
    distinct = [f"{text} #{n}" if counts[text] > 1 else text for n, text in enumerate(short, 1)]
    return tuple(tuple(textwrap.wrap(text, LINE_LETTERS)) or ("",) for text in distinct)


def _shortened(text: str, shared: int) -> str:
    if len(text) <= MAX_LETTERS:
        return text
    if shared < MAX_LETTERS - _HEAD_LETTERS:
        return text[:MAX_LETTERS].rstrip() + "…"
    room = MAX_LETTERS - _HEAD_LETTERS
    start = max(_HEAD_LETTERS, min(shared - room // 3, len(text) - room))
    if word := re.search("[ _]", text[start:shared]):
        start += word.end()
    rest = "…" if start + room < len(text) else ""
    return f"{text[:_HEAD_LETTERS].rsplit(' ', 1)[0]}… {text[start : start + room]}{rest}"
