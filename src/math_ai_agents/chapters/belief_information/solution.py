"""Chapter 8's numbers, with the user's sign."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from math_ai_agents.chapters.belief_information.problem import Problem
from math_ai_agents.chapters.chapter import Metric
from math_ai_agents.inputs.errors import Fault, InputError, quote
from math_ai_agents.models.arrays import Floats, dense
from math_ai_agents.solvers.belief import predict
from math_ai_agents.solvers.decision import value_of_perfect_information
from math_ai_agents.solvers.information import Appraisal, appraise, says_nothing

MOST_POSTERIOR_CELLS = 4_000_000

METRICS = {
    "predictive_belief": Metric("The belief after the transition, before the signal.", "states"),
    "posterior": Metric("The belief after the observed signal; null without one.", "states"),
    "observed_probability": Metric("The chance of the observed signal; null without one."),
    "act_now_value": Metric("The expected value of the best action without the signal."),
    "observe_then_act_value": Metric("The expected value of observing first, after its cost."),
    "gross_value_of_information": Metric("What the signal gains, before its cost."),
    "net_value_of_information": Metric("What the signal gains, after its cost."),
    "posterior_action": Metric(
        "The index of the first best action after the observed signal; null without one."
    ),
    "best_actions": Metric("Every best action after the observed signal, or without one, now."),
    "decision": Metric('"observe", "act now", or "either" if they tie.'),
    "act_now_actions": Metric("Every best action without the signal."),
    "act_now_action_values": Metric("Each action's expected value without the signal.", "actions"),
    "observe_value_before_cost": Metric("The expected value of observing first, were it free."),
    "value_of_perfect_information": Metric("What seeing the state itself would gain."),
    "break_even_cost": Metric("The most that the observation is worth paying."),
    "worthless_because": Metric(
        '"signal says nothing" or "decision never changes"; null if the signal gains something.'
    ),
    "signal_probabilities": Metric("The chance of each signal.", "observations"),
    "signal_best_actions": Metric("Every best action after each signal.", "observations"),
    "signal_posteriors": Metric(
        "The belief after each signal; null for an impossible one.", "observations", "states"
    ),
    "signal_action_values": Metric(
        "Each action's expected value after each signal, before the cost.",
        "observations",
        "actions",
    ),
}


@dataclass(frozen=True, eq=False)
class Solved:
    """`appraisal` maximises. The other values have the user's sign, and gains are positive."""

    problem: Problem
    prediction: Floats
    appraisal: Appraisal
    perfect: float
    uninformative: bool

    @cached_property
    def values_now(self) -> Floats:
        return self.problem.scale.sign * self.appraisal.now.values

    @cached_property
    def act_now(self) -> float:
        return self.problem.scale.sign * float(self.appraisal.now.value)

    @cached_property
    def before_cost(self) -> float:
        return self.problem.scale.sign * self.appraisal.informed

    @cached_property
    def after_cost(self) -> float:
        if not self.appraisal.net:
            return self.act_now
        return self.before_cost - self.problem.scale.sign * self.problem.cost

    @cached_property
    def possible(self) -> list[int]:
        """The signals that can occur."""
        return list(self.appraisal.probabilities.nonzero()[0].tolist())

    def posterior(self, signal: int) -> Floats:
        return np.asarray(dense(self.appraisal.posteriors[signal : signal + 1])[0])

    def values_after(self, signal: int) -> Floats:
        return np.asarray(self.problem.scale.sign * self.appraisal.after.values[signal])

    def value_after(self, signal: int) -> float:
        return self.problem.scale.sign * float(self.appraisal.after.value[signal])

    @cached_property
    def posteriors_are_keyed(self) -> bool:
        """Whether the posteriors are so many and so sparse that only nonzero ones are listed."""
        rows, columns = self.appraisal.posteriors.shape
        return bool(rows * columns > max(MOST_POSTERIOR_CELLS, self.appraisal.posteriors.size))


def solve(problem: Problem) -> Solved:
    belief = problem.belief
    if problem.transition is not None:
        belief = predict(belief, problem.transition)
    rewards = problem.scale.sign * problem.rewards
    appraisal = appraise(belief, problem.observation, rewards, problem.cost)
    if problem.observed is not None and not appraisal.probabilities[problem.observed]:
        found = f"the signal {quote(problem.signals.item(problem.observed))} is impossible"
        remedy = (
            "Its probability at the update step is 0: no state that the belief allows can give it. "
            "Check the signal, the belief and the observation table."
        )
        raise InputError(Fault("observed", found, remedy))
    uninformative = not appraisal.gross and says_nothing(belief, problem.observation)
    perfect = value_of_perfect_information(belief, rewards)
    return Solved(problem, belief, appraisal, perfect, uninformative)


def metrics(solved: Solved) -> dict[str, Any]:
    problem, appraisal = solved.problem, solved.appraisal
    seen, possible = problem.observed, appraisal.probabilities > 0
    best = appraisal.now.best if seen is None else appraisal.after.best[seen]
    reason = "signal says nothing" if solved.uninformative else "decision never changes"

    def if_possible(rows: Floats | list[Any]) -> Floats | list[Any]:
        if len(solved.possible) == len(rows):
            return rows
        return [row if occurs else None for row, occurs in zip(rows, possible, strict=True)]

    return {
        "predictive_belief": solved.prediction,
        "posterior": None if seen is None else solved.posterior(seen),
        "observed_probability": None if seen is None else appraisal.probabilities[seen],
        "act_now_value": solved.act_now,
        "observe_then_act_value": solved.after_cost,
        "gross_value_of_information": appraisal.gross,
        "net_value_of_information": appraisal.net,
        "posterior_action": None if seen is None else best.argmax(),
        "best_actions": problem.actions.chosen(best),
        "decision": "observe" if appraisal.net > 0 else "act now" if appraisal.net else "either",
        "act_now_actions": problem.actions.chosen(appraisal.now.best),
        "act_now_action_values": solved.values_now,
        "observe_value_before_cost": solved.before_cost,
        "value_of_perfect_information": solved.perfect,
        "break_even_cost": appraisal.gross,
        "worthless_because": None if appraisal.gross else reason,
        "signal_probabilities": appraisal.probabilities,
        "signal_best_actions": problem.actions.chosen(appraisal.after.best & possible[:, None]),
        "signal_posteriors": if_possible(_posteriors(solved)),
        "signal_action_values": if_possible(problem.scale.sign * appraisal.after.values),
    }


def _posteriors(solved: Solved) -> Floats | list[Any]:
    matrix, states = solved.appraisal.posteriors, solved.problem.states
    if isinstance(matrix, np.ndarray) or not solved.posteriors_are_keyed:
        return dense(matrix)
    keys, values = [str(states.item(s)) for s in matrix.indices], matrix.data.tolist()
    return [dict(zip(keys[a:b], values[a:b], strict=True)) for a, b in pairwise(matrix.indptr)]
