"""Three quick bounds, each one vector for each action (Hauskrecht, 2000).

    blind ≤ the optimal value ≤ fast informed ≤ QMDP

Each is shifted by its own numerical error, so that it errs on the safe side.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from math_ai_agents.models.arrays import Floats, Matrix, dense
from math_ai_agents.models.mdp import MDP
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.anytime.effort import Effort
from math_ai_agents.solvers.budget import UNLIMITED, Budget, LimitReached
from math_ai_agents.solvers.mdp.discounted import solve_discounted
from math_ai_agents.solvers.policies.belief_batches import stacked
from math_ai_agents.solvers.policies.play import Outcomes

_PRECISION = 1e-9
# The fast informed bound is only where the search starts, so it gets this much work at most.
_MOST_EFFORT = 0.5
# Beyond this many nonzero T × O, it multiplies by T and O in turn.
_MOST_ENTRIES = 3e6
# With no more transitions than this, blind and QMDP take a moment and are never cut short.
_FEW_ENTRIES = 30_000


@dataclass(frozen=True, eq=False)
class Baselines:
    """Each is action by state, and a bound even if it is unfinished.

    Attributes:
        finished: How many solve their equations, in the order `qmdp`, `blind`, `informed`.
    """

    blind: Floats
    qmdp: Floats
    informed: Floats
    finished: int


def first_step_bounds(pomdp: POMDP) -> Baselines:
    """One step, and then for ever the action's least reward, or the greatest of all."""
    reward, later = pomdp.reward, pomdp.discount / (1 - pomdp.discount)
    above = reward + later * reward.max()
    return Baselines(reward + later * reward.min(axis=1, keepdims=True), above, above, finished=0)


def finish(pomdp: POMDP, rough: Baselines, effort: Effort) -> Iterator[Baselines]:
    """Put the true baselines in place one by one, so that a stop loses only the one in hand."""
    small = sum(moves.size for moves in pomdp.transition) <= _FEW_ENTRIES
    budget = UNLIMITED if small else effort.budget
    seeing = qmdp(pomdp, budget)
    yield Baselines(rough.blind, seeing, seeing, finished=1)
    known = Baselines(blind_values(pomdp, budget), seeing, seeing, finished=2)
    yield known
    informed, settled = fast_informed(pomdp, seeing, effort)
    yield replace(known, informed=informed, finished=2 + settled)
    if not settled:
        effort.budget.check()


def blind_values(pomdp: POMDP, budget: Budget = UNLIMITED) -> Floats:
    """Take one action for ever: α_a = r_a + γ T_a α_a."""
    return np.array(
        [
            _mdp_values([moves], reward[None], pomdp.discount, budget)[0]
            for moves, reward in zip(pomdp.transition, pomdp.reward, strict=True)
        ]
    )


def qmdp(pomdp: POMDP, budget: Budget = UNLIMITED) -> Floats:
    """Pretend to see the state from the next step on (Littman, Cassandra and Kaelbling, 1995).

    Q(s, a) = r(s, a) + γ Σ_s' T(s' | s, a) max_a' Q(s', a')
    """
    _, values = _mdp_values(list(pomdp.transition), pomdp.reward, pomdp.discount, budget)
    return np.asarray(
        pomdp.reward + pomdp.discount * np.array([t @ values for t in pomdp.transition])
    )


def _mdp_values(
    moves: list[Matrix], reward: Floats, discount: float, budget: Budget
) -> tuple[Floats, Floats]:
    """The optimal values from below and from above, with the state in view."""
    budget.check()
    n_actions, n_states = reward.shape
    state, action = np.divmod(np.arange(reward.size), n_actions)
    transition = csr_array(stacked(moves))[action * n_states + state]
    mdp = MDP(state, action, transition, reward.T.ravel(), discount)
    best = reward.max(axis=0)
    found = solve_discounted(mdp, _PRECISION * (float(np.abs(best).max()) or 1.0), budget)
    low, high = best.min() / (1 - discount), best.max() / (1 - discount)
    return (
        np.fmax(found.values - found.error_bound, low),
        np.fmin(found.values + found.error_bound, high),
    )


def fast_informed(pomdp: POMDP, above: Floats, effort: Effort) -> tuple[Floats, bool]:
    """Pretend to learn each state one step late.

        Q(s, a) = r(s, a) + γ Σ_o max_a' Σ_s' T(s' | s, a) O(o | s', a) Q(s', a')

    Sweeps that start from `above` stay above the fixed point, so they may stop at any time.
    """
    discount, stop = pomdp.discount, effort.spent + _MOST_EFFORT
    q = above
    with suppress(LimitReached):
        effort.spend()
        future = _informed_future(pomdp, effort)
        while effort.spent < stop:
            swept = pomdp.reward + discount * future(q)
            change = (swept - q) * (discount / (1 - discount))
            q = np.minimum(q, swept + change.max())  # MacQueen's bound on all later sweeps
            if np.ptp(change) <= 100 * _PRECISION * np.abs(q.max(axis=0)).max():
                return q, True
    return q, False


def _informed_future(pomdp: POMDP, effort: Effort) -> Callable[[Floats], Floats]:
    """The sum over o, as a function of Q."""
    n_actions, n_states = pomdp.reward.shape
    moves, readings = Outcomes(pomdp.transition), Outcomes(pomdp.observation)
    arrivals = moves.rows - moves.rows % n_states + moves.columns

    def by_products(q: Floats) -> Floats:
        total = np.zeros_like(q)
        for action, transition in enumerate(pomdp.transition):
            for seen in range(pomdp.n_observations):
                effort.spend(6, 3 * q.size, transition.size * n_actions)
                likelihood = dense(pomdp.observation[action][:, seen : seen + 1])
                total[action] += (transition @ (likelihood * q.T)).max(axis=1)
        return total

    if readings.counts[arrivals].sum() > _MOST_ENTRIES:
        return by_products
    move, reading = readings.every(arrivals)
    events = moves.rows[move] * pomdp.n_observations + readings.columns[reading]
    events, rows = np.unique(events, return_inverse=True)
    chances = moves.chances[move] * readings.chances[reading]
    joint = csr_array((chances, (rows, moves.columns[move])), (len(events), n_states))
    owners = events // pomdp.n_observations

    def by_entries(q: Floats) -> Floats:
        effort.spend(10, (joint.nnz / 2 + 2 * len(events)) * n_actions)
        best = np.ascontiguousarray((joint @ q.T).T).max(axis=0)
        return np.asarray(np.bincount(owners, best, q.size), float).reshape(q.shape)

    return by_entries
