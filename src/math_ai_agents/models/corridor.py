"""A corridor of cells, one of them a goal, after Kaelbling, Littman and Cassandra (1998).

A move goes the intended way with probability `success` and the opposite way otherwise; a wall
leaves the walker in place. The walker sees only whether it is in the goal, where arriving pays 1.
"""

import numpy as np
lazy from scipy.sparse import csr_array

from math_ai_agents.models.arrays import Matrix
from math_ai_agents.models.pomdp import POMDP

ACTIONS = ("east", "west")
OBSERVATIONS = ("not-goal", "goal")

_MOST_DENSE = 200  # cells


def corridor(cells: int = 4, goal: int = 2, success: float = 0.9, discount: float = 0.95) -> POMDP:
    """Cells run from west to east, and `goal` is an index among them."""
    at_goal = (np.arange(cells) == goal).astype(float)
    transition = (_walk(cells, success, 1 - success), _walk(cells, 1 - success, success))
    sensor = np.column_stack((1 - at_goal, at_goal))
    reward = np.array([moves @ at_goal for moves in transition])
    return POMDP(transition, (sensor, sensor), reward, discount, np.zeros(cells, dtype=bool))


def _walk(cells: int, eastward: float, westward: float) -> Matrix:
    here = np.arange(cells).repeat(2)
    there = (here + np.tile([1, -1], cells)).clip(0, cells - 1)
    chances = np.tile(np.array([eastward, westward], dtype=float), cells)
    if cells > _MOST_DENSE:
        return csr_array((chances, (here, there)), shape=(cells, cells))
    moves = np.zeros((cells, cells))
    moves[here, there] = chances
    return moves
