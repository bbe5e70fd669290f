"""A policy graph: plans whose successors are plans of the same set, so that it can run for ever.

Node k takes action a_k and, on observation o, moves to node next(k, o). Its value solves

    α_k(s) = r(s, a_k) + γ Σ_s' T(s' | s, a_k) Σ_o O(o | s', a_k) α_next(k, o)(s'),

the equation of a Markov chain on pairs of node and state (Hansen, 1998).
"""

import numpy as np
lazy from scipy.sparse.linalg import LinearOperator, gmres

from math_ai_agents.models.arrays import Floats, Ints, dense
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.budget import Budget

# Up to this many pairs of node and state, the equations are solved directly.
FEW_PAIRS = 400


def discounted_future(pomdp: POMDP, actions: Ints, successors: Ints, vectors: Floats) -> Floats:
    """The second term of the equation, node by state, when the successors are worth `vectors`."""
    future = np.empty((len(actions), pomdp.n_states))
    for action in set(actions.tolist()):
        nodes = actions == action
        observation = dense(pomdp.observation[action])
        arriving = np.einsum("to,kot->tk", observation, vectors[successors[nodes]])
        future[nodes] = (pomdp.transition[action] @ arriving).T
    return pomdp.discount * future


def small_chain(pomdp: POMDP, actions: Ints, successors: Ints) -> Floats:
    """The chain on pairs of node and state, written out in full."""
    transition = np.stack([dense(pomdp.transition[action]) for action in actions])
    observation = np.stack([dense(pomdp.observation[action]) for action in actions])
    moves = observation @ (np.maximum(successors, 0)[:, :, None] == np.arange(len(actions)))
    chain = np.einsum("kst,ktj->ksjt", transition, moves)
    return np.asarray(chain.reshape(len(actions) * pomdp.n_states, -1))


def evaluate_graph(
    pomdp: POMDP, actions: Ints, successors: Ints, budget: Budget | None = None
) -> tuple[Floats, float]:
    """The value of each node in each state, and a bound on its error. The discount is below 1."""
    budget = budget or Budget()
    reward = pomdp.reward[actions]
    budget.check(reward.size * (pomdp.n_observations + 10))
    if reward.size <= FEW_PAIRS:
        matrix = np.eye(reward.size) - pomdp.discount * small_chain(pomdp, actions, successors)
        values = np.linalg.solve(matrix, reward.ravel())
        # A second pass takes out the rounding that large values spread to small ones.
        values += np.linalg.solve(matrix, reward.ravel() - matrix @ values)
    else:

        def left_side(values: Floats) -> Floats:
            budget.check(60 * reward.size)
            vectors = values.reshape(reward.shape)
            return (vectors - discounted_future(pomdp, actions, successors, vectors)).ravel()

        system = LinearOperator((reward.size, reward.size), left_side, dtype=np.float64)
        values = gmres(system, reward.ravel(), rtol=1e-13, restart=50, maxiter=20)[0]
    vectors = np.asarray(values, dtype=np.float64).reshape(len(actions), -1)
    residual = reward + discounted_future(pomdp, actions, successors, vectors) - vectors
    # A residual that is small beside its own terms is rounding, however large a ruinous value is.
    beyond_rounding = np.abs(residual) - 1e-14 * (np.abs(vectors) + np.abs(reward))
    return vectors, max(0.0, float(beyond_rounding.max())) / (1 - pomdp.discount)


def reachable_nodes(successors: Ints, start: int) -> list[int]:
    """The nodes that can follow `start`, itself first, in order of distance."""
    found, seen = [start], {start}
    for node in found:
        for following in successors[node].tolist():
            if following >= 0 and following not in seen:
                seen.add(following)
                found.append(following)
    return found
