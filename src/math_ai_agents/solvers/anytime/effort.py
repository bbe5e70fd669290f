"""Work counted instead of timed, so that a search makes the same choices on every machine."""

from dataclasses import dataclass

from math_ai_agents.solvers.budget import Budget

# Roughly the seconds that one core needs for each.
_CALL, _NUMBER, _PRODUCT = 4e-6, 1.5e-9, 6e-11
# No single piece of work is larger than this, which keeps it in the cache and the clock in view.
_MOST_NUMBERS = 1_000_000


@dataclass
class Effort:
    """`spent` is in nominal seconds. The real clock only ever stops the work."""

    budget: Budget
    spent: float = 0.0

    def spend(self, calls: float = 0, numbers: float = 0, products: float = 0) -> None:
        """Count NumPy calls, numbers passed over, and multiplications inside matrix products."""
        self.spent += calls * _CALL + numbers * _NUMBER + products * _PRODUCT
        self.budget.check()


def pieces(count: int, numbers_each: int) -> list[slice]:
    step = max(1, _MOST_NUMBERS // max(1, numbers_each))
    return [slice(start, start + step) for start in range(0, count, step)]
