"""The exact value of one belief, by trying every action and observation for a few steps.

    Q_h(b, a) = b·r_a + γ Σ_o P(o | b, a) max over a' of Q_(h−1)(b after a and o, a')

The tree grows as (actions × observations) to the power of its depth, but hardly with the number of
states, so it reaches short horizons of models whose alpha vectors are out of reach.
"""

import numpy as np

from math_ai_agents.models.arrays import Floats, column, dense
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.belief import update
from math_ai_agents.solvers.budget import Budget, blocks
from math_ai_agents.solvers.exact.alpha_vectors import ValueFunction, action_values

DEEPEST = 25


def search_tree(
    pomdp: POMDP, beliefs: Floats, depth: int, leaves: ValueFunction, budget: Budget | None = None
) -> Floats:
    """Q(b, a), belief by action, for `depth` steps followed by the plans of `leaves`."""
    budget = budget or Budget()
    values: Floats = beliefs @ pomdp.reward.T
    width = pomdp.n_observations * (pomdp.n_states + len(leaves))
    for block in blocks(len(beliefs), width):
        budget.check(4 * depth * width)
        if depth == 1:
            values[block] = action_values(pomdp, leaves, beliefs[block])
            continue
        for action, transition in enumerate(pomdp.transition):
            observation = dense(pomdp.observation[action])
            predicted = beliefs[block] @ transition
            chances = predicted @ observation
            parent, seen = chances.nonzero()
            chance = chances[parent, seen]
            children = predicted[parent] * observation.T[seen] / chance[:, None]
            future = search_tree(pomdp, children, depth - 1, leaves, budget).max(axis=1)
            expected = np.bincount(parent, chance * future, minlength=len(predicted))
            values[block, action] += pomdp.discount * expected
    return values


def tree_cost(
    pomdp: POMDP, depth: int, leaves: ValueFunction, belief: Floats | None = None
) -> float:
    """Roughly how many numbers a search handles; 10⁸ take about a second.

    From a given belief, the branching is counted along one likely path (after Knuth, 1975).
    """
    if depth > DEEPEST:
        return np.inf
    nodes = 1.0
    for _ in range(depth - 1):
        if belief is None:
            nodes *= pomdp.n_actions * pomdp.n_observations
            continue
        predicted = [belief @ transition for transition in pomdp.transition]
        chances = np.array([p @ seen for p, seen in zip(predicted, pomdp.observation, strict=True)])
        branches = np.count_nonzero(chances, axis=1)
        nodes *= float(branches.sum())
        action = branches.argmax()
        likelihood = column(pomdp.observation[action], int(chances[action].argmax()))
        belief = update(predicted[action], likelihood)[0]
    per_leaf = pomdp.n_states + len(leaves) * (1 + pomdp.n_states / 30)
    # Each sequence of actions also pays for a few NumPy calls.
    calls = 1e3 * float(pomdp.n_actions) ** depth
    return nodes * pomdp.n_actions * pomdp.n_observations * per_leaf + calls
