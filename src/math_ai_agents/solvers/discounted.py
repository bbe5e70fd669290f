"""The optimal values of a discounted MDP, within a proven error bound."""

import numpy as np

from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.bellman import Solution, best_values, greedy_policy, q_values
from math_ai_agents.solvers.evaluation import evaluate_policy


def solve_discounted(mdp: MDP, tolerance: float = 1e-6) -> Solution:
    """Find values within `tolerance` of the optimum, for a discount below 1."""
    values = np.zeros(mdp.n_states)
    seen = set()
    while True:
        q = q_values(mdp, values)
        policy = greedy_policy(mdp, q)
        residual = np.abs(best_values(mdp, q) - values).max() + 1e-15 * np.abs(values).max()
        bound = float(residual / (1 - mdp.discount))
        if bound <= tolerance or policy.tobytes() in seen:
            return Solution(values, policy, bound, bound <= tolerance, len(seen) + 1)
        seen.add(policy.tobytes())
        values = evaluate_policy(mdp, policy)
