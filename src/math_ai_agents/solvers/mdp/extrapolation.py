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
from math_ai_agents.solvers.budget import Budget
from math_ai_agents.solvers.mdp.bellman import (
    backup,
    best_values,
    greedy_policy,
    improve_policy,
    q_values,
)
from math_ai_agents.solvers.mdp.error_bounds import attainable
from math_ai_agents.solvers.mdp.evaluation import policy_rows
from math_ai_agents.solvers.mdp.kernels import multiply_add

type Sweep = Callable[[Floats], Floats]

SWEEPS_PER_CHECK = 4
MOST_SWEEPS = 400
RIVALS_PER_STATE = 0.3
# With no more transitions than this, picking out choices costs more than sweeping them all.
FEW_TRANSITIONS = 15_000


class SlowMixingError(Exception):
    """The span shrinks too slowly for this method to be the right one."""


def extrapolate(mdp: MDP, goal: float, budget: Budget) -> tuple[Floats, Floats, int]:
    """Find V with ‖TV − V‖ ≤ `goal`. Return V, its Q-values and the number of rounds.

    Each round backs up every choice once and then sweeps only a shortlist. A choice that was
    wrongly left out returns in the next round.

    Raises:
        SlowMixingError: As soon as it is clear that another method will be quicker.
    """
    values, q = np.zeros(mdp.n_states), mdp.reward
    shortlist, watch, rounds = _Shortlist(mdp), _Watch(mdp), 0
    while True:
        rounds += 1
        best = best_values(mdp, q)
        change, enough = best - values, attainable(mdp, best, goal)
        if np.abs(change).max() <= enough:
            return values, q, rounds
        values, span = best, _span(change)
        sweep, complete = shortlist.renew(q, best, margin=span / 2)
        shallow = span / 5
        while True:
            budget.check()
            for _ in range(SWEEPS_PER_CHECK):
                previous, values = values, sweep(values)
            change, before = values - previous, span
            span = _span(change)
            mixing = watch.is_mixing(change, span, before, enough)
            # Going deep pays only if the sweeps are effective and no likely choice is missing.
            if span <= enough or (span <= shallow and not (mixing and complete)):
                break
        if len(mdp.active) == mdp.n_states:  # A terminal state has no error to share.
            values += mdp.discount / (1 - mdp.discount) * (change.min() + change.max()) / 2
        q = q_values(mdp, values)


class _Shortlist:
    """The choices worth sweeping: the greedy ones and, once they are few, their close rivals."""

    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp
        self.policy: Ints | None = None

    def renew(self, q: Floats, best: Floats, margin: float) -> tuple[Sweep, bool]:
        """A sweep over the shortlist, and whether it holds all within `margin` of the best."""
        mdp = self.mdp
        if mdp.transition.nnz <= FEW_TRANSITIONS:
            return partial(backup, mdp), True
        if self.policy is None:  # Rewards alone are no guide to the rivals.
            self.policy = greedy_policy(mdp, q)
            return self._follow(self.policy), False
        self.policy = improve_policy(mdp, self.policy, q, best)
        follow = self._follow(self.policy)
        close = q >= (best - margin).take(mdp.state)
        if np.count_nonzero(close) > (1 + RIVALS_PER_STATE) * mdp.n_states:
            return follow, False
        close[self.policy[mdp.active]] = False
        rivals = np.flatnonzero(close)
        contested, challenge = mdp.state[rivals], self._follow(rivals)

        def sweep(values: Floats) -> Floats:
            swept = follow(values)
            np.maximum.at(swept, contested, challenge(values))
            return swept

        return sweep, True

    def _follow(self, choices: Ints) -> Sweep:
        """The function from values to the Q-values of `choices`."""
        rows, reward = policy_rows(self.mdp, choices)
        return partial(multiply_add, rows, offset=reward)


class _Watch:
    """Judges from the progress of the sweeps whether to go on with them."""

    def __init__(self, mdp: MDP) -> None:
        self.discount, self.sweeps = mdp.discount, 0
        # How many states have heard of an unusual reward. Through a hub, all of them do at once.
        targets = mdp.transition.indices[:: 1 + mdp.transition.nnz // 300]
        has_hub = np.unique(targets, return_counts=True)[1].max(initial=0) > len(targets) / 10
        self.reached = mdp.n_states if has_hub else 0

    def is_mixing(self, change: Floats, span: float, before: float, enough: float) -> bool:
        """Whether the span fell faster than by the discount alone, and news spreads widely.

        Raises:
            SlowMixingError: If not, and much work remains.
        """
        self.sweeps += SWEEPS_PER_CHECK
        mixing = span < 0.9 * self.discount**SWEEPS_PER_CHECK * before
        if self.reached < len(change) / 4:
            # On a well-connected graph, news of a rare reward spreads exponentially.
            sample = np.sort(change[:: 1 + len(change) // 100])
            unusual = np.abs(change - sample[len(sample) // 2]) > 1e-12 * span
            earlier, self.reached = self.reached, int(np.count_nonzero(unusual))
            if self.reached < min(5 * earlier, len(change) / 4):
                mixing = False
        # A change of method starts afresh, so the later it comes, the more it must save.
        far_to_go = span * self.discount ** (60 + 4 * self.sweeps) > enough
        if self.sweeps > MOST_SWEEPS or (far_to_go and not mixing):
            raise SlowMixingError
        return mixing


def _span(vector: Floats) -> float:
    return float(vector.max() - vector.min())
