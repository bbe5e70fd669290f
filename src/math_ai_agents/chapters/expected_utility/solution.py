"""Chapter 2's numbers, with the user's sign."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from math_ai_agents.chapters.chapter import Metric
from math_ai_agents.chapters.expected_utility.problem import Problem
from math_ai_agents.models.arrays import Floats
from math_ai_agents.report.selection import largest
from math_ai_agents.solvers.choice import (
    Stretch,
    decide_by_utility,
    dominated_actions,
    price_of_perfect_information,
    stretches,
)
from math_ai_agents.solvers.decision import Decision, decide

MOST_COMPARED = 200  # actions; comparing every pair takes time that grows as their square
MOST_VARIED = 6  # states

METRICS = {
    "expected_values": Metric("Each action's expected reward or cost.", "actions"),
    "best_actions": Metric("Every action with the highest expected utility."),
    "value_of_perfect_information": Metric("The most that seeing the state is worth paying."),
    "value": Metric("The best certainty equivalent: with linear utility, the best expected value."),
    "lead": Metric("How far the best certainty equivalent is ahead of the next; 0 for a tie."),
    "expected_utilities": Metric("Each action's expected utility. Higher is better.", "actions"),
    "certainty_equivalents": Metric("The sure amount that is as good as each action.", "actions"),
    "risk_premiums": Metric(
        "What you would give up to swap each action for its expected value.", "actions"
    ),
    "dominated_actions": Metric(
        "Each `action` that is matched in every state and beaten in some `by` another, and "
        "whether it is beaten `strictly` (in all)."
    ),
    "break_even_probabilities": Metric(
        "Each `probability` of a `state` at which the best actions change from `below` to "
        "`above`, the other states keeping their proportions."
    ),
}


@dataclass(frozen=True, eq=False)
class Solved:
    """`by_value` and `by_utility` maximise. `stretches` has an entry for each state varied."""

    problem: Problem
    by_value: Decision
    by_utility: Decision
    perfect: float
    dominated: list[tuple[int, int, bool]] | None
    stretches: dict[int, list[Stretch]]

    @property
    def expected_values(self) -> Floats:
        return self.problem.scale.sign * self.by_value.values

    @property
    def equivalents(self) -> Floats:
        return self.problem.scale.sign * self.by_utility.values

    @property
    def value(self) -> float:
        return self.problem.scale.sign * float(self.by_utility.value)

    @property
    def expected_utilities(self) -> Floats:
        worst = self.problem.gains.min()  # rounding must not step outside the utility's domain
        return self.problem.utility(np.maximum(self.by_utility.values, worst))

    @property
    def premiums(self) -> Floats:
        premiums = self.by_value.values - self.by_utility.values
        return np.where(np.abs(premiums) <= self.by_utility.margin, 0.0, premiums)

    @property
    def lead(self) -> float | None:
        best, values = self.by_utility.best, self.by_utility.values
        if len(best) == 1:
            return None
        return 0.0 if best.sum() > 1 else float(values.max() - values[~best].max())


def solve(problem: Problem) -> Solved:
    belief, gains, utility = problem.belief, problem.gains, problem.utility
    compared = problem.actions.size <= MOST_COMPARED
    # With two states, varying the second would only mirror the first.
    likeliest = largest(belief, MOST_VARIED).tolist()
    varied = {1: [], 2: [0]}.get(len(belief), likeliest) if compared else []
    return Solved(
        problem,
        decide(belief, gains),
        decide_by_utility(belief, gains, utility),
        price_of_perfect_information(belief, gains, utility),
        list(dominated_actions(gains)) if compared else None,
        {state: stretches(belief, gains, utility, state) for state in varied},
    )


def metrics(solved: Solved) -> dict[str, Any]:
    problem, actions = solved.problem, solved.problem.actions
    dominated = [
        {"action": actions.item(action), "by": actions.item(rival), "strictly": strictly}
        for action, rival, strictly in solved.dominated or ()
    ]
    break_evens = [
        {
            "state": problem.states.item(state),
            "probability": below.end,
            "below": actions.chosen(below.best),
            "above": actions.chosen(above.best),
        }
        for state, found in solved.stretches.items()
        for below, above in pairwise(found)
    ]
    return {
        "expected_values": solved.expected_values,
        "best_actions": actions.chosen(solved.by_utility.best),
        "value_of_perfect_information": solved.perfect,
        "value": solved.value,
        "lead": solved.lead,
        "expected_utilities": solved.expected_utilities,
        "certainty_equivalents": solved.equivalents,
        "risk_premiums": solved.premiums,
        "dominated_actions": None if solved.dominated is None else dominated,
        "break_even_probabilities": None if solved.dominated is None else break_evens,
    }
