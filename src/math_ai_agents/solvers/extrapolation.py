"""Value iteration with span extrapolation: the quick way for a model that mixes well.

When every state soon leads everywhere, a few sweeps leave nearly the same error in all states, and
that error can be summed in closed form. If a sweep moves every value by between a and b, the limit
lies between γa / (1 − γ) and γb / (1 − γ) further on (MacQueen, 1966). So the work depends on how
fast the span b − a shrinks, and hardly at all on the discount.
"""

from collections.abc import Iterator

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.bellman import best_values, greedy_policy, improve_policy, q_values
from math_ai_agents.solvers.error_bounds import attainable
from math_ai_agents.solvers.evaluation import policy_rows
from math_ai_agents.solvers.kernels import multiply_add

SWEEPS_PER_CHECK = 4
MOST_SWEEPS = 400


class SlowMixingError(Exception):
    """The span shrinks too slowly for this method to be the right one."""


def extrapolate(mdp: MDP, goal: float) -> tuple[Floats, Floats, int]:
    """Find V with ‖TV − V‖ ≤ `goal`. Return V, its Q-values and the number of rounds.

    Each round backs up every choice once and then sweeps only the greedy choices and their close
    rivals. A choice that was wrongly left out returns in the next round.

    Raises:
        SlowMixingError: As soon as it is clear that another method will be quicker.
    """
    values, q = np.zeros(mdp.n_states), mdp.reward
    policy, rounds, sweeps = greedy_policy(mdp, q), 0, 0
    while True:
        rounds += 1
        best = best_values(mdp, q)
        residual, enough = best - values, attainable(mdp, best, goal)
        if np.abs(residual).max() <= enough:
            return values, q, rounds
        span = _span(residual)
        policy = improve_policy(mdp, policy, q, best)
        rivals = _rivals(mdp, policy, q, best, margin=span / 2) if rounds > 1 else None
        shallow = span / 5
        for values, change in _sweeps(mdp, policy, rivals, best):  # noqa: B007
            sweeps += SWEEPS_PER_CHECK
            before, span = span, _span(change)
            mixing = span < 0.9 * mdp.discount**SWEEPS_PER_CHECK * before
            if sweeps > MOST_SWEEPS:
                raise SlowMixingError
            # Going deep pays only if the policy has nearly settled and the sweeps are effective.
            if span <= enough or (span <= shallow and (rivals is None or not mixing)):
                break
            far_to_go = span * mdp.discount ** (MOST_SWEEPS // 2) > goal
            if not mixing and (far_to_go or (rounds <= 2 and _mostly_flat(change))):
                raise SlowMixingError
        if len(mdp.active) == mdp.n_states:  # A terminal state has no error to share.
            values += mdp.discount / (1 - mdp.discount) * (change.min() + change.max()) / 2
        q = q_values(mdp, values)


def _rivals(mdp: MDP, policy: Ints, q: Floats, best: Floats, margin: float) -> Ints | None:
    """The choices outside `policy` within `margin` of the best, or None if there are too many."""
    close = q >= (best - margin).take(mdp.state)
    if np.count_nonzero(close) > 1.3 * mdp.n_states:
        return None
    close[policy[mdp.active]] = False
    return np.flatnonzero(close)


def _sweeps(
    mdp: MDP, policy: Ints, rivals: Ints | None, values: Floats
) -> Iterator[tuple[Floats, Floats]]:
    """Value iteration among `policy` and `rivals`. Yield the values and their latest change."""
    chain, reward = policy_rows(mdp, policy)
    if rivals is not None:
        rival_rows, rival_reward = policy_rows(mdp, rivals)
        contested = mdp.state[rivals]
    while True:
        for _ in range(SWEEPS_PER_CHECK):
            previous, values = values, multiply_add(chain, values, reward)
            if rivals is not None:
                np.maximum.at(values, contested, multiply_add(rival_rows, previous, rival_reward))
        yield values, values - previous


def _mostly_flat(change: Floats) -> bool:
    """Whether most states change alike, so that sweeping them all is a waste."""
    sample = np.sort(change[:: 1 + len(change) // 1000])
    middle_half = sample[len(sample) * 3 // 4] - sample[len(sample) // 4]
    return bool(middle_half <= 1e-12 * _span(change))


def _span(vector: Floats) -> float:
    return float(vector.max() - vector.min())
