"""The row game, which on four squares is a classic exercise in Russell and Norvig's textbook."""

import numpy as np
from scipy.sparse import csr_array

from math_ai_agents.models.game import MAXIMIZER, Game
from math_ai_agents.models.mdp import MDP


def row_game(squares: int = 4, slip: float = 0.0, first: int = MAXIMIZER) -> Game:
    """A starts on square 1 and B on the last square; whoever reaches the far end first wins.

    A turn is one compulsory step left or right, hopping over the other piece if it is in the way,
    and never off the board. With probability `slip` the piece stays put and the turn is lost.
    A position is (A's square, B's square), and pays +1 if A has won and −1 if B has.
    """
    every_b, every_a = np.mgrid[squares:0:-1, 1 : squares + 1]
    possible = (every_a != every_b) & ~((every_a == squares) & (every_b == 1))
    a, b = every_a[possible], every_b[possible]
    n_positions = len(a)
    position_of = np.zeros((squares + 1, squares + 1), dtype=np.intp)
    position_of[a, b] = np.arange(n_positions)
    payoff = np.tile((a == squares) * 1.0 - (b == 1), 2)

    # One row for each turn, one column for each direction.
    own, other = np.concatenate((a, b))[:, None], np.concatenate((b, a))[:, None]
    step = np.array([-1, 1])
    landing = np.where(own + step == other, own + 2 * step, own + step)
    legal = (landing >= 1) & (landing <= squares) & (payoff == 0)[:, None]
    turn, action = np.nonzero(legal)
    landing, standing = landing[legal], other[turn, 0]
    moved = np.where(
        turn < n_positions,
        n_positions + position_of[landing, standing],
        position_of[standing, landing],
    )
    slipped = (turn + n_positions) % (2 * n_positions)

    move = np.tile(np.arange(len(turn)), 2)
    transition = csr_array(
        (np.repeat([1.0 - slip, slip], len(turn)), (move, np.concatenate((moved, slipped)))),
        shape=(len(turn), 2 * n_positions),
    )
    transition.eliminate_zeros()
    return Game(
        moves=MDP(turn, action, transition, np.zeros(len(turn)), discount=1.0),
        payoff=payoff,
        finished=payoff != 0,
        start=first * n_positions + int(position_of[1, squares]),
        players=("A", "B"),
        positions=[f"({i},{j})" for i, j in zip(a.tolist(), b.tolist(), strict=True)],
        actions=("left", "right"),
        board=np.column_stack((a - 1, squares - b)),
    )
