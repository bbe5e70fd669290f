"""The discount at which the Tiger's agent is torn between listening and opening.

A fixed plan earns Σ_t γᵗ E[r_t], a polynomial in the discount γ. So the gap between the best plan
that listens and the best that opens is a polynomial too, for as long as those two stay the best.
"""

import numpy as np

from math_ai_agents.experiments.values import value_history
from math_ai_agents.models.arrays import Floats
from math_ai_agents.models.tiger import LISTEN, tiger
from math_ai_agents.solvers.exact.alpha_vectors import project


def tipping_discount(
    accuracy: float, lookahead: int, belief: Floats, opens_at: float, listens_at: float
) -> float:
    """A tie between two discounts, at one of which the agent opens and at the other listens.

    Go to the root of the polynomial, and plan again there in case other plans have taken over. If
    the root lies outside the interval that is left, halve that instead.
    """
    discount = (opens_at + listens_at) / 2
    for _ in range(100):
        gain = _listening_gain(accuracy, discount, lookahead, belief)
        if abs(here := np.polyval(gain, discount)) < 1e-12 or abs(opens_at - listens_at) < 1e-13:
            break
        opens_at, listens_at = (opens_at, discount) if here > 0 else (discount, listens_at)
        slope = np.polyder(gain)
        with np.errstate(all="ignore"):
            for _ in range(6):  # Newton's method
                discount -= np.polyval(gain, discount) / np.polyval(slope, discount)
        if not min(opens_at, listens_at) < discount < max(opens_at, listens_at):
            discount = (opens_at + listens_at) / 2
    return float(discount)


def _listening_gain(accuracy: float, discount: float, lookahead: int, belief: Floats) -> Floats:
    """The coefficients of that gap, highest power first, for the plans of this discount."""
    pomdp = tiger(accuracy, discount)
    arrivals = project(tiger(accuracy, 1.0), np.eye(2))  # P(o, next state | action, state)
    rewards = np.zeros((0, 1, 2))  # expected, step by plan by state
    for plans in value_history(pomdp, lookahead)[1:]:
        later = np.einsum("kosn,tkon->tks", arrivals[plans.actions], rewards[:, plans.successors])
        rewards = np.concatenate((pomdp.reward[None, plans.actions], later))
    values, listens = plans.vectors @ belief, plans.actions == LISTEN
    listen, opening = (np.where(kind, values, -np.inf).argmax() for kind in (listens, ~listens))
    return np.asarray((rewards[::-1, listen] - rewards[::-1, opening]) @ belief)
