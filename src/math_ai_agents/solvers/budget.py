"""Limits on time and memory that can stop a solver in the middle of its work."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

type Stop = Literal["time", "memory", "interrupt", "precision"]

# Work proceeds in blocks of about this many numbers, which stay in the processor's cache.
BLOCK = 200_000


class LimitReached(Exception):
    """Raised from deep inside a solver, and caught where the last finished result is held."""

    def __init__(self, reason: Stop) -> None:
        super().__init__(f"the {reason} limit was reached")
        self.reason: Stop = reason


@dataclass(frozen=True)
class Budget:
    """The clock starts when the budget is made.

    Attributes:
        seconds: Wall-clock time allowed.
        megabytes: Room for the solver's working arrays.
        heartbeat: Called at every look at the clock, so that a progress bar can keep moving.
    """

    seconds: float = math.inf
    megabytes: float = 1000.0
    heartbeat: Callable[[], object] | None = None
    started: float = field(default_factory=time.monotonic)

    @property
    def seconds_left(self) -> float:
        return self.seconds - (time.monotonic() - self.started)

    def check(self, numbers: float = 0) -> None:
        """Stop if time is up, or if that many eight-byte `numbers` would not fit."""
        self.check_memory(numbers)
        if self.seconds_left < 0:
            raise LimitReached("time")
        if self.heartbeat:
            self.heartbeat()

    def check_memory(self, numbers: float) -> None:
        if 8 * numbers > 1e6 * self.megabytes:
            raise LimitReached("memory")


UNLIMITED = Budget()


def blocks(count: int, numbers_each: int) -> list[slice]:
    """Split `count` items into runs of about `BLOCK` numbers, between which to check a budget."""
    step = max(1, BLOCK // max(1, numbers_each))
    return [slice(start, start + step) for start in range(0, count, step)]
