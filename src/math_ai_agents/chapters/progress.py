"""A progress bar on stderr, for work that turns out to be long."""

import sys
from collections.abc import Iterable, Iterator
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

_QUIET_SECONDS = 2.0


def progress(iterates: Iterable[T], unit: str, total: int | None = None) -> Iterator[T]:
    """Pass on a solver's iterates. Short runs print nothing, and do not even import tqdm."""
    started, rest = monotonic(), iter(iterates)
    for done, iterate in enumerate(rest, 1):
        yield iterate
        if monotonic() - started > _QUIET_SECONDS:
            from tqdm import tqdm

            # A log or an assistant gets a line now and then instead of an animation.
            interval = 0.2 if sys.stderr.isatty() or "ipykernel" in sys.modules else 10
            yield from tqdm(
                rest, total=total, initial=done, unit=unit, leave=False, mininterval=interval
            )
            return
