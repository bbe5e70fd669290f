"""A policy graph: plans whose successors are plans of the same set, so that it can run for ever.

Node k takes action a_k and, on observation o, moves to node next(k, o). Its value solves

    α_k(s) = r(s, a_k) + γ Σ_s' T(s' | s, a_k) Σ_o O(o | s', a_k) α_next(k, o)(s'),

a Markov chain on pairs of node and state (Hansen, 1998).
"""

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints, dense
from math_ai_agents.models.pomdp import POMDP


def evaluate_graph(pomdp: POMDP, actions: Ints, successors: Ints) -> Floats:
    """The value of each node in each state, node by state."""
    n_nodes, n_states = len(actions), pomdp.n_states
    transition = np.stack([dense(matrix) for matrix in pomdp.transition])[actions]
    observation = np.stack([dense(matrix) for matrix in pomdp.observation])[actions]
    moves = observation @ (successors[:, :, None] == np.arange(n_nodes))
    chain = np.einsum("kst,ktj->ksjt", transition, moves).reshape(n_nodes * n_states, -1)
    system = np.eye(len(chain)) - pomdp.discount * chain
    return np.linalg.solve(system, pomdp.reward[actions].ravel()).reshape(n_nodes, n_states)
