"""Chapter 12's call to the solver, and its numbers with the user's sign."""

import math
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from math_ai_agents.chapters.chapter import Metric
from math_ai_agents.chapters.large_models.problem import FEW_NUMBERS, MOST_NUMBERS, Problem
from math_ai_agents.chapters.progress import Status
from math_ai_agents.models.arrays import Bools, Floats
from math_ai_agents.solvers.budget import Budget, LimitReached
from math_ai_agents.solvers.policies.belief_policies import VectorPolicy
from math_ai_agents.solvers.policies.controllers import follow_beliefs
from math_ai_agents.solvers.policies.exact_play import endless_play
from math_ai_agents.solvers.policies.play import Play
from math_ai_agents.solvers.policies.play_chain import play_chain
lazy from math_ai_agents.solvers.anytime.search import Bounds, Progress, solve_anytime

# QMDP's own policy is evaluated if the model has no more states, and it meets no more beliefs.
_FEW_STATES, _FEW_BELIEFS = 100, 100

METRICS = {
    "lower_bound": Metric("The optimal value is at least this. With rewards, the plan earns it."),
    "upper_bound": Metric("The optimal value is at most this. With costs, the plan achieves it."),
    "gap": Metric("The most by which any policy can beat the plan."),
    "plan_value": Metric("What the plan is proven to achieve: one of the two bounds."),
    "first_action": Metric("The plan's first action."),
    "converged": Metric("Whether the gap is as narrow as was asked."),
    "stopped_by": Metric('"gap", "rounds", "time", "interrupt", "memory" or "precision".'),
    "objective": Metric('"maximize" if the values are rewards, or "minimize" if they are costs.'),
    "blind_value": Metric("The value of repeating the best single action for ever."),
    "informed_bound": Metric("The fast informed bound: no policy does better."),
    "qmdp_bound": Metric("The value if the state were seen from the next step on."),
    "qmdp_actions": Metric(
        "Every action that QMDP ranks first at the start; none if there was no time for QMDP."
    ),
    "qmdp_return": Metric(
        "What acting on QMDP really achieves; null unless it meets few enough beliefs to list."
    ),
    "rounds": Metric("The rounds of search that were begun."),
    "backups": Metric("The point-based backups that were made."),
    "plan_count": Metric("The nodes in the plan, each a conditional plan. Play starts at 0."),
    "plan_actions": Metric("The index of each node's action.", "plans"),
    "plan_successors": Metric(
        "The node to go to after each observation; null where that cannot occur.",
        "plans",
        "observations",
    ),
    "alpha_vectors": Metric(
        "What each node is proven to achieve from each state. Where the agent cannot be in that "
        "state, the worst that any plan can do. Null if large, unless `keep_vectors` is true.",
        "plans",
        "states",
    ),
    "history": Metric(
        "The `lower` and `upper` bound after each `round`, with the `backups` so far. `seconds` is "
        "null unless the clock or Ctrl-C cut the work short."
    ),
}


