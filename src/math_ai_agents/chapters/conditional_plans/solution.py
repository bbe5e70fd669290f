"""Chapter 10's calls to the solvers, within the user's limits."""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from math_ai_agents.chapters.conditional_plans.problem import Problem
from math_ai_agents.chapters.progress import Status
from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.models.arrays import Bools, Floats
from math_ai_agents.report.wording import MOST_TERMS, listing
from math_ai_agents.solvers.budget import Budget, LimitReached, Stop
from math_ai_agents.solvers.exact.alpha_vectors import (
    NoFiniteValue,
    ValueFunction,
    action_values,
    no_steps_left,
)
from math_ai_agents.solvers.exact.belief_tree import search_tree, tree_cost
from math_ai_agents.solvers.exact.exact_pomdp import Run, solve_to_convergence, solve_to_horizon
from math_ai_agents.solvers.exact.plan_census import Verdict, all_plans, count_plans, verdicts
from math_ai_agents.solvers.exact.pruning import value_scale

# "auto" gives way to a tree this cheap once one backup has taken this many blocks of work, about a
# second's worth. Counting work instead of seconds gives the same report on every machine.
SMALL_TREE, LABORIOUS = 3e8, 3000
# A larger tree is left just enough time, at this many numbers a second.
TREE_SPEED = 1e8
# Every plan is listed if there are no more than this, at a horizon no longer than this.
MOST_LISTED, LONGEST_LISTED = 128, 4


@dataclass(frozen=True, eq=False)
class Census:
    """Every plan, judged against all the others and against those with the same first action."""

    history: list[ValueFunction]
    overall: list[Verdict]
    within_action: list[Verdict]


@dataclass(frozen=True, eq=False)
class Solved:
    """Everything here maximises, except `value` and `action_values`, which have the user's sign.

    Attributes:
        run: The value functions that were finished.
        horizon: The steps that the value covers; None means for ever.
        q: Each first action's value at the user's belief.
        tree_depth: How many steps were searched as a tree, if the vectors did not get there.
        stopped: What kept the question from being answered in full.
    """

    problem: Problem
    run: Run
    horizon: int | None
    q: Floats
    tree_depth: int = 0
    stopped: Stop | None = None

    @property
    def plans(self) -> ValueFunction | None:
        """The plans behind the value, if there are any."""
        return None if self.tree_depth or self.run.plans.actions[0] < 0 else self.run.plans

    @property
    def unknown(self) -> bool:
        """Whether the run stopped before it had any way to act for ever."""
        return self.horizon is None and self.plans is None

    @property
    def start_plan(self) -> int:
        """A best plan at the user's belief. Of tied ones, one with the first best action."""
        plans, values = self.run.plans, self.run.plans.vectors @ self.problem.belief
        tied = np.flatnonzero(values >= values.max() - self._rounding[self.q.argmax()])
        return int(tied[plans.actions[tied].argmin()])

    @cached_property
    def action_values(self) -> Floats:
        return self.problem.named.scale.sign * np.where(abs(self.q) <= self._rounding, 0, self.q)

    @property
    def value(self) -> float:
        return float(self.action_values[self.q.argmax()])

    @cached_property
    def best(self) -> Bools:
        """The actions that rounding and the error bound leave in the running."""
        doubt = 0 if self.stopped and self.horizon is None else self.run.plans.error_bound
        return np.asarray(self.q + self._rounding + doubt >= (self.q - self._rounding).max())

    @cached_property
    def error_bound(self) -> float:
        """How far the value may be from the one that was asked for."""
        pomdp, bound = self.problem.pomdp, self.bound_of(self.run.plans)
        if self.horizon and self.problem.horizon:
            missing = pomdp.discount ** np.arange(self.horizon, self.problem.horizon)
            bound += float(missing.sum() * np.abs(pomdp.reward).max())
        return bound

    @property
    def exact(self) -> bool:
        """Whether the error bound is no more than rounding."""
        return not self.stopped and self.error_bound == 0

    def bound_of(self, plans: ValueFunction) -> float:
        """Their error bound, or 0 if it is only rounding, which differs between machines."""
        return 0.0 if plans.error_bound <= self._noise else plans.error_bound

    @cached_property
    def _noise(self) -> float:
        typical = value_scale(self.run.plans.vectors[:, self.problem.live]).min()
        return 1e-12 * max(float(typical), abs(self.value))

    @cached_property
    def census(self) -> Census | None:
        pomdp, live, horizon = self.problem.pomdp, self.problem.live, self.horizon
        if self.plans is None or not horizon or horizon > LONGEST_LISTED or len(live) > 30:
            return None
        if count_plans(pomdp, horizon)[-1] > MOST_LISTED:
            return None
        history = all_plans(pomdp, horizon)
        vectors, actions = history[-1].vectors[:, live], history[-1].actions
        within = [
            replace(verdict, others=tuple(int(actions.searchsorted(a)) + n for n in verdict.others))
            for a in range(pomdp.n_actions)
            for verdict in verdicts(vectors[actions == a])
        ]
        return Census(history, verdicts(vectors), within)

    @cached_property
    def _size(self) -> float:
        vectors = self.run.plans.vectors
        return float(value_scale(vectors) @ self.problem.belief) if vectors.any() else 0.0

    @cached_property
    def _rounding(self) -> Floats:
        """In proportion to each action's own terms, so that one ruinous action blurs no other."""
        now = np.abs(self.problem.pomdp.reward) @ self.problem.belief
        return np.asarray(2e-14 * (now + np.abs(self.q) + self._size))


