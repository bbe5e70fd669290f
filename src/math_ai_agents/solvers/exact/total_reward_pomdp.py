"""What can be proved of a POMDP with discount 1, where the Bellman operator H does not contract.

The proofs lean on the MDP of an agent who sees the state, and so does at least as well.
"""

from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.sparse import csr_array, kron, vstack

from math_ai_agents.models.arrays import Bools, Floats, Ints, dense
from math_ai_agents.models.mdp import MDP
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.budget import Budget
from math_ai_agents.solvers.exact.alpha_vectors import NoFiniteValue, live_states
from math_ai_agents.solvers.exact.policy_graph import FEW_PAIRS, small_chain
from math_ai_agents.solvers.exact.pruning import largest_gain, value_scale
from math_ai_agents.solvers.mdp.bellman import NO_CHOICE
from math_ai_agents.solvers.mdp.loops import survey
from math_ai_agents.solvers.mdp.reachability import can_reach
from math_ai_agents.solvers.mdp.undiscounted import TooSlowError, solve_undiscounted, total_rewards


class TotalReward:
    """Evaluates policy graphs and bounds the optimum from above.

    Raises NoFiniteValue as soon as some state is known to have no finite value.
    """

    def __init__(self, pomdp: POMDP, budget: Budget) -> None:
        self.pomdp, self.budget, self.live = pomdp, budget, live_states(pomdp)
        self.transition = [csr_array(matrix) for matrix in pomdp.transition]
        state, action = np.nonzero(np.repeat(self.live[:, None], pomdp.n_actions, axis=1))
        rows = csr_array(vstack(self.transition))[action * pomdp.n_states + state]
        seen = MDP(state, action, rows, pomdp.reward[action, state], 1.0)

        outlook = survey(seen)
        self.free = outlook.free.states
        _refuse(outlook.limit == -np.inf, "falls")
        _refuse(~can_reach(seen, np.ones(len(state), bool), ~self.live | self.free), "endless")
        self.ceiling = self._optimum(seen)

        # If every loop loses, the optimum stays finite when each step earns a small bonus.
        self.bonus, self.with_bonus = 0.0, None
        if self.ceiling is not None and not self.free.any():
            smallest = np.abs(seen.reward[seen.reward != 0]).min(initial=1e300)
            for bonus in min(smallest, np.abs(seen.reward).max() or 1.0) / 2 / 32.0 ** np.arange(4):
                self.with_bonus = self._optimum(replace(seen, reward=seen.reward + bonus))
                if self.with_bonus is not None:
                    self.bonus = float(bonus)
                    break

    def evaluate(self, actions: Ints, successors: Ints) -> Floats:
        """A graph's total reward, node by state; not finite where it can circle at a loss."""
        n_nodes, n_states = len(actions), self.pomdp.n_states
        chain = self._chain(actions, successors)
        acting = np.tile(self.live, n_nodes)
        pairs = np.flatnonzero(acting)
        reward = self.pomdp.reward[actions].ravel()[pairs]
        mdp = MDP(pairs, np.zeros_like(pairs), chain[pairs], reward, 1.0)
        try:
            values = total_rewards(mdp, np.where(acting, acting.cumsum() - 1, NO_CHOICE))
        except TooSlowError:
            return np.full((n_nodes, n_states), np.nan)
        values = values.reshape(n_nodes, n_states)
        _refuse((values == np.inf).any(axis=0), "grows")
        return values

    def shortfall(self, graph: Floats, trial: Floats, residual: float) -> float:
        """How far the optimum can lie above `graph`, given that H(trial) ≤ trial + residual.

        Both are plan by live state. Three arguments apply, and the best one is taken.
        """
        bounds = [np.inf]
        if self.ceiling is not None:
            bounds.append(largest_gain(self.ceiling, graph, self.budget))
        gap = max(0.0, largest_gain(trial, graph, self.budget))
        if self.with_bonus is not None:
            # With U the optimum under the bonus, HU ≤ U − bonus. H is convex, so this mixture of
            # the trial and U cannot be raised by H, and no policy earns more than it.
            share = residual / (residual + self.bonus)
            bounds.append(gap + share * max(0.0, largest_gain(self.with_bonus, trial, self.budget)))
        elif residual <= 1e-14 * value_scale(trial).max():
            # The trial is a fixed point but for rounding. Only resting in a free loop, where the
            # trial is below 0, can beat it.
            resting = trial[:, self.free[self.live]]
            lift = largest_gain(0 * resting[:1], resting, self.budget) if resting.size else 0.0
            bounds.append(gap + max(0.0, lift))
        return max(0.0, min(bounds))

    def _chain(self, actions: Ints, successors: Ints) -> csr_array:
        n_nodes, n_pairs = len(actions), len(actions) * self.pomdp.n_states
        self.budget.check(n_pairs**2 / 2)
        if n_pairs <= FEW_PAIRS:
            return csr_array(small_chain(self.pomdp, actions, successors))
        chain = csr_array((n_pairs, n_pairs), dtype=np.float64)
        for action in set(actions.tolist()):
            nodes = np.flatnonzero(actions == action)
            for observation, chance in enumerate(dense(self.pomdp.observation[action]).T):
                self.budget.check()
                arrows = nodes, np.maximum(successors[nodes, observation], 0)
                moves = csr_array((np.ones(len(nodes)), arrows), shape=(n_nodes, n_nodes))
                step = self.transition[action].multiply(chance[None, :])
                chain = csr_array(chain + csr_array(kron(moves, step)))
        chain.eliminate_zeros()
        return chain

    def _optimum(self, seen: MDP) -> Floats | None:
        """An upper bound on the MDP's values as one vector over the live states, if finite."""
        self.budget.check()
        try:
            solution = solve_undiscounted(seen)
        except TooSlowError:
            return None
        values = solution.values[None, self.live] + solution.error_bound
        return values if np.isfinite(values).all() else None


def _refuse(states: Bools, reason: Literal["grows", "falls", "endless"]) -> None:
    if states.any():
        raise NoFiniteValue(np.flatnonzero(states), reason)
