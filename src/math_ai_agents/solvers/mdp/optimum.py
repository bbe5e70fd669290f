"""The optimal values and every best choice, for any discount."""

from collections import deque
from dataclasses import replace

import numpy as np

from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.mdp.bellman import backup, rounding, tied_choices
from math_ai_agents.solvers.mdp.discounted import solve_discounted
from math_ai_agents.solvers.mdp.error_bounds import error_bound
from math_ai_agents.solvers.mdp.evaluation import evaluate_policy
from math_ai_agents.solvers.mdp.policy_iteration import policy_iteration
from math_ai_agents.solvers.mdp.undiscounted import Optimum, solve_undiscounted

# Up to this many transitions, it costs little to tell a tie from a near miss.
MOST_EXACT_TRANSITIONS = 20_000


def solve_mdp(mdp: MDP, tolerance: float = 1e-6) -> Optimum:
    """In a large discounted model, `best` marks each choice that the error bound leaves open."""
    if mdp.discount == 1:
        return solve_undiscounted(mdp, tolerance)
    found = solve_discounted(mdp, tolerance)
    values, policy, bound = found.values, found.policy, found.error_bound
    if mdp.transition.nnz > MOST_EXACT_TRANSITIONS or not np.isfinite(bound):
        best = tied_choices(mdp, values, bound if np.isfinite(bound) else 0.0)
    else:
        (last,) = deque(policy_iteration(mdp, policy), maxlen=1)
        policy, backed_up = last.policy, backup(mdp, last.values)
        noise = evaluate_policy(replace(mdp, reward=rounding(mdp, last.values)), policy)
        best = tied_choices(mdp, last.values, np.minimum(noise, 1e-12 * np.abs(values).max()))
        if (polished := error_bound(mdp, last.values, backed_up)) < bound:
            values, bound = backed_up, polished
    converged = bool(bound <= tolerance)
    return Optimum(values, policy, bound, converged, found.iterations, best, np.zeros_like(best))
