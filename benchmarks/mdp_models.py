"""Seeded families of MDPs for the benchmark. Every state offers every action, as peers require."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from math_ai_agents.models.mdp import MDP


def assemble(successors, probabilities, reward, discount):
    """An MDP from `successors[state, action, outcome]` and matching probabilities and rewards."""
    n_states, n_actions, n_outcomes = successors.shape
    transition = csr_array(
        (
            np.broadcast_to(probabilities, successors.shape).flatten(),
            successors.astype(np.int32).ravel(),
            np.arange(0, successors.size + 1, n_outcomes, dtype=np.int32),
        ),
        shape=(n_states * n_actions, n_states),
    )
    transition.sum_duplicates()
    transition.eliminate_zeros()
    state, action = np.divmod(np.arange(n_states * n_actions), n_actions)
    reward = np.broadcast_to(reward, (n_states, n_actions)).astype(float).ravel()
    return MDP(state, action, transition, reward, discount)


def random_sparse(n_states, discount, rng, n_actions=8, n_outcomes=5):
    """Each choice leads to a few states drawn at random and pays between 0 and 1."""
    successors = rng.integers(n_states, size=(n_states, n_actions, n_outcomes), dtype=np.int32)
    probabilities = rng.dirichlet(np.ones(n_outcomes), size=(n_states, n_actions))
    return assemble(successors, probabilities, rng.random((n_states, n_actions)), discount)


def grid_moves(n_states, walls=None):
    """For each square and heading: the square ahead, and the squares to either side."""
    side = round(n_states**0.5)
    square = np.arange(side * side, dtype=np.int32)
    row, column = np.divmod(square, side)
    ahead = np.column_stack(
        [
            np.clip(row + down, 0, side - 1) * side + np.clip(column + right, 0, side - 1)
            for down, right in [(-1, 0), (0, 1), (1, 0), (0, -1)]
        ]
    )
    if walls is not None:
        ahead = np.where(walls[ahead], square[:, None], ahead)
    return np.stack([ahead, np.roll(ahead, 1, axis=1), np.roll(ahead, -1, axis=1)], axis=2)


def goal_grid(n_states, discount, rng):
    """Each step costs 1 until the far corner is reached; a move slips sideways 20% of the time."""
    successors = grid_moves(n_states)
    successors[-1] = n_states - 1
    reward = np.full((n_states, 1), -1.0)
    reward[-1] = 0
    return assemble(successors, [0.8, 0.1, 0.1], reward, discount)


def maze_grid(n_states, discount, rng):
    """15% walls, three exits paying 1, 1% pits costing 1, steps costing 0.001, and 30% slip."""
    walls = rng.random(n_states) < 0.15
    successors = grid_moves(n_states, walls)
    ends = rng.choice(np.flatnonzero(~walls), 3 + n_states // 100, replace=False)
    prize = np.zeros(n_states)
    prize[ends], prize[ends[:3]] = -1, 1
    probabilities = np.array([0.7, 0.15, 0.15])
    reward = prize[successors] @ probabilities - 0.001
    still = np.union1d(ends, np.flatnonzero(walls))
    successors[still], reward[still] = still[:, None, None], 0
    return assemble(successors, probabilities, reward, discount)


def rough_grid(n_states, discount, rng):
    """No goal: every square pays its own random reward for ever."""
    reward = rng.normal(size=(n_states, 1))
    return assemble(grid_moves(n_states), [0.8, 0.1, 0.1], reward, discount)


def chain_moves(n_states, n_actions):
    """For each state and action: one step down, no move, and one step up."""
    steps = np.clip(np.arange(n_states)[:, None, None] + [-1, 0, 1], 0, n_states - 1)
    return np.repeat(steps, n_actions, axis=1)


def walk_chain(n_states, discount, rng):
    """Step left or right, going the wrong way 10% of the time; only the right end pays."""
    reward = np.zeros((n_states, 1))
    reward[-1] = 1
    return assemble(chain_moves(n_states, 2), [[0.9, 0, 0.1], [0.1, 0, 0.9]], reward, discount)


def river_chain(n_states, discount, rng):
    """RiverSwim (Strehl and Littman, 2008): drift to a small prize, or struggle to a large one."""
    reward = np.zeros((n_states, 2))
    reward[0, 0], reward[-1, 1] = 0.005, 1
    return assemble(chain_moves(n_states, 2), [[1, 0, 0], [0.1, 0.6, 0.3]], reward, discount)


def queue_chain(n_states, discount, rng):
    """A queue with three speeds of service: waiting costs, and so does speed."""
    service = np.array([0.2, 0.4, 0.6])
    probabilities = np.column_stack([service, 0.65 - service, np.full(3, 0.35)])
    reward = -np.log1p(np.arange(n_states))[:, None] - 2 * service**2
    return assemble(chain_moves(n_states, 3), probabilities, reward, discount)


def forest_chain(n_states, discount, rng):
    """The forest of MDPtoolbox: let it age, at a 10% risk of fire, or cut it."""
    successors = np.zeros((n_states, 2, 2), dtype=int)
    successors[:, 0, 1] = np.minimum(np.arange(n_states) + 1, n_states - 1)
    reward = np.zeros((n_states, 2))
    reward[1:, 1], reward[-1] = 1, (4, 2)
    return assemble(successors, [0.1, 0.9], reward, discount)


def shuffled(build, n_states, discount, rng):
    """The same model with its states numbered at random."""
    mdp = build(n_states, discount, rng)
    order = rng.permutation(n_states)
    choices = np.arange(len(mdp.state)).reshape(n_states, -1)[order].ravel()
    transition = mdp.transition[choices][:, order].sorted_indices()
    return MDP(mdp.state, mdp.action, transition, mdp.reward[choices], discount)


MODELS = {
    "random": random_sparse,
    "random-thin": partial(random_sparse, n_actions=3, n_outcomes=2),
    "grid": goal_grid,
    "grid-shuffled": partial(shuffled, goal_grid),
    "grid-maze": maze_grid,
    "grid-rough": rough_grid,
    "chain": walk_chain,
    "chain-shuffled": partial(shuffled, river_chain),
    "chain-queue": queue_chain,
    "chain-forest": forest_chain,
}
