"""The grid world for a robot that cannot see where it is.

After each move four sensors say on which sides there is a wall or an edge. Each is right with
probability `accuracy`, independently of the others.
"""

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from math_ai_agents.models.grid import WALL, Grid, symbols_of
from math_ai_agents.models.pomdp import POMDP

SIDES = ("up", "right", "down", "left")
# Bit i of an observation's index says that sensor i reports a wall.
OBSERVATIONS = tuple(
    "+".join(side for bit, side in enumerate(SIDES) if seen >> bit & 1) or "no-wall"
    for seen in range(16)
)


def maze(world: Grid, accuracy: float) -> POMDP:
    """The actions are the four moves. On an exit, any of them leaves."""
    mdp = world.mdp
    blocked = np.pad(symbols_of(world.rows) == WALL, 1, constant_values=True)
    row, column = (~blocked).nonzero()
    beside = (row - 1, column), (row, column + 1), (row + 1, column), (row, column - 1)
    walls = np.column_stack([blocked[squares] for squares in beside])
    reports = (np.arange(16)[:, None] >> np.arange(4) & 1).astype(bool)
    sensor = np.where(walls[:, None, :] == reports, accuracy, 1 - accuracy).prod(axis=2)
    sensor = np.vstack((sensor, np.eye(1, 16)))

    stay = eye_array(1, mdp.n_states, k=mdp.n_states - 1)
    first, last = mdp.first_choice[:-2], mdp.first_choice[1:-1] - 1
    choices = [np.minimum(first + move, last) for move in range(4)]
    transition = tuple(csr_array(vstack([mdp.transition[rows], stay])) for rows in choices)
    reward = np.array([np.append(mdp.reward[rows], 0.0) for rows in choices])
    return POMDP(transition, (sensor,) * 4, reward, mdp.discount, mdp.terminal)
