"""A slippery grid world, typed as rows of text.

The default is the 4x3 world of Russell and Norvig, *Artificial Intelligence: A Modern Approach*,
third edition, section 17.1.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from math_ai_agents.models.arrays import Bools
from math_ai_agents.models.classic import Classic
from math_ai_agents.models.mdp import MDP

FLOOR, WALL, START = ".", "#", "S"
FOUR_BY_THREE = ("...+", ".#.-", "S...")
EXITS: Mapping[str, float] = {"+": 1.0, "-": -1.0}

ACTIONS = ("up", "right", "down", "left", "exit")
EXIT = ACTIONS.index("exit")
# For each direction: straight on, then the two ways to slip.
OUTCOMES = np.array([[0, 3, 1], [1, 0, 2], [2, 1, 3], [3, 2, 0]])


@dataclass(frozen=True, eq=False)
class Grid(Classic):
    """The states are the squares that are not walls, in reading order, and then "end"."""

    rows: Sequence[str]


def grid_world(
    rows: Sequence[str] = FOUR_BY_THREE,
    step_reward: float = -0.04,
    slip: float = 0.2,
    discount: float = 1.0,
    exits: Mapping[str, float] = EXITS,
    squares: Mapping[str, float] | None = None,
) -> Grid:
    """Build the world that `rows` draw: "." is floor, "#" a wall and "S" the start.

    A move goes as intended with probability 1 − `slip`, and otherwise to either side. Walking
    into a wall or the edge leaves the agent where it is. Every move pays the reward of the square
    on which it begins: `step_reward`, unless the square's symbol is in `squares`. A square whose
    symbol is in `exits` offers only "exit", which pays that reward and ends the episode.

    Squares are named "(column,row)", counting from 1 at the bottom left.
    """
    picture = symbols_of(rows)
    is_open = picture != WALL
    symbols = picture[is_open]
    n_squares = len(symbols)

    reward = np.full(n_squares, float(step_reward))
    for symbol, amount in {**(squares or {}), **exits}.items():
        reward[symbols == symbol] = amount
    is_exit = np.isin(symbols, list(exits))

    offered = np.empty((n_squares, len(ACTIONS)), dtype=bool)
    offered[:, :EXIT] = ~is_exit[:, None]
    offered[:, EXIT] = is_exit
    state, action = (np.ascontiguousarray(index) for index in np.nonzero(offered))

    # Give every choice three outcomes, then merge those that land on the same square.
    landing: NDArray[np.int32] = np.full((n_squares, len(ACTIONS), 3), n_squares, dtype=np.int32)
    landing[:, :EXIT] = _neighbours(is_open)[:, OUTCOMES]
    landing = landing.reshape(-1, 3).compress(offered.ravel(), axis=0)
    chance = np.tile([1.0 - slip, slip / 2, slip / 2], (len(state), 1))
    chance[action == EXIT] = 1.0, 0.0, 0.0
    transition = csr_array(
        (chance.ravel(), landing.ravel(), np.arange(0, chance.size + 1, 3, dtype=np.int32)),
        shape=(len(state), n_squares + 1),
    )
    transition.sum_duplicates()
    transition.eliminate_zeros()

    starts = np.flatnonzero(symbols == START)
    return Grid(
        MDP(state, action, transition, reward[state], discount),
        states=_names(is_open),
        actions=ACTIONS,
        start=int(starts[0]) if starts.size else None,
        rows=tuple(rows),
    )


def symbols_of(rows: Sequence[str]) -> NDArray[np.str_]:
    """The map as an array of single characters, row by column."""
    return np.array(rows).view("U1").reshape(len(rows), -1)


def _neighbours(is_open: Bools) -> NDArray[np.int32]:
    """Where a step from each square lands, square by direction."""
    here = np.arange(is_open.sum(), dtype=np.int32)
    number = np.full(np.add(is_open.shape, 2), -1, dtype=np.int32)
    number[1:-1, 1:-1][is_open] = here
    shifted = number[:-2, 1:-1], number[1:-1, 2:], number[2:, 1:-1], number[1:-1, :-2]
    beside = np.stack([view[is_open] for view in shifted], axis=1)
    return np.where(beside < 0, here[:, None], beside)


def _names(is_open: Bools) -> tuple[str, ...]:
    height, width = is_open.shape
    columns = np.array([f"({column}," for column in range(1, width + 1)], dtype=object)
    rows = np.array([f"{row})" for row in range(height, 0, -1)], dtype=object)
    return (*(columns + rows[:, None])[is_open].tolist(), "end")
