"""Value iteration with span extrapolation: the quick way for a model that mixes well.

When every state soon leads everywhere, a few sweeps leave nearly the same error in all states, and
that error can be summed in closed form. If a sweep moves every value by between a and b, the limit
lies between γa / (1 − γ) and γb / (1 − γ) further on (MacQueen, 1966). So the work depends on how
fast the span b − a shrinks, and hardly at all on the discount.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.bellman import (
    backup,
    best_values,
    greedy_policy,
    improve_policy,
    q_values,
)
from math_ai_agents.solvers.error_bounds import attainable
from math_ai_agents.solvers.evaluation import policy_rows
from math_ai_agents.solvers.kernels import multiply_add

SWEEPS_PER_CHECK = 4
MOST_SWEEPS = 400
# With no more transitions than this, picking out choices costs more than sweeping them all.
FEW_TRANSITIONS = 15_000


class SlowMixingError(Exception):
    """The span shrinks too slowly for this method to be the right one."""


def extrapolate(mdp: MDP, goal: float) -> tuple[Floats, Floats, int]:
    """Find V with ‖TV − V‖ ≤ `goal`. Return V, its Q-values and the number of rounds.

    Each round backs up every choice once and then sweeps only a shortlist. A choice that was
    wrongly left out returns in the next round.

    Raises:
        SlowMixingError: As soon as it is clear that another method will be quicker.
    """
    values, q = np.zeros(mdp.n_states), mdp.reward
    shortlist, rounds, sweeps = _Shortlist(mdp), 0, 0
    while True:
        rounds += 1
        if rounds + sweeps > MOST_SWEEPS:
            raise SlowMixingError
        best = best_values(mdp, q)
        change, enough = best - values, attainable(mdp, best, goal)
        if np.abs(change).max() <= enough:
            return values, q, rounds
        values, span = best, _span(change)
        sweep, complete = shortlist.renew(q, best, margin=span / 2)
        shallow = span / 5
        while span > enough:
            for _ in range(SWEEPS_PER_CHECK):
                previous, values = values, sweep(values)
            sweeps += SWEEPS_PER_CHECK
            change, before = values - previous, span
            span = _span(change)
            mixing = span < 0.9 * mdp.discount**SWEEPS_PER_CHECK * before
            # Going deep pays only if the sweeps are effective and no likely choice is missing.
            if span <= shallow and not (mixing and complete):
                break
            # A change of method starts afresh, so the later it comes, the more it must save.
            far_to_go = span * mdp.discount ** (60 + 4 * sweeps) > goal
            if sweeps > MOST_SWEEPS or (far_to_go and not mixing):
                raise SlowMixingError
        if len(mdp.active) == mdp.n_states:  # A terminal state has no error to share.
            values += mdp.discount / (1 - mdp.discount) * (change.min() + change.max()) / 2
        q = q_values(mdp, values)


class _Shortlist:
    """The choices worth sweeping: the greedy ones and, once they are few, their close rivals."""

    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp
        self.policy: Ints | None = None

    def renew(
        self, q: Floats, best: Floats, margin: float
    ) -> tuple[Callable[[Floats], Floats], bool]:
        """A sweep over the shortlist, and whether it holds all within `margin` of the best."""
        mdp = self.mdp
        if mdp.transition.nnz <= FEW_TRANSITIONS:
            return partial(backup, mdp), True
        first = self.policy is None
        self.policy = (
            greedy_policy(mdp, q)
            if self.policy is None
            else improve_policy(mdp, self.policy, q, best)
        )
        chain, reward = policy_rows(mdp, self.policy)
        follow = partial(multiply_add, chain, offset=reward)
        if first:
            return follow, False
        close = q >= (best - margin).take(mdp.state)
        if np.count_nonzero(close) > 1.3 * mdp.n_states:
            return follow, False
        close[self.policy[mdp.active]] = False
        rivals = np.flatnonzero(close)
        contested, (rival_rows, rival_reward) = mdp.state[rivals], policy_rows(mdp, rivals)

        def sweep(values: Floats) -> Floats:
            swept = follow(values)
            np.maximum.at(swept, contested, multiply_add(rival_rows, values, rival_reward))
            return swept

        return sweep, True


def _span(vector: Floats) -> float:
    return float(vector.max() - vector.min())