@dataclass(frozen=True, eq=False)
class Solved:
    """`bounds` holds rewards to maximise. Everything else here has the user's sign."""

    problem: Problem
    bounds: Bounds

    @property
    def sign(self) -> float:
        return self.problem.named.scale.sign

    @property
    def plan_value(self) -> float:
        return self.sign * self.bounds.plan.value

    @property
    def limit(self) -> float:
        """The bound that no policy beats."""
        return self.sign * self.bounds.upper

    @property
    def gap(self) -> float:
        return self.bounds.upper - self.bounds.plan.value

    @property
    def timed(self) -> bool:
        """Whether the result depends on the clock."""
        return self.bounds.timed

    def by_action(self, vectors: Floats) -> Floats:
        """A baseline's value for each action at the start."""
        return np.asarray(self.sign * (vectors @ self.problem.belief))

    def baseline(self, vectors: Floats) -> float:
        return self.sign * float((vectors @ self.problem.belief).max())

    @cached_property
    def qmdp_actions(self) -> Bools:
        if not self.bounds.baselines.finished:
            return np.zeros(self.problem.pomdp.n_actions, bool)
        return np.asarray(self._qmdp.best_actions(self.problem.belief[None], Budget())[0])

    @cached_property
    def qmdp_return(self) -> float | None:
        pomdp, belief = self.problem.pomdp, self.problem.belief
        if pomdp.n_states > _FEW_STATES or not self.bounds.baselines.finished:
            return None
        try:
            graph = follow_beliefs(pomdp, self._qmdp, belief, 1, most=_FEW_BELIEFS)
            if not graph.closed:
                return None
            chain = play_chain(Play(pomdp, belief, np.zeros(pomdp.n_actions, bool)), graph)
        except LimitReached:
            return None
        mean = endless_play(chain, pomdp.discount).mean
        return None if math.isnan(mean) else self.sign * mean

    @property
    def has_vectors(self) -> bool:
        room = MOST_NUMBERS if self.problem.keep_vectors else FEW_NUMBERS
        return len(self.bounds.plan.actions) * self.problem.pomdp.n_states <= room

    @cached_property
    def history(self) -> list[dict[str, Any]]:
        return [self._row(progress) for progress in self.bounds.history]

    def _row(self, progress: Progress) -> dict[str, Any]:
        lower, upper = sorted((self.sign * progress.lower, self.sign * progress.upper))
        return {
            "round": progress.round,
            "seconds": round(progress.seconds, 3) if self.timed else None,
            "backups": progress.backups,
            "lower": lower,
            "upper": upper,
        }

    @property
    def _qmdp(self) -> VectorPolicy:
        n_actions = self.problem.pomdp.n_actions
        return VectorPolicy(self.bounds.baselines.qmdp, np.arange(n_actions), n_actions)


def solve(problem: Problem) -> Solved:
    def watch(progress: Progress) -> None:
        low, high = sorted(problem.named.scale.sign * x for x in (progress.lower, progress.upper))
        status.text = (
            f"Round {progress.round}: the optimum is from {low:.6g} to {high:.6g}. "
            f"Stops after {problem.budget.seconds:g} s, or on Ctrl-C"
        )

    with closing(Status()) as status:
        budget = replace(problem.budget, heartbeat=status.tick)
        generator = np.random.default_rng(problem.seed)
        bounds = solve_anytime(
            problem.pomdp, problem.belief, generator, budget, problem.gap, problem.rounds, watch
        )
    return Solved(problem, bounds)


def metrics(solved: Solved) -> dict[str, Any]:
    named, bounds = solved.problem.named, solved.bounds
    plan, baselines = bounds.plan, bounds.baselines
    return {
        "lower_bound": min(solved.plan_value, solved.limit),
        "upper_bound": max(solved.plan_value, solved.limit),
        "gap": solved.gap,
        "plan_value": solved.plan_value,
        "first_action": named.actions.item(int(plan.actions[0])),
        "converged": bounds.ending == "gap",
        "stopped_by": bounds.ending,
        "objective": "minimize" if named.scale.minimize else "maximize",
        "blind_value": solved.baseline(baselines.blind),
        "informed_bound": solved.baseline(baselines.informed),
        "qmdp_bound": solved.baseline(baselines.qmdp),
        "qmdp_actions": named.actions.chosen(solved.qmdp_actions),
        "qmdp_return": solved.qmdp_return,
        "rounds": bounds.history[-1].round,
        "backups": bounds.history[-1].backups,
        "plan_count": len(plan.actions),
        "plan_actions": plan.actions,
        "plan_successors": [
            [None if node < 0 else node for node in row] for row in plan.successors.tolist()
        ],
        "alpha_vectors": solved.sign * plan.alpha_vectors(named.model)
        if solved.has_vectors
        else None,
        "history": solved.history,
    }
