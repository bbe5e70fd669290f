"""Slow and obvious ways to an optimal value, which share no code with the solvers."""

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csr_array

from math_ai_agents.models.arrays import dense


def linear_programme(mdp):
    """The least V with V ≥ R + γPV for every choice, and V = 0 in terminal states."""
    owner = csr_array(np.eye(mdp.n_states)[mdp.state])
    result = linprog(
        np.ones(mdp.n_states),
        A_ub=mdp.discount * mdp.transition - owner,
        b_ub=-mdp.reward,
        bounds=[(0, 0) if terminal else (None, None) for terminal in mdp.terminal],
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
    assert result.success
    return result.x


def tree_value(pomdp, weights, horizon):
    """The best value over all actions and observations. `weights` need no rescaling."""
    values = pomdp.reward @ weights
    if horizon > 1:
        for action in range(pomdp.n_actions):
            joint = dense(pomdp.observation[action]).T * (weights @ pomdp.transition[action])
            later = (tree_value(pomdp, row, horizon - 1) for row in joint[joint.any(axis=1)])
            values[action] += pomdp.discount * sum(later)
    return values.max()
