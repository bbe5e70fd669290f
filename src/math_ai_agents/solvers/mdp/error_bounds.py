"""The proof that comes with the fast solver's values. It trusts nothing about how they arose."""

import numpy as np

from math_ai_agents.models.arrays import Floats
from math_ai_agents.models.mdp import MDP

UNIT_ROUNDOFF = float(np.finfo(float).eps) / 2


def backup_rounding(mdp: MDP, size: float) -> float:
    """The most that rounding can move a backed-up value, if none exceeds `size` before or after.

    A sum of k products is off by at most k roundings of its terms (Higham, *Accuracy and Stability
    of Numerical Algorithms*, section 3.1). The reward of a best choice is at most twice `size`.
    """
    return 3 * (mdp.most_outcomes + 2) * UNIT_ROUNDOFF * size


def attainable(mdp: MDP, values: Floats, goal: float) -> float:
    """The residual to aim for: `goal`, unless rounding would hide so small a change."""
    return max(goal, backup_rounding(mdp, float(np.abs(values).max())))


def contraction_gap(mdp: MDP) -> float:
    """1 − γ, less what rounding may have added to a row of probabilities."""
    return 1 - mdp.discount - 2 * (mdp.most_outcomes + 1) * UNIT_ROUNDOFF


def error_bound(mdp: MDP, values: Floats, backed_up: Floats) -> float:
    """How far TV, given as `backed_up`, can be from the optimum V*.

        ‖TV − V*‖ ≤ (γ‖TV − V‖ + rounding) / (1 − γ)

    This holds for any V, because T is a contraction (Puterman, *Markov Decision Processes*,
    section 6.3).
    """
    residual = float(np.abs(backed_up - values).max())
    rounding = backup_rounding(mdp, float(np.abs(backed_up).max()) + residual)
    gap = contraction_gap(mdp)
    return (mdp.discount * residual + rounding) / gap if gap > 0 else np.inf
