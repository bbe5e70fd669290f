"""Close in on the optimal value from both sides, for as long as there is time.

Each round samples beliefs along the best plans so far and backs them up, deepest first; draws up a
plan; and then gives the upper bound its share of the work. Rounds grow, so that
early ones are quick and late ones make good use of matrix products.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from time import monotonic
from typing import Literal

import numpy as np

from math_ai_agents.models.arrays import Floats
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.anytime.baselines import Baselines, finish, first_step_bounds
from math_ai_agents.solvers.anytime.effort import Effort
from math_ai_agents.solvers.anytime.lower_bound import LowerBound
from math_ai_agents.solvers.anytime.plan import MOST_ARROWS, Plan, blind_plan, close_loops, unrolled
from math_ai_agents.solvers.anytime.regions import Atlas, find_regions
from math_ai_agents.solvers.anytime.sampling import Sampler, in_order
from math_ai_agents.solvers.anytime.upper_bound import UpperBound
from math_ai_agents.solvers.budget import Budget, LimitReached, Stop

type Ending = Stop | Literal["gap", "rounds"]

USUAL_GAP = 1e-3  # of the value
# Each round has this many times the agents of the last.
_GROWTH, _MOST_AGENTS = 1.3, 1000
# The upper bound's work in a round, as a multiple of the lower bound's.
_LEAST_SHARE, _MOST_SHARE = 0.25, 3.0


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
        timed: Whether the clock or Ctrl-C had a say, so that another run may differ.
    """

    plan: Plan
    upper: float
    baselines: Baselines
    history: list[Progress]
    ending: Ending
    goal: float
    widths: list[int]
    points: int
    timed: bool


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
    rounds, when the budget runs out, or on Ctrl-C. Unless it is `timed`, the result
    depends only on the arguments.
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
        self.upper_bound: UpperBound | None = None
        self.atlas: Atlas | None = None
        self.round = self.backups = 0
        self.closing_seconds = self.overspent = 0.0
        self.loops_pay, self.hurried = True, False
        self.start_from(first_step_bounds(pomdp))

    def start_from(self, baselines: Baselines) -> None:
        self.plan = blind_plan(self.pomdp, baselines.blind, self.belief)
        self.informed = float((baselines.informed @ self.belief).max())
        self.baselines = baselines
        self.history: list[Progress] = [self.progress()]
        self.watch(self.history[0])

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

    def progress(self) -> Progress:
        seconds = monotonic() - self.budget.started
        return Progress(self.round, seconds, self.backups, self.plan.value, self.upper)

    def record(self) -> None:
        self.history.append(self.progress())
        self.watch(self.history[-1])

    def result(self, ending: Ending) -> Bounds:
        if self.round > self.history[-1].round:
            self.record()
        if self.closed:
            ending = "gap" if self.gap <= self.goal else "precision"
        elif self.hurried and ending == "rounds":
            ending = "time"
        timed = self.hurried or ending in ("time", "interrupt")
        widths = [region.width for region in self.atlas.regions] if self.atlas else []
        points = len(self.upper_bound.q) if self.upper_bound else 0
        return Bounds(
            self.plan,
            self.upper,
            self.baselines,
            self.history,
            ending,
            self.goal,
            widths,
            points,
            timed,
        )

    def run(self, generator: np.random.Generator, rounds: float) -> Ending:
        for baselines in finish(self.pomdp, self.baselines, self.effort):
            self.start_from(baselines)
        if self.closed or not rounds:
            return "rounds"
        atlas = self.atlas = find_regions(self.pomdp, self.belief, self.budget)
        lower = LowerBound(atlas, self.baselines.blind, self.effort)
        sampler = Sampler(atlas, self.baselines.qmdp, generator)
        upper = self.upper_bound = UpperBound(atlas, self.baselines.informed, lower, self.effort)
        agents, share = 4 * math.sqrt(len(atlas.regions)), _LEAST_SHARE
        while not self.closed and self.round < rounds:
            self.round += 1
            before, began = self.history[-1], self.effort.spent
            self.raise_lower(lower, sampler, upper, int(agents))
            self.lower_upper(upper, share * (self.effort.spent - began))
            self.record()
            # The bound that moved further for its work gets more of the next round.
            pays = before.upper - self.upper > share * (self.plan.value - before.lower)
            share = min(max(share * (1.6 if pays else 0.5), _LEAST_SHARE), _MOST_SHARE)
            agents = min(agents * _GROWTH, _MOST_AGENTS)
        return "rounds"

    def raise_lower(
        self, lower: LowerBound, sampler: Sampler, upper: UpperBound, agents: int
    ) -> None:
        """Backups stop early if memory is short, or to leave time for closing the loops."""
        reserve = 1.6 * self.closing_seconds
        if self.budget.seconds_left < reserve:
            self.hurried = True
            self.lower_upper(upper, math.inf)
            return
        self.effort.budget = replace(self.budget, seconds=self.budget.seconds - reserve)
        with suppress(LimitReached):
            steps = int(min(2 / (1 - self.pomdp.discount), 30 + 10 * self.round, 1000)) + 1
            layers = sampler.layers(lower, agents, steps)
            # Where the upper bound is hopeful, the plans may be missing something.
            hopes = upper.most_visited(10 + agents * steps // 8)
            # A gain at one step can recur at every step.
            least_gain = 1e-3 * (1 - self.pomdp.discount) * self.gap
            # Valuing a graph with loops carries news far. Failing that, more passes have to.
            for turn in range(2 if self.loops_pay else 4):
                for index, beliefs in [*hopes.items(), *in_order(layers, turn)]:
                    lower.back_up(index, beliefs, least_gain)
                self.backups = lower.backups
                self.offer(unrolled(lower))
        self.hurried |= self.effort.budget.seconds_left < 0
        self.effort.budget, self.backups, began = self.budget, lower.backups, monotonic()
        self.offer(unrolled(lower))
        lower.prune()
        # Try harder once the unrolled plan is on its way to being too large.
        rewirings = 8 if self.plan.successors.size > MOST_ARROWS / 10 else 3
        looped = close_loops(lower, min(1e-3 * self.gap, 1e-5 * self.size), rewirings)
        self.loops_pay = looped.value > self.plan.value
        self.offer(looped)
        self.closing_seconds = monotonic() - began

    def offer(self, plan: Plan | None) -> None:
        """A larger plan has to earn its size."""
        if plan:
            larger = len(plan.actions) > len(self.plan.actions)
            margin = 1e-3 * min(self.gap, self.goal) + 1e-12 * self.size
            if plan.value > self.plan.value + larger * margin:
                self.plan = plan

    def lower_upper(self, upper: UpperBound, work: float) -> None:
        """What one round overspends is taken from the next."""
        stop = self.effort.spent + work - self.overspent
        while self.effort.spent < stop and not self.closed:
            upper.tighten(self.gap)
        self.overspent = self.effort.spent - stop
