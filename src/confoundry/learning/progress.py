"""Progress bars on standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 1.5


@contextmanager
def fit_progress(shown: bool | None) -> Iterator[Callable[[str, float], None] | None]:
    """A callback for `Task.progress`, whose bar appears only once the fit has run for a while."""
    if not _wanted(shown):
        yield None
        return
    from tqdm import tqdm

    layout = "{desc}{percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=1.0, delay=QUIET_SECONDS, leave=False, miniters=0, bar_format=layout) as bar:

        def advance(stage: str, share: float) -> None:
            bar.set_description(stage, refresh=False)
            bar.update(min(share, 1.0) - bar.n)

        yield advance


def bootstrap_progress[Item](
    items: Iterable[Item], total: int, shown: bool | None
) -> Iterable[Item]:
    """The bootstrap's results, counted on a bar as they arrive."""
    if not _wanted(shown):
        return items
    from tqdm import tqdm

    return tqdm(items, desc="bootstrap", total=total, unit="fit", leave=False)


def _wanted(shown: bool | None) -> bool:
    if shown is None:
        return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return shown
