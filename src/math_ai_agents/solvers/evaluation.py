"""The value of a fixed policy: the solution of V = R + γPV."""

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import spsolve

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.mdp import MDP


def policy_chain(mdp: MDP, policy: Ints) -> tuple[csr_array, Floats]:
    """The transition matrix (state by next state) and rewards of a policy.

    A state whose entry is `NO_CHOICE` gets an empty row and no reward.
    """
    acting = policy >= 0
    rows = mdp.transition[policy[acting]]
    row_ends = rows.indptr[np.concatenate(([0], np.cumsum(acting)))]
    reward = np.zeros(mdp.n_states)
    reward[acting] = mdp.reward[policy[acting]]
    return csr_array((rows.data, rows.indices, row_ends), shape=(mdp.n_states,) * 2), reward


def chain_values(transition: csr_array, reward: Floats, discount: float = 1.0) -> Floats:
    """Solve V = R + γPV as exactly as floating point allows.

    Rows of P may sum to less than 1. With discount 1, every state must lead to such a row.
    """
    system = eye_array(len(reward), format="csr") - discount * transition
    return np.asarray(spsolve(system, reward), dtype=float)


def evaluate_policy(mdp: MDP, policy: Ints) -> Floats:
    """The value of each state under `policy`, which with discount 1 must end from every state."""
    return chain_values(*policy_chain(mdp, policy), mdp.discount)
