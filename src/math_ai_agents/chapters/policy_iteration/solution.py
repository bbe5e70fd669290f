"""Chapter 6's numbers, with the user's sign."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from math_ai_agents.chapters.chapter import Metric
from math_ai_agents.chapters.mdp_shared.answer import (
    DETAILS,
    MOST_CELLS,
    UNBOUNDED,
    VALUES,
    Answer,
    find_optimum,
    metrics_of,
    usual_tolerance,
)
from math_ai_agents.chapters.mdp_shared.steps import q_name
from math_ai_agents.chapters.policy_iteration.problem import Problem
from math_ai_agents.chapters.progress import progress
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.models.arrays import Bools, Floats, Ints
from math_ai_agents.solvers.mdp.bellman import q_values
from math_ai_agents.solvers.mdp.loops import trapped_states
from math_ai_agents.solvers.mdp.policy_iteration import Round, policy_iteration
from math_ai_agents.solvers.mdp.undiscounted import (
    Optimum,
    TooSlowError,
    total_rewards,
    undiscounted_policy_iteration,
)

MOST_ROUNDS = 500
MOST_ROUND_WORK = 3_000_000  # rounds times transitions, before a faster method takes over
MOST_Q_VALUES = 200  # in a row of q_values_by_round

METRICS = {
    **VALUES,
    "rounds": Metric("How many policies were evaluated, counting the first and the last."),
    "error_bound": Metric("No finite value is further than this from the optimum."),
    "converged": Metric("Whether every value is finite and proven to be accurate."),
    "solved_by": Metric('"rounds" if they ran to the end, or else "faster method".'),
    **DETAILS,
    "initial_values": Metric(
        "The values of the initial policy; null where its total has no limit.", "states"
    ),
    "trapped_states": Metric(
        "The states from which the initial policy never ends; null if there are none or the "
        "discount is below 1."
    ),
    **UNBOUNDED,
    "expected_steps": Metric(
        "How long the last round's policy takes to end; null without a terminal state, or if the "
        "rounds did not finish.",
        "states",
    ),
    "policy_by_round": Metric("Each round's actions; null for a large model.", "rounds", "states"),
    "values_by_round": Metric("Each round's values; null for a large model.", "rounds", "states"),
    "q_values_by_round": Metric(
        "Each round's Q-values, by state and then by action on offer; null for a large model.",
        "rounds",
        "choices",
    ),
}


@dataclass(frozen=True, eq=False)
class Solved:
    """`rounds` and `optimum` are maximised."""

    problem: Problem
    answer: Answer
    rounds: list[Round]
    optimum: Optimum
    trapped: Bools

    @property
    def finished(self) -> bool:
        return self.rounds[-1].stable

    @property
    def converged(self) -> bool:
        tolerance = usual_tolerance(self.problem.named.model, self.optimum)
        return bool(self.optimum.error_bound <= tolerance and np.isfinite(self.answer.values).all())

    def values(self, round_: Round) -> Floats:
        return self.problem.named.scale.sign * round_.values

    def q(self, round_: Round) -> Floats:
        named = self.problem.named
        return named.scale.sign * q_values(named.model, round_.values)


def solve(problem: Problem) -> Solved:
    named, mdp, first = problem.named, problem.named.model, problem.initial_policy
    optimum = find_optimum(named, usual_tolerance(mdp))
    method = policy_iteration if mdp.discount < 1 else undiscounted_policy_iteration
    most = int(np.clip(MOST_ROUND_WORK // mdp.transition.nnz, 1, MOST_ROUNDS))
    rounds: list[Round] = []
    try:
        rounds.extend(progress(islice(method(mdp, first), most), "round"))
    except TooSlowError:
        if not rounds:
            found = "takes so many steps to end that its total cannot be computed"
            remedy = (
                "Start from a policy that heads for a terminal state, or use a discount below 1."
            )
            raise InputError(Fault("initial_policy", found, remedy)) from None
    sign = named.scale.sign
    values, q = sign * optimum.values, sign * q_values(mdp, optimum.values)
    trapped = trapped_states(mdp, first) if mdp.discount == 1 else np.zeros_like(mdp.terminal)
    answer = Answer(named, problem.start, values, q, optimum.best)
    return Solved(problem, answer, rounds, optimum, trapped)


def own_axes(solved: Solved) -> list[Axis]:
    named, n_choices = solved.problem.named, len(solved.answer.q)
    axes = [Axis("rounds", [f"round {n + 1}" for n in range(len(solved.rounds))])]
    if n_choices <= MOST_Q_VALUES:
        axes.append(Axis("choices", [q_name(named, choice) for choice in range(n_choices)]))
    return axes


def metrics(solved: Solved) -> dict[str, Any]:
    named, mdp, rounds = solved.problem.named, solved.problem.named.model, solved.rounds
    small = len(rounds) * mdp.n_states <= MOST_CELLS

    def actions(policy: Ints) -> list[Any]:
        return [None if c < 0 else named.actions.item(mdp.action[c]) for c in policy.tolist()]

    return metrics_of(
        solved.answer,
        METRICS,
        rounds=len(rounds),
        error_bound=solved.optimum.error_bound,
        converged=solved.converged,
        solved_by="rounds" if solved.finished else "faster method",
        initial_values=solved.values(rounds[0]),
        trapped_states=named.states.chosen(solved.trapped) or None,
        expected_steps=_expected_steps(solved),
        policy_by_round=[actions(round_.policy) for round_ in rounds] if small else None,
        values_by_round=list(map(solved.values, rounds)) if small else None,
        q_values_by_round=list(map(solved.q, rounds)) if len(mdp.state) <= MOST_Q_VALUES else None,
    )


def _expected_steps(solved: Solved) -> Floats | None:
    mdp = solved.problem.named.model
    if not (solved.finished and mdp.terminal.any()):
        return None
    counting = replace(mdp, reward=-np.ones_like(mdp.reward), discount=1.0)
    try:
        return -total_rewards(counting, solved.rounds[-1].policy)
    except TooSlowError:
        return None
