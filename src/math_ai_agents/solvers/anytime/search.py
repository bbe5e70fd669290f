"""Close in on the optimal value from both sides, for as long as there is time.

Each round samples beliefs along the best plans so far and backs them up, deepest first; draws up a
plan and values it; and then gives the upper bound its share of the work. Rounds grow, so that
early ones are quick and late ones make good use of matrix products.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from time import monotonic
from typing import Literal, TypeAlias

import numpy as np

from math_ai_agents.models.arrays import Floats
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.anytime.backups import LowerBound
from math_ai_agents.solvers.anytime.baselines import Baselines, baselines
from math_ai_agents.solvers.anytime.effort import Effort
from math_ai_agents.solvers.anytime.plan import Plan, blind_plan, draw_up
from math_ai_agents.solvers.anytime.regions import Atlas, find_regions
from math_ai_agents.solvers.anytime.sampling import Sampler
from math_ai_agents.solvers.anytime.upper_bound import UpperBound
from math_ai_agents.solvers.budget import Budget, LimitReached, Stop

Ending: TypeAlias = Stop | Literal["gap", "rounds"]

USUAL_GAP = 1e-3  # of the value
GROWTH = 1.3
UPPER_SHARE = 0.7
PASSES = 2
# No store of beliefs or vectors grows past this many numbers.
_MOST_NUMBERS = 25_000_000


@dataclass(frozen=True)
class Progress:
    """The bounds at the start belief after a round. Round 0 holds the baselines."""

    round: int
    seconds: float
    backups: int
    lower: float
    upper: float


@dataclass(frozen=True, eq=False)
class Bounds:
    """The optimal value lies between `plan.value` and `upper`, rounding apart.

    Attributes:
        goal: The gap that was aimed for.
        widths: The number of states in each region; empty if there was no time to find them.
        points: The beliefs that the upper bound rests on.
    """

    plan: Plan
    upper: float
    baselines: Baselines
    history: list[Progress]
    ending: Ending
    goal: float
    widths: list[int]
    points: int


def solve_anytime(
    pomdp: POMDP,
    belief: Floats,
    generator: np.random.Generator,
    budget: Budget,
    gap: float | None = None,
    rounds: int | None = None,
    watch: Callable[[Progress], object] = lambda progress: None,
) -> Bounds:
    """Bound max over policies of E[Σ_t γ^t r_t] from `belief`, for γ < 1.

    Stops when the bounds are within `gap` (by default a thousandth of the value), after `rounds`
    rounds, when the budget runs out, or on Ctrl-C. The baselines are always finished. Unless the
    clock stops it, the result depends only on the arguments.
    """
    search = _Search(pomdp, belief, budget, gap, watch)
    ending: Ending
    try:
        ending = search.run(generator, math.inf if rounds is None else rounds)
    except LimitReached as limit:
        ending = limit.reason
    except KeyboardInterrupt:
        ending = "interrupt"
    except MemoryError:
        ending = "memory"
    return search.result(ending)


class _Search:
    def __init__(
        self,
        pomdp: POMDP,
        belief: Floats,
        budget: Budget,
        gap: float | None,
        watch: Callable[[Progress], object],
    ) -> None:
        self.pomdp, self.belief, self.budget, self.watch = pomdp, belief, budget, watch
        self.effort, self.wanted = Effort(budget), gap
        self.baselines = baselines(pomdp, self.effort)
        self.plan = blind_plan(pomdp, self.baselines.blind, belief)
        self.informed = float((self.baselines.informed @ belief).max())
        self.upper_bound: UpperBound | None = None
        self.atlas: Atlas | None = None
        self.history: list[Progress] = []
        self.round = self.backups = 0
        self.drawing_seconds = self.upper_effort = 0.0
        self.record()

    @property
    def upper(self) -> float:
        found = min(self.informed, self.upper_bound.value if self.upper_bound else math.inf)
        return max(found, self.plan.value)  # they can cross by a rounding error

    @property
    def gap(self) -> float:
        return self.upper - self.plan.value

    @property
    def size(self) -> float:
        """Of the value, or of the first bounds if the value is all but zero."""
        first = self.history[0]
        nearly_zero = 1e-3 * min(abs(first.lower), abs(first.upper)) or 1e-6 * first.upper
        return max(abs(self.upper), abs(self.plan.value), abs(nearly_zero), 1e-300)

    @property
    def goal(self) -> float:
        return USUAL_GAP * self.size if self.wanted is None else self.wanted

    @property
    def closed(self) -> bool:
        return self.gap <= max(self.goal, 1e-9 * self.size)

    def record(self) -> None:
        seconds = monotonic() - self.budget.started
        now = Progress(self.round, seconds, self.backups, self.plan.value, self.upper)
        self.history.append(now)
        self.watch(now)

    def result(self, ending: Ending) -> Bounds:
        if self.round > self.history[-1].round:
            self.record()
        if self.closed:
            ending = "gap" if self.gap <= self.goal else "precision"
        widths = [region.width for region in self.atlas.regions] if self.atlas else []
        points = len(self.upper_bound.q) if self.upper_bound else 0
        return Bounds(
            self.plan, self.upper, self.baselines, self.history, ending, self.goal, widths, points
        )

    def run(self, generator: np.random.Generator, rounds: float) -> Ending:
        if self.closed or not rounds:
            return "rounds"
        atlas = self.atlas = find_regions(self.pomdp, self.belief, self.budget)
        lower = LowerBound(atlas, self.baselines.blind, self.effort)
        sampler = Sampler(atlas, self.baselines.qmdp, generator)
        self.upper_bound = UpperBound(atlas, self.baselines.informed, lower, self.effort)
        size = 4.0 * math.sqrt(len(atlas.regions))
        while not self.closed and self.round < rounds:
            self.round += 1
            before = self.effort.spent
            self.raise_lower(lower, sampler, size)
            self.lower_upper(self.upper_bound, UPPER_SHARE * (self.effort.spent - before))
            self.record()
            size = min(size * GROWTH, 1000)
        return "rounds"

    def raise_lower(self, lower: LowerBound, sampler: Sampler, size: float) -> None:
        """Backups stop early enough to leave time for drawing up their plan."""
        reserve = 1.6 * self.drawing_seconds
        if self.budget.seconds_left < 1.3 * reserve:
            return self.lower_upper(self.upper_bound, math.inf)
        self.effort.budget = replace(self.budget, seconds=self.budget.seconds - reserve)
        with suppress(LimitReached):
            self.back_up(lower, sampler, size)
        self.effort.budget, self.backups, began = self.budget, lower.backups, monotonic()
        lower.prune(1)
        plan = draw_up(lower, min(1e-3 * self.gap, 1e-5 * self.size))
        if plan.value > self.plan.value + 1e-12 * self.size:
            self.plan = plan
        self.drawing_seconds = monotonic() - began

    def back_up(self, lower: LowerBound, sampler: Sampler, size: float) -> None:
        atlas = lower.atlas
        widest = max(region.width for region in atlas.regions[-1:] + atlas.regions[1:])
        steps = int(min(2 / (1 - self.pomdp.discount), 30 + 10 * self.round, 400)) + 1
        agents = max(1, min(int(size), _MOST_NUMBERS // (8 * steps * widest)))
        samples = sampler.play(lower, agents, steps)
        total = sum(len(sample.depths) for sample in samples.values())
        layers = int(np.clip(total / (40 * len(samples)), 1, steps))
        for turn in range(PASSES):
            for layer in reversed(range(layers)):
                order = list(samples) if (turn + layer) % 2 else reversed(samples)
                for index in order:
                    sample = samples[index]
                    own = sample.depths * layers // steps == layer
                    if own.any():
                        lower.back_up(index, sample.beliefs[own], 1e-4 * self.gap)

    def lower_upper(self, upper: UpperBound, share: float) -> None:
        stop = self.effort.spent + share
        while self.effort.spent < stop and not self.closed:
            count = int(10 + 0.04 * len(upper.q))
            upper.tighten(count, self.gap, grow=upper.numbers_held < _MOST_NUMBERS)
