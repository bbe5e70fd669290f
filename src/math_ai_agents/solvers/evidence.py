"""Bayes' rule over many readings of a state that stays put."""

from bisect import bisect_left

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints, Matrix, dense
from math_ai_agents.solvers.belief import update


def condition(belief: Floats, observation: Matrix, readings: Ints) -> tuple[Floats, float]:
    """b(s | o_1..o_n) ∝ b(s) Π_i O(s, o_i), for readings that are independent given the state.

    `observation` is state by observation. Returns the posterior and log P(o_1..o_n), which is
    −inf for impossible readings. Order does not matter, so each kind of reading is counted once,
    and the product is taken in logarithms, where it cannot underflow.
    """
    counts = np.bincount(readings, minlength=observation.shape[1])
    seen = counts.nonzero()[0]
    columns = observation[:, seen]
    possible = ((belief > 0) & ((columns > 0).sum(axis=1) == len(seen))).nonzero()[0]
    if not len(possible):
        return np.zeros_like(belief), -np.inf
    logs = np.log(dense(columns[possible])) @ counts[seen]
    likelihood = np.zeros_like(belief)
    likelihood[possible] = np.exp(logs - logs.max())
    posterior, scaled_probability = update(belief, likelihood)
    return posterior, min(float(np.log(scaled_probability) + logs.max()), 0.0)


def first_impossible(belief: Floats, observation: Matrix, readings: Ints) -> int:
    """The index of the first reading that the ones before it rule out."""

    def impossible(index: int) -> bool:
        return condition(belief, observation, readings[: index + 1])[1] == -np.inf

    return bisect_left(range(len(readings)), True, key=impossible)


def guessing_accuracy(belief: Floats, observation: Matrix) -> float:
    """How often the most likely state after one reading is the true one: Σ_o max_s b(s) O(s, o)."""
    return float((observation.T * belief).max(axis=1).sum())
