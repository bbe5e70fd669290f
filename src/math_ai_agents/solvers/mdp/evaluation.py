"""The value of a fixed policy: the solution of V = R + γPV."""

import numpy as np
from scipy.sparse import csr_array

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.mdp.elimination import (
    MOST_DENSE_STATES,
    dense_values,
    narrow_positions,
    sparse_values,
)
from math_ai_agents.solvers.mdp.gauss_seidel import close_loops, krylov, split
from math_ai_agents.solvers.mdp.kernels import CsrArrays, take_rows


def policy_rows(mdp: MDP, policy: Ints) -> tuple[CsrArrays, Floats]:
    """γP (state by next state) and R under a policy; `NO_CHOICE` gives an empty row and 0."""
    chain = take_rows(mdp.transition, policy)
    if mdp.discount != 1:
        chain.data[:] *= mdp.discount
    return chain, _policy_reward(mdp, policy)


def policy_chain(mdp: MDP, policy: Ints) -> tuple[csr_array, Floats]:
    """P and R under a policy, without the discount; `NO_CHOICE` gives an empty row and 0."""
    transition = csr_array(take_rows(mdp.transition, policy), shape=(mdp.n_states,) * 2)
    return transition, _policy_reward(mdp, policy)


def evaluate_policy(mdp: MDP, policy: Ints) -> Floats:
    """The value of each state under `policy`, which with discount 1 must end from every state."""
    if mdp.n_states <= MOST_DENSE_STATES:
        return dense_values(*policy_rows(mdp, policy))
    return chain_values(*policy_chain(mdp, policy), mdp.discount)


def chain_values(transition: csr_array, reward: Floats, discount: float = 1.0) -> Floats:
    """Solve V = R + γPV until only rounding is left of the residual; NaN if it is singular.

    Rows of P may sum to less than 1. With discount 1, every state must lead to such a row.

    Elimination suits lines and grids, where iteration is slow. On a well-connected graph it fills
    the matrix, but there iteration is quick. The width of the band tells the two apart.
    """
    chain, n_states = discount * transition, len(reward)
    if n_states <= MOST_DENSE_STATES:
        return dense_values(chain, reward)
    narrow = narrow_positions(chain, widest=max(500, 4 * n_states**0.5)) is not None
    if not narrow and chain.diagonal().max() < 1:
        states = np.arange(n_states)
        rows, scaled_reward = close_loops(chain, states, reward)
        values = krylov(split(rows, states, n_states), scaled_reward, np.zeros(n_states), 0.0)
        if values is not None:
            return values
    return sparse_values(chain, reward, narrow=narrow)


def _policy_reward(mdp: MDP, policy: Ints) -> Floats:
    if not len(mdp.reward):
        return np.zeros(len(policy))
    return np.where(policy >= 0, mdp.reward.take(policy), 0.0)
