"""Modified policy iteration in nearest-first order: the way for grids, lines and other slow mixers.

Each round improves the policy and then evaluates it only as far as pays (Puterman and Shin, 1978):

- On a line, exactly, because elimination within a narrow band costs as little as a few sweeps.
- Otherwise by Gauss-Seidel sweeps, until news has had time to cross the model.
- After that by Krylov steps, which remove the errors that sweeps are slow to shrink.
"""

import math

import numpy as np
from scipy.sparse import csr_array

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.budget import UNLIMITED, Budget
from math_ai_agents.solvers.mdp.bellman import best_values, greedy_policy, improve_policy, q_values
from math_ai_agents.solvers.mdp.elimination import banded_values, narrow_positions
from math_ai_agents.solvers.mdp.error_bounds import attainable
from math_ai_agents.solvers.mdp.evaluation import evaluate_policy, policy_rows
from math_ai_agents.solvers.mdp.gauss_seidel import krylov, split, sweep
from math_ai_agents.solvers.mdp.kernels import per_entry, take_rows
from math_ai_agents.solvers.mdp.nearest_first import Region, nearest_first, outwards

SWEEPS_PER_ROUND = 12
WIDEST_BAND = 8
# Each setback makes the evaluation more exact. After this many, only rounding can be to blame.
MOST_SETBACKS = 100


def sweep_in_order(mdp: MDP, goal: float, budget: Budget) -> tuple[Floats, int]:
    """Find V with ‖TV − V‖ ≤ `goal`, or as near as rounding allows. Return it and the rounds."""
    region = nearest_first(mdp, negligible=goal / 4)
    inside, rounds = _iterate(region, goal * 3 / 4, budget)
    values = np.full(mdp.n_states, region.baseline)
    values[region.states] += inside
    values[mdp.terminal] = 0
    return values, rounds


def sweep_outwards(mdp: MDP, distance: Floats) -> Floats:
    """Values as exact as rounding allows, for a discount so near 1 that only `distance` orders."""
    region = outwards(mdp, distance)
    values = np.empty(mdp.n_states)
    values[region.states] = _iterate(region, goal=0.0)[0]
    return values


def _iterate(region: Region, goal: float, budget: Budget = UNLIMITED) -> tuple[Floats, int]:
    budget.check()
    mdp, evaluate = region.mdp, _Evaluator(region, budget)
    values = np.zeros(mdp.n_states)
    policy = greedy_policy(mdp, q_values(mdp, region.promise))
    rounds, setbacks, lowest = 0, 0, np.inf
    while setbacks < MOST_SETBACKS:
        budget.check()
        rounds += 1
        previous = values
        evaluated = evaluate(policy, values, reduction=0.1 * 0.7**setbacks)
        q = q_values(mdp, evaluated)
        values = best_values(mdp, q)
        residual = np.abs(values - evaluated).max()
        if residual <= attainable(mdp, values, goal):
            break
        # With exact evaluation the values only rise.
        if not (residual < lowest or evaluate.sweeping or (values - previous).sum() > 0):
            setbacks += 1
        lowest = min(lowest, residual)
        # A second backup costs far less than a round, and moves a boundary in the policy as far.
        q = q_values(mdp, values)
        values = best_values(mdp, q)
        policy = improve_policy(mdp, policy, q, values)
    return values, rounds


class _Evaluator:
    """Evaluates one policy after another, each by the cheapest means that still makes progress."""

    def __init__(self, region: Region, budget: Budget) -> None:
        self.mdp, self.band, self.budget = region.mdp, _band(region), budget
        self.rows = split(self.mdp.transition, self.mdp.state, self.mdp.n_states)
        self.sweeps_left = 80 + min(region.depth, 2 * math.sqrt(self.mdp.n_states))
        self.krylov_works = True

    @property
    def sweeping(self) -> bool:
        return self.band is None and self.sweeps_left > 0

    def __call__(self, policy: Ints, values: Floats, reduction: float) -> Floats:
        if self.band is not None:
            return banded_values(*policy_rows(self.mdp, policy), self.band)
        chain, reward = take_rows(self.rows, policy), self.mdp.reward.take(policy)
        if self.sweeping:
            self.sweeps_left -= SWEEPS_PER_ROUND
            return sweep(chain, reward, values, SWEEPS_PER_ROUND)
        if self.krylov_works:
            closer = krylov(chain, reward, values, reduction, self.budget)
            if closer is not None:
                return closer
        self.krylov_works = False
        return evaluate_policy(self.mdp, policy)


def _band(region: Region) -> Ints | None:
    """If the states lie along a line, the place of each on it."""
    if region.breadth > 2 * WIDEST_BAND:
        return None
    mdp, rows = region.mdp, region.mdp.transition
    if np.abs(per_entry(rows, mdp.state) - rows.indices).max(initial=0) <= WIDEST_BAND:
        return np.arange(mdp.n_states)
    moves = rows.data, rows.indices, rows.indptr[mdp.first_choice]
    return narrow_positions(csr_array(moves, shape=(mdp.n_states,) * 2), WIDEST_BAND)
