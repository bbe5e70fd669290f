"""Chapter 1's numbers."""

from dataclasses import dataclass
from math import exp
from typing import Any

import numpy as np

from math_ai_agents.chapters.bayes_rule.problem import Problem
from math_ai_agents.chapters.chapter import Metric
from math_ai_agents.inputs.errors import Fault, InputError, quote
from math_ai_agents.models.arrays import Bools, Floats
from math_ai_agents.solvers.evidence import condition, first_impossible, guessing_accuracy

MOST_TRACED = 12

METRICS = {
    "posterior": Metric("The belief after all the readings.", "states"),
    "observed_probability": Metric("The chance of these readings, in this order."),
    "log_likelihood": Metric("The natural logarithm of that chance, which cannot underflow."),
    "most_likely_states": Metric("Every state with the highest posterior."),
    "population": Metric("The number of cases that the natural frequencies imagine."),
    "natural_frequencies": Metric(
        "How many of those cases are in each state and give these readings.", "states"
    ),
    "accuracy_without_reading": Metric("How often guessing the likeliest state is right at first."),
    "accuracy_with_one_reading": Metric(
        "How often it is right after one reading, whichever comes."
    ),
    "belief_by_reading": Metric(
        f"The belief after 0, 1, 2, ... readings, as far as the first {MOST_TRACED}.",
        "readings",
        "states",
    ),
}


@dataclass(frozen=True, eq=False)
class Solved:
    """`trace[n]` is the belief after the first n readings, and their log-probability."""

    problem: Problem
    posterior: Floats
    log_likelihood: float
    trace: list[tuple[Floats, float]]
    population: int

    def belief_after(self, count: int) -> Floats:
        if count < len(self.trace):
            return self.trace[count][0]
        problem = self.problem
        return condition(problem.belief, problem.observation, problem.readings[:count])[0]

    @property
    def likeliest(self) -> Bools:
        rounding = 1e-14 * (1 - self.log_likelihood)
        return np.asarray(self.posterior >= self.posterior.max() * (1 - rounding))

    @property
    def favoured(self) -> int:
        """The state whose probability the evidence multiplies most."""
        return int((self.posterior / np.maximum(self.problem.belief, 1e-300)).argmax())

    @property
    def frequencies(self) -> Floats:
        return self.population * exp(self.log_likelihood) * self.posterior


def solve(problem: Problem) -> Solved:
    belief, observation, readings = problem.belief, problem.observation, problem.readings
    posterior, log_likelihood = condition(belief, observation, readings)
    if log_likelihood == -np.inf:
        step = first_impossible(belief, observation, readings)
        found = f"reading {step + 1}, {quote(problem.signals.item(readings[step]))}, is impossible"
        remedy = (
            "No state that is still possible at that step can give it. Check the reading, the "
            "belief and the observation table."
        )
        raise InputError(
            Fault(f"observed[{step}]" if len(readings) > 1 else "observed", found, remedy)
        )
    traced = range(1, min(len(readings), MOST_TRACED) + 1)
    trace = [(belief, 0.0), *(condition(belief, observation, readings[:n]) for n in traced)]
    shares = np.concatenate([belief, exp(log_likelihood) * posterior])
    return Solved(
        problem, posterior, log_likelihood, trace, problem.population or _population(shares)
    )


def _population(shares: Floats) -> int:
    """The smallest round crowd of which every share is a whole number, or else at least one."""
    shares = shares[shares > 0]
    for size in (10**power for power in range(2, 7)):
        counts = size * shares
        if (np.abs(counts - counts.round()) <= 1e-9 * counts).all():
            return int(size)
    return int(10 ** np.clip(np.ceil(-np.log10(shares.min())), 3, 9))


def metrics(solved: Solved) -> dict[str, Any]:
    problem = solved.problem
    return {
        "posterior": solved.posterior,
        "observed_probability": exp(solved.log_likelihood),
        "log_likelihood": solved.log_likelihood,
        "most_likely_states": problem.states.chosen(solved.likeliest),
        "population": solved.population,
        "natural_frequencies": solved.frequencies,
        "accuracy_without_reading": problem.belief.max(),
        "accuracy_with_one_reading": guessing_accuracy(problem.belief, problem.observation),
        "belief_by_reading": np.array([belief for belief, _ in solved.trace]),
    }
