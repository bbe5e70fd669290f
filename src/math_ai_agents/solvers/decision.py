"""One decision under a belief. `rewards` is action by state throughout."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats, Matrix

_EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Decision:
    """Each field has an entry for each action, or a row of them for each of several beliefs.

    Attributes:
        values: The expected rewards.
        margin: How far rounding may have moved each one.
        best: Which actions are best. Those that differ by less than their margins tie.
    """

    values: Floats
    margin: Floats
    best: Bools

    @cached_property
    def value(self) -> Floats:
        return np.asarray(self.values.max(axis=-1))


def decide(belief: Matrix, rewards: Floats) -> Decision:
    """Rank the actions by Q(b, a) = Σ_s b(s) r(a, s), for one belief or a row of each.

    An action's margin is in proportion to its own terms, so ties survive a change of units and
    one huge penalty does not blur the other actions.
    """
    values = np.asarray(belief @ rewards.T)
    margin = (16 + rewards.shape[1] ** 0.5) * _EPSILON * np.asarray(belief @ np.abs(rewards).T)
    return rank(values, margin)


def rank(values: Floats, margin: Floats) -> Decision:
    """Find the best among values that are each known to within a margin."""
    values = np.where(np.abs(values) <= margin, 0.0, values)
    return Decision(values, margin, may_be_best(values, margin))


def may_be_best(values: Floats, margin: Floats) -> Bools:
    """Mark the values, along the last axis, that no other beats by more than their two margins."""
    return np.asarray(values + margin >= (values - margin).max(axis=-1, keepdims=True))


def value_of_perfect_information(belief: Floats, rewards: Floats) -> float:
    """What seeing the state would add: Σ_s b(s) max_a r(a, s) − max_a Q(b, a).

    That equals the smallest expected regret, which is computed without cancellation.
    """
    return float(((rewards.max(axis=0) - rewards) @ belief).min())
