"""Chapter 9's numbers."""

from dataclasses import dataclass
from functools import cached_property
from math import exp
from typing import Any

import numpy as np

from math_ai_agents.chapters.belief_tracking.problem import Problem
from math_ai_agents.chapters.chapter import Metric
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.errors import Fault, InputError, quote
from math_ai_agents.models.arrays import Bools, Floats, Ints
from math_ai_agents.report.selection import evenly_spaced
from math_ai_agents.report.wording import marked
from math_ai_agents.solvers.belief import predict
from math_ai_agents.solvers.filtering.log_steps import LOG_SMALLEST
from math_ai_agents.solvers.filtering.tracking import (
    TIE,
    Filtered,
    ImpossibleHistory,
    StatePath,
    filter_history,
    most_likely_path,
    smooth_history,
)

MOST_BELIEF_CELLS = 500_000
WORKED_STEPS = 4

METRICS = {
    "belief": Metric("The chance of each state after the whole history.", "states"),
    "log_likelihood": Metric(
        "The natural logarithm of the chance of all the observations, given the actions."
    ),
    "likelihood": Metric("That chance itself; null if it is too small for a float."),
    "most_likely_states": Metric("Every state that is likeliest after the whole history."),
    "observation_probabilities": Metric(
        "For each step, the chance of its observation given everything before it."
    ),
    "most_likely_path": Metric(
        "The likeliest whole sequence of states, from the start: one more than there are steps."
    ),
    "path_is_tied": Metric("Whether another sequence is just as likely."),
    "path_probability": Metric(
        "The chance of that sequence, given the history; null if it is too small for a float."
    ),
    "path_log_probability": Metric("The natural logarithm of that chance."),
    "kept_times": Metric(
        "The time of each row of the next two tables; null if they hold every time from 0."
    ),
    "beliefs": Metric("The belief at each time, from what was known then.", "times", "states"),
    "smoothed_beliefs": Metric(
        "The belief about each time, in the light of the whole history.", "times", "states"
    ),
}


@dataclass(frozen=True, eq=False)
class Solved:
    """`beliefs` and `smoothed` have a row for each of `filtered.times`."""

    problem: Problem
    filtered: Filtered
    smoothed: Floats
    path: StatePath

    @cached_property
    def beliefs(self) -> Floats:
        return self.filtered.beliefs

    @cached_property
    def chances(self) -> Floats:
        return np.exp(self.filtered.log_chances)

    @property
    def thinned(self) -> bool:
        return len(self.filtered.times) <= self.problem.n_steps

    @property
    def times(self) -> Axis:
        if self.thinned:
            return Axis("times", [f"time {time}" for time in self.filtered.times.tolist()])
        return Axis("times", size=self.problem.n_steps + 1)

    @property
    def path_log_probability(self) -> float:
        return min(self.path.log_probability - self.filtered.log_likelihood, 0.0)


def likeliest(beliefs: Floats) -> Bools:
    """Mark the likeliest states of a belief, or of each row of many."""
    return np.asarray(beliefs >= beliefs.max(axis=-1, keepdims=True) * (1 - TIE))


def solve(problem: Problem) -> Solved:
    pomdp, belief, history = problem.pomdp, problem.belief, (problem.taken, problem.seen)
    try:
        filtered = filter_history(pomdp, belief, *history, _times_to_keep(problem))
    except ImpossibleHistory as impossible:
        raise InputError(_impossible(problem, impossible)) from None
    smoothed = smooth_history(pomdp, filtered, *history)
    return Solved(problem, filtered, smoothed, most_likely_path(pomdp, belief, *history))


def _times_to_keep(problem: Problem) -> Ints:
    """All of them if they fit in a report; else the worked ones and an even spread."""
    rows = max(MOST_BELIEF_CELLS // problem.states.size, 2)
    if problem.n_steps < max(rows, WORKED_STEPS):
        return np.arange(problem.n_steps + 1)
    spread = evenly_spaced(problem.n_steps + 1, rows)
    return np.union1d(np.arange(WORKED_STEPS + 1), spread)


def _impossible(problem: Problem, impossible: ImpossibleHistory) -> Fault:
    time, action = impossible.step + 1, problem.taken[impossible.step]
    predicted = predict(impossible.belief, problem.pomdp.transition[action])
    possible = predicted @ problem.pomdp.observation[action] > 0
    return Fault(
        f"history[{impossible.step}].observation",
        f"{quote(problem.signal_at(time))} cannot be seen at step {time}, after "
        f"{quote(problem.action_at(time))}: its probability is 0",
        f"The model expects {marked(problem.signals, possible)} there. Check the history, or "
        "give a small chance to whatever the start or the model rules out.",
    )


def _if_representable(log_probability: float) -> float | None:
    return exp(log_probability) if log_probability > LOG_SMALLEST else None


def metrics(solved: Solved) -> dict[str, Any]:
    states, path = solved.problem.states, solved.path.states.tolist()
    log_likelihood = solved.filtered.log_likelihood
    return {
        "belief": solved.beliefs[-1],
        "log_likelihood": log_likelihood,
        "likelihood": _if_representable(log_likelihood),
        "most_likely_states": states.chosen(likeliest(solved.beliefs[-1])),
        "observation_probabilities": solved.chances,
        "most_likely_path": list(map(states.names.__getitem__, path)) if states.names else path,
        "path_is_tied": solved.path.tied,
        "path_probability": _if_representable(solved.path_log_probability),
        "path_log_probability": solved.path_log_probability,
        "kept_times": solved.filtered.times if solved.thinned else None,
        "beliefs": solved.beliefs,
        "smoothed_beliefs": solved.smoothed,
    }
