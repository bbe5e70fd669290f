"""The value of a POMDP as the upper envelope of alpha vectors, one for each conditional plan.

A plan is a first action and, for each observation, the plan to follow next. Its alpha vector lists
what it earns from each state, so it earns α·b from belief b, and V(b) = max over plans of α·b
(Smallwood and Sondik, 1973).
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats, Ints, dense
from math_ai_agents.models.pomdp import POMDP

# The successor after an observation that cannot occur, or after which the episode is over.
NO_PLAN = -1


class NoFiniteValue(ArithmeticError):
    """With discount 1, the total reward from some states grows, falls or just never settles."""

    def __init__(self, states: Ints, reason: Literal["grows", "falls", "endless"]) -> None:
        super().__init__(f"with discount 1, the states {states.tolist()} have no finite value")
        self.states, self.reason = states, reason


@dataclass(frozen=True, eq=False)
class ValueFunction:
    """A set of plans. With two live states they are sorted by slope, as the envelope meets them.

    Attributes:
        vectors: What each plan earns, plan by state.
        actions: The first action of each plan.
        successors: The plan to follow next, plan by observation, or NO_PLAN. At a finite horizon it
            is a plan of the horizon before; in a policy graph it is a plan of this same set.
        witnesses: For each plan a belief at which it is best, plan by state.
        error_bound: At no belief is the optimal value further than this from the envelope,
            rounding apart.
    """

    vectors: Floats
    actions: Ints
    successors: Ints
    witnesses: Floats
    error_bound: float = 0.0

    def __len__(self) -> int:
        return len(self.vectors)

    def value(self, beliefs: Floats) -> Floats:
        """V(b) for one belief, or for each row of many."""
        return np.asarray((beliefs @ self.vectors.T).max(axis=-1))

    def best_plan(self, beliefs: Floats) -> Ints:
        """The first best plan for one belief, or for each row of many."""
        return np.asarray((beliefs @ self.vectors.T).argmax(axis=-1))


def no_steps_left(pomdp: POMDP) -> ValueFunction:
    """Horizon 0: one empty plan, worth nothing."""
    return ValueFunction(
        vectors=np.zeros((1, pomdp.n_states)),
        actions=np.full(1, NO_PLAN),
        successors=np.full((1, pomdp.n_observations), NO_PLAN),
        witnesses=np.full((1, pomdp.n_states), 1 / pomdp.n_states),
    )


def live_states(pomdp: POMDP) -> Bools:
    """All but the states that stay put and pay 0 whatever is done, declared terminal or not."""
    over = ~pomdp.reward.any(axis=0)
    for transition in pomdp.transition:
        over &= transition.diagonal() == 1
    return np.asarray(~over) if not over.all() else np.arange(pomdp.n_states) == 0


def possible_observations(pomdp: POMDP) -> Bools:
    """Which observations can come with the episode still going, action by observation."""
    live = live_states(pomdp)
    tables = zip(pomdp.transition, pomdp.observation, strict=True)
    return np.array([(live @ moves * live) @ sensor > 0 for moves, sensor in tables])


def project(pomdp: POMDP, vectors: Floats) -> Floats:
    """What following each plan adds to the step before: action by observation by state by plan.

    g[a, o, s, k] = γ Σ_s' T(s' | s, a) O(o | s', a) α_k(s')
    """
    n_plans, n_states = vectors.shape
    future = pomdp.discount * vectors.T[:, None, :]
    projections = np.empty((pomdp.n_actions, pomdp.n_observations, n_states, n_plans))
    for action, transition in enumerate(pomdp.transition):
        seen = dense(pomdp.observation[action])[:, :, None] * future
        moved = transition @ seen.reshape(n_states, -1)
        projections[action] = moved.reshape(seen.shape).transpose(1, 0, 2)
    return projections


def action_values(pomdp: POMDP, future: ValueFunction, beliefs: Floats) -> Floats:
    """Q(b, a) when `future` values what follows, for one belief or for each row of many.

    Q(b, a) = b·r_a + γ Σ_o max over plans k of Σ_s' P(s', o | b, a) α_k(s')
    """
    values: Floats = beliefs @ pomdp.reward.T
    for action, transition in enumerate(pomdp.transition):
        joint = (beliefs @ transition)[..., None, :] * dense(pomdp.observation[action]).T
        values[..., action] += pomdp.discount * future.value(joint).sum(axis=-1)
    return values


def envelope_corners(vectors: Floats) -> Floats:
    """The beliefs where a sorted two-state envelope starts, bends and ends, corner by state."""
    # Each probability is worked out by itself: 1 − p would lose the digits of a tiny one.
    corners = np.concatenate(([[1.0, 0.0]], np.abs(vectors[1:] - vectors[:-1])[:, ::-1], [[0, 1]]))
    return np.asarray(corners / corners.sum(axis=1, keepdims=True))
