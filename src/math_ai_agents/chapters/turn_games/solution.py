"""Chapter 7's numbers. Every value is the first player's payoff."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress, islice, pairwise
from typing import Any

import numpy as np

from math_ai_agents.chapters.chapter import Metric
from math_ai_agents.chapters.turn_games.problem import Problem
from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.models.arrays import Bools, Floats
from math_ai_agents.models.game import Game
from math_ai_agents.solvers.adversarial import games
from math_ai_agents.solvers.adversarial.game_worth import play
from math_ai_agents.solvers.adversarial.games import GameSolution
from math_ai_agents.solvers.adversarial.minimax import Node, deepest_tree
from math_ai_agents.solvers.markov.chain_iteration import OutOfReachError

MOST_TABLE_CELLS = 500_000
_MOST_TREE_NODES = 40
_MOST_TREE_LEVELS = 8

_BY_TURN = ("states", "players")
METRICS = {
    "value": Metric("The first player's expected payoff from the start, when both play well."),
    "winner": Metric(
        "The player whom the value favours (with chance moves, on average); null if it is 0."
    ),
    "outcome": Metric(
        'How best play goes from the start: "A wins" or "A is ahead" (with the player\'s name), '
        '"drawn ending", "endless play" or "level on average".'
    ),
    "outcome_probabilities": Metric(
        "The chances of `first_player_wins`, `second_player_wins`, `drawn_ending` and "
        "`endless_play` when both follow `strategy`."
    ),
    "expected_moves": Metric("The mean length of that game: infinite if it may never end."),
    "error_bound": Metric("How far any value may be from the truth: 0 without chance moves."),
    "best_actions": Metric("Every first move that keeps the value."),
    "best_line": Metric(
        "The positions passed when both follow `strategy`, until the game ends or repeats. After "
        "a chance move it takes the likeliest outcome that is new."
    ),
    "values": Metric(
        "The value of each position with each player to move; null where that cannot be.",
        *_BY_TURN,
    ),
    "strategy": Metric(
        "A move for each position and player that secures the value and does not circle.",
        *_BY_TURN,
    ),
    "policy": Metric(
        "Every move that keeps the value. Picking among these at will can circle for ever.",
        *_BY_TURN,
    ),
    "outcomes": Metric("`outcome`, for each position and player to move.", *_BY_TURN),
    "reachable": Metric("The positions that can occur, however the players move."),
    "reachable_if_either_starts": Metric("The same, if either player may move first."),
    "table": Metric(
        "Alternating value iteration from row 0: who is `to_move`, and the `values` by position."
    ),
    "table_converged": Metric("Whether the table stopped by its rule, and at the true values."),
}


@dataclass(frozen=True, eq=False)
class Solved:
    """`endings` is turn by way of ending (see `games.endings`), and `rows` is the table."""

    problem: Problem
    game: Game
    solution: GameSolution
    endings: Floats
    expected_moves: float
    rows: list[Floats]
    table_stopped: bool
    tree: Node

    @property
    def value(self) -> float:
        return float(self.solution.values[self.game.start])

    @property
    def winner(self) -> str | None:
        return self.game.players[self.value < 0] if self.value else None

    @cached_property
    def outcomes(self) -> list[str]:
        """How best play goes from each turn."""
        is_certain = np.count_nonzero(self.endings, axis=1) == 1
        first, second = self.game.players
        kinds = [f"{first} wins", f"{second} wins", "drawn ending", "endless play"]
        kinds += [f"{second} is ahead", "level on average", f"{first} is ahead"]
        leaning = 5 + np.sign(self.solution.values).astype(int)
        kind = np.where(is_certain, self.endings.argmax(axis=1), leaning)
        return [kinds[index] for index in kind.tolist()]

    @cached_property
    def reachable(self) -> Bools:
        """By turn."""
        return games.reachable(self.game, [self.game.start])

    @cached_property
    def reachable_if_either_starts(self) -> Bools:
        game = self.game
        other = (game.start + game.n_positions) % (2 * game.n_positions)
        return games.reachable(game, [game.start, other])

    @cached_property
    def line(self) -> list[int]:
        """The turns of best play from the start. The last is finished, or is a repeat."""
        seen, turn = dict[int, None](), self.game.start
        while turn not in seen and not self.game.finished[turn]:
            seen[turn] = None
            outcomes = self.game.outcomes(self.solution.strategy[turn])
            turn = max(outcomes, key=lambda outcome: (outcome[0] not in seen, outcome[1]))[0]
        return [*seen, turn]

    @cached_property
    def table_gap(self) -> float:
        """How far the last two rows are from the true values, beyond rounding."""
        values = self.solution.values.reshape(2, -1)
        last = range(max(0, len(self.rows) - 2), len(self.rows))
        gap = max(float(np.abs(self.rows[k] - values[k % 2]).max()) for k in last)
        return gap if gap > 100 * self.solution.error_bound else 0.0


def solve(problem: Problem) -> Solved:
    game = problem.game
    try:
        solution = games.solve_game(game)
        chain = play(game, solution.strategy)
        endings = games.endings(game, chain)
        moves = np.inf if endings[game.start, -1] else chain.reduction.expected_steps()[game.start]
    except OutOfReachError as error:
        remedy = "Merge positions, or set the probabilities that are nearly 0 to 0."
        raise InputError(Fault("game", f"cannot be solved: {error}", remedy)) from None
    wanted = min(problem.rows + 1, max(3, MOST_TABLE_CELLS // game.n_positions))
    rows = list(islice(games.alternating_rows(game), wanted + 1))
    depth = _MOST_TREE_LEVELS // (1 + game.has_chance)
    tree = deepest_tree(game, solution.values, _MOST_TREE_NODES, depth)
    return Solved(problem, game, solution, endings, moves, rows[:wanted], len(rows) <= wanted, tree)


def by_position(turns: Bools) -> Bools:
    """Mark the positions that have a marked turn."""
    return np.asarray(turns.reshape(2, -1).any(axis=0))


def metrics(solved: Solved) -> dict[str, Any]:
    game, solution, states = solved.game, solved.solution, solved.problem.states
    exists = game.exists.reshape(2, -1)
    names = [game.actions[action] for action in game.moves.action.tolist()]
    best = list(compress(names, solution.best_moves.tolist()))
    ends = np.concatenate(([0], np.cumsum(solution.best_moves)))[game.moves.first_choice].tolist()
    policy = [best[start:end] for start, end in pairwise(ends)]
    strategy = [names[move] if move >= 0 else None for move in solution.strategy.tolist()]
    outcomes = [
        kind if there else None
        for kind, there in zip(solved.outcomes, game.exists.tolist(), strict=True)
    ]
    ways = ("first_player_wins", "second_player_wins", "drawn_ending", "endless_play")

    def by_turn(items: list[Any]) -> Any:
        # An array of objects, which the report takes as it is instead of checking each entry.
        return np.fromiter(items, dtype=object, count=len(items)).reshape(2, -1).T

    return {
        "value": solved.value,
        "winner": solved.winner,
        "outcome": solved.outcomes[game.start],
        "outcome_probabilities": dict(zip(ways, solved.endings[game.start], strict=True)),
        "expected_moves": solved.expected_moves,
        "error_bound": solution.error_bound,
        "best_actions": list(policy[game.start]),
        "best_line": [game.position(turn) for turn in solved.line],
        "values": np.where(exists, solution.values.reshape(2, -1), np.nan).T,
        "strategy": by_turn(strategy),
        "policy": by_turn(policy),
        "outcomes": by_turn(outcomes),
        "reachable": states.chosen(by_position(solved.reachable)),
        "reachable_if_either_starts": states.chosen(by_position(solved.reachable_if_either_starts)),
        "table": [
            {"to_move": game.players[k % 2], "values": np.where(exists[k % 2], row, np.nan)}
            for k, row in enumerate(solved.rows)
        ],
        "table_converged": solved.table_stopped and not solved.table_gap,
    }
