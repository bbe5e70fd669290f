"""Value iteration as the textbooks give it: repeat the Bellman backup."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.mdp.bellman import (
    Solution,
    best_values,
    greedy_policy,
    q_values,
    rounding,
)


def value_iteration(mdp: MDP, tolerance: float = 1e-6) -> Iterator[Solution]:
    """Yield V_1, V_2, ... without end, from V_0 = 0. Stop at the first that is `converged`.

        V_k(s) = max_a [R(s, a) + γ Σ_s' P(s' | s, a) V_(k−1)(s')]

    A sweep shrinks every error by the factor γ. So if it changes no value by more than δ, no value
    is further than γδ / (1 − γ) from the optimum (Puterman, *Markov Decision Processes*, section
    6.3). With discount 1 a small change proves nothing, and the bound is infinite: see
    `undiscounted.solve_undiscounted`.
    """
    values = np.zeros(mdp.n_states)
    for sweep in count(1):
        q = q_values(mdp, values)
        policy, updated = greedy_policy(mdp, q), best_values(mdp, q)
        change = np.abs(updated - values).max()
        noise = rounding(mdp, values)[policy[mdp.active]].max(initial=0.0)
        bound = (mdp.discount * change + noise) / (1 - mdp.discount) if mdp.discount < 1 else np.inf
        values = updated
        yield Solution(values, policy, float(bound), bool(bound <= tolerance), sweep)