def solve(problem: Problem) -> Solved:
    with closing(Status()) as status:
        budget = Budget(problem.time_limit, problem.memory_limit, status.tick)
        if problem.horizon is None:
            return _for_ever(problem, budget, status)
        return _to_horizon(problem, problem.horizon, budget, status)


def _for_ever(problem: Problem, budget: Budget, status: Status) -> Solved:
    def watch(backups: int, graph: ValueFunction) -> None:
        status.text = (
            f"Backups done: {backups}, plans: {len(graph)}, error: {graph.error_bound:.1e}"
        )

    try:
        run = solve_to_convergence(problem.pomdp, problem.tolerance, budget, watch)
    except NoFiniteValue as error:
        raise _no_finite_value(problem, error) from None
    return Solved(problem, run, None, _first_step(problem, run.plans), stopped=run.stopped)


def _to_horizon(problem: Problem, horizon: int, budget: Budget, status: Status) -> Solved:
    pomdp = problem.pomdp
    if problem.search == "tree":
        run = Run([no_steps_left(pomdp)])
    else:
        referee = _Referee(problem, horizon, budget, status)
        run = solve_to_horizon(
            pomdp, horizon, replace(budget, heartbeat=referee.tick), referee.watch
        )

    stopped, depth = run.stopped, horizon - run.backups
    wanted = problem.search == "tree"
    if problem.search == "auto" and depth and stopped != "interrupt":
        cost = tree_cost(pomdp, depth, run.plans, problem.belief)
        wanted = cost <= max(SMALL_TREE, TREE_SPEED * budget.seconds)
    if wanted:
        status.text = f"Searching the belief tree, {depth} steps deep"
        try:
            q = search_tree(pomdp, problem.belief[None], depth, run.plans, budget)[0]
            return Solved(problem, run, horizon, q, tree_depth=depth)
        except LimitReached as limit:
            stopped = limit.reason
        except KeyboardInterrupt:
            stopped = "interrupt"
    if not run.backups:
        q = _first_step(problem, run.plans)
        return Solved(problem, run, 1, q, tree_depth=1, stopped=stopped if depth > 1 else None)
    q = _first_step(problem, run.history[-2])
    return Solved(problem, run, run.backups, q, stopped=stopped if depth else None)


class _Referee:
    """Shows how the backups are going, and calls them off if the tree is the better bet."""

    def __init__(self, problem: Problem, horizon: int, budget: Budget, status: Status) -> None:
        self.problem, self.horizon, self.budget, self.status = problem, horizon, budget, status
        self.watch(0, no_steps_left(problem.pomdp))

    def watch(self, finished: int, plans: ValueFunction) -> None:
        self.status.text = f"Horizon {finished} of {self.horizon} done, plans: {len(plans)}"
        self.work, self.seconds_for_tree = 0, 0.0
        self.depth, self.plans = self.horizon - finished, plans

    def tick(self) -> None:
        self.status.tick()
        # A tick is about one pivot, whose cost grows as the square of the number of states.
        before, self.work = self.work, self.work + max(1, self.problem.pomdp.n_states // 500) ** 2
        if before < LABORIOUS <= self.work and self.problem.search == "auto":
            cost = tree_cost(self.problem.pomdp, self.depth, self.plans, self.problem.belief)
            if cost <= SMALL_TREE:
                raise LimitReached("time")
            if cost <= TREE_SPEED * self.budget.seconds_left:
                self.seconds_for_tree = min(2 * cost / TREE_SPEED, self.budget.seconds_left)
        if self.budget.seconds_left < self.seconds_for_tree:
            raise LimitReached("time")


def _first_step(problem: Problem, future: ValueFunction) -> Floats:
    if not future.vectors.any():
        return np.asarray(problem.pomdp.reward @ problem.belief)
    return action_values(problem.pomdp, future, problem.belief)


def _no_finite_value(problem: Problem, error: NoFiniteValue) -> InputError:
    named = problem.named
    states = listing(
        named.states.labels(error.states[:MOST_TERMS].tolist()), count=len(error.states)
    )
    rises = (error.reason == "grows") != named.scale.minimize
    fate = f"{'rises' if rises else 'falls'} without limit"
    if error.reason == "endless":
        fate = "never settles, because the process never ends"
    found = f"is 1, and from {states} the total {named.scale.noun} {fate}"
    remedy = 'There is no finite value to find. Give a "horizon", or a discount below 1.'
    return InputError(Fault("model.discount", found, remedy))
