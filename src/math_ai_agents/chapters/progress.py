"""A progress bar on stderr, for work that turns out to be long."""

import sys
from collections.abc import Iterable, Iterator
from time import monotonic
from typing import Any

lazy from tqdm import tqdm

_QUIET_SECONDS = 2.0


def progress[T](iterates: Iterable[T], unit: str, total: int | None = None) -> Iterator[T]:
    """Pass on a solver's iterates. Short runs print nothing, and do not even import tqdm."""
    started, rest = monotonic(), iter(iterates)
    for done, iterate in enumerate(rest, 1):
        yield iterate
        if monotonic() - started > _QUIET_SECONDS:
            yield from _bar(iterable=rest, total=total, initial=done, unit=unit)
            return


class Status:
    """A line of `text` beside a clock, for work whose single steps can be long. Close it after."""

    def __init__(self) -> None:
        self.text, self._started = "", monotonic()
        self._bar: Any = None

    def tick(self) -> None:
        """Call this often, from inside the work."""
        if self._bar is not None:
            self._bar.desc = self.text
            self._bar.update()
        elif monotonic() - self._started > _QUIET_SECONDS:
            self._bar = _bar(desc=self.text, bar_format="{desc} [{elapsed}]", miniters=1)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _bar(**settings: Any) -> Any:
    # A log or an assistant gets a line now and then instead of an animation.
    interval = 0.2 if sys.stderr.isatty() or "ipykernel" in sys.modules else 10
    return tqdm(leave=False, mininterval=interval, **settings)
