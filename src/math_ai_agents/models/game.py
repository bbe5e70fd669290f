"""A zero-sum game in which two players take turns, and a move may have a random outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats, Ints
from math_ai_agents.models.mdp import MDP

MAXIMIZER, MINIMIZER = 0, 1


@dataclass(frozen=True, eq=False)
class Game:
    """A *turn* is a position with a player to move, numbered `player * n_positions + position`.

    Player 0 wants the final payoff high and player 1 wants it low. Play that never ends pays 0.

    Attributes:
        moves: An MDP without rewards or discount, whose states are turns and whose choices are
            moves. Every move leads to turns of the other player.
        payoff: What player 0 gets at each finished turn; 0 at the others.
        finished: Whether the game is over at each turn. A turn that is neither finished nor has
            a move never arises.
        start: The first turn.
        players: The names of the two players.
        positions: The name of each position.
        actions: The names that `moves.action` refers to.
        board: Where to draw each position (column, row), if the game has a natural picture.
    """

    moves: MDP
    payoff: Floats
    finished: Bools
    start: int
    players: Sequence[str]
    positions: Sequence[str]
    actions: Sequence[str]
    board: Ints | None = None

    @property
    def n_positions(self) -> int:
        return len(self.payoff) // 2

    @cached_property
    def mover(self) -> Ints:
        """The player to move at each turn."""
        return np.repeat([MAXIMIZER, MINIMIZER], self.n_positions)

    @cached_property
    def sign(self) -> Floats:
        """+1 at the turns of the maximizer and −1 at those of the minimizer."""
        return 1.0 - 2.0 * self.mover

    @cached_property
    def has_chance(self) -> bool:
        return self.moves.transition.nnz > len(self.moves.state)

    @cached_property
    def exists(self) -> Bools:
        """Whether each turn is finished or has a move."""
        return self.finished | ~self.moves.terminal

    def position(self, turn: int) -> str:
        return self.positions[turn % self.n_positions]

    def player(self, turn: int) -> str:
        return self.players[turn // self.n_positions]

    def action(self, move: int) -> str:
        return self.actions[int(self.moves.action[move])]

    def moves_at(self, turn: int) -> range:
        return range(self.moves.first_choice[turn], self.moves.first_choice[turn + 1])

    def outcomes(self, move: int) -> list[tuple[int, float]]:
        """The turns that a move may lead to, each with its probability."""
        turns, chances = self.moves.outcomes(move)
        return list(zip(turns, chances.tolist(), strict=True))
