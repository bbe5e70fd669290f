"""The value of a turn-taking game, and strategies that achieve it.

    V(turn) = max (or, for the minimizer, min) over moves of Σ P(next | move) V(next)

With cycles these equations have many solutions, and a move that keeps the value may only go round
in circles. The solution that counts is the one in which endless play is worth 0.

`values` has one entry for each turn (see `Game`), always in the maximizer's terms. A `strategy`
gives each turn its move, for both players at once, or `NO_CHOICE` where there is none.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats, Ints
from math_ai_agents.models.game import MAXIMIZER, MINIMIZER, Game
from math_ai_agents.solvers.adversarial.forcing import NEVER, force
from math_ai_agents.solvers.adversarial.game_worth import Worth, precise_worth, worth
from math_ai_agents.solvers.markov.chains import Chain
from math_ai_agents.solvers.mdp.bellman import (
    NO_CHOICE,
    best_values,
    greedy_policy,
    q_values,
)
from math_ai_agents.solvers.mdp.reachability import can_reach, chosen, state_graph, steps_to

MOST_PRECISE_TURNS = 200


@dataclass(frozen=True, eq=False)
class GameSolution:
    """Best play from every turn.

    Attributes:
        values: The maximizer's expected payoff under best play.
        strategy: A move for each turn that secures the value against any opponent. At value 0 it
            heads for an ending, if best play can reach one.
        best_moves: Which moves keep the value. Repeating these at will may circle for ever.
        error_bound: 0 without chance. Otherwise the gap between what the two players' strategies
            were found to guarantee, plus rounding.
    """

    values: Floats
    strategy: Ints
    best_moves: Bools
    error_bound: float


def backup(game: Game, values: Floats) -> Floats:
    """One move of lookahead at every turn. The minimizer maximises −V."""
    gains = game.sign[game.moves.state] * q_values(game.moves, values)
    return game.sign * best_values(game.moves, gains) + game.payoff


def alternating_rows(game: Game) -> Iterator[Floats]:
    """Value iteration, a player at a time: yield V_A, V_B, V_A, ..., each by position.

    Finished positions keep their payoff and the rest start at 0. Row k is the value of the game
    cut off after k moves. Stops at a row that equals the row two above it, which with chance moves
    may never come; the rows may then even tend to a limit that is not the value.
    """
    values = game.payoff.reshape(2, -1).copy()
    yield values[MAXIMIZER].copy()
    player, rows = MINIMIZER, 1
    while True:
        row = backup(game, values.ravel()).reshape(2, -1)[player]
        yield row
        if rows >= 2 and np.array_equal(row, values[player]):
            return
        values[player] = row
        player, rows = 1 - player, rows + 1


def solve_game(game: Game) -> GameSolution:
    """Solve by retrograde analysis or, if there are chance moves, by strategy iteration."""
    if game.has_chance:
        strategy, lower, upper = _solve_with_chance(game)
        values, error_bound = lower.values, float(np.abs(upper.values - lower.values).max())
        error_bound += lower.error
        to_beat = best_values(game.moves, lower.gain - lower.margin)[game.moves.state]
        best_moves = lower.gain + lower.margin >= to_beat
    else:
        strategy, values = _solve_without_chance(game)
        error_bound = 0.0
        best_moves = q_values(game.moves, values) == values[game.moves.state]

    # Where nobody is ahead, any best move is safe, so leave a circle for an ending if one allows.
    level = values == 0
    if level.any():
        level &= ~can_reach(game.moves, chosen(game.moves, strategy), game.finished)
    goals = [np.flatnonzero(~level)]
    ending = force(game, level, goals, best_moves).move if level.any() else strategy
    strategy = np.where(level & (ending != NO_CHOICE), ending, strategy)
    return GameSolution(values, strategy, best_moves, float(error_bound))


def endings(game: Game, chain: Chain) -> Floats:
    """Turn by ending: the chance that play (see `game_worth.play`) ends in each way.

    The columns are: the maximizer wins, the minimizer wins, a drawn ending, and endless play.
    """
    drawn, endless = game.finished & (game.payoff == 0), chain.classes.recurrent & ~game.finished
    kinds = np.column_stack((game.payoff > 0, game.payoff < 0, drawn, endless))
    return chain.reduction.expected_outcome(kinds.astype(float)).clip(max=1)


def reachable(game: Game, starts: list[int]) -> Bools:
    """Mark the turns that can arise from any of the starting turns, however the players move."""
    graph = state_graph(game.moves, np.ones(len(game.moves.state), dtype=bool))
    is_start = np.bincount(starts, minlength=len(game.payoff)) > 0
    return np.isfinite(steps_to(graph.T.tocsr(), is_start))


def is_small(game: Game) -> bool:
    """Whether strategy iteration can afford to compare moves far beyond floating point."""
    return len(game.moves.active) <= MOST_PRECISE_TURNS and game.moves.transition.nnz <= 2000


def _solve_without_chance(game: Game) -> tuple[Ints, Floats]:
    """Let each player force the endings that favour them, best first. The rest is worth 0."""
    values = np.zeros(len(game.payoff))
    strategy = np.full(len(game.payoff), NO_CHOICE)
    every_move = np.ones(len(game.moves.state), dtype=bool)
    for player, gain in ((MAXIMIZER, game.payoff), (MINIMIZER, -game.payoff)):
        wins = np.argsort(-gain, kind="stable")[: np.count_nonzero(gain > 0)]
        firsts = np.unique(-gain[wins], return_index=True)[1]
        forced = force(game, game.mover == player, np.split(wins, firsts[1:]), every_move)
        won = forced.goal != NEVER
        values[won] = game.payoff[wins[firsts[forced.goal[won]]]]
        strategy[won] = forced.move[won]
    return np.where(strategy == NO_CHOICE, _greedy(game, values), strategy), values


def _solve_with_chance(game: Game) -> tuple[Ints, Worth, Worth]:
    """Find each player's strategy against the other's best reply, and what each guarantees."""
    judge = precise_worth if is_small(game) else worth
    evaluations: dict[bytes, Worth] = {}

    def evaluate(strategy: Ints) -> Worth:
        if (key := strategy.tobytes()) not in evaluations:
            if len(evaluations) > 4:
                evaluations.clear()
            evaluations[key] = judge(game, strategy)
        return evaluations[key]

    def optimize(strategy: Ints, player: int, *repliers: int) -> Ints:
        """Strategy iteration (Hoffman and Karp, "On nonterminating stochastic games", 1966)."""
        seen = set()
        while (key := hash(strategy[game.mover == player].tobytes())) not in seen:
            seen.add(key)
            judged = optimize(strategy, *repliers) if repliers else strategy
            strategy = _improve(game, judged, evaluate(judged), player, bool(repliers))
        return judged

    floor = optimize(_first_guess(game), MAXIMIZER, MINIMIZER)
    ceiling = optimize(floor, MINIMIZER, MAXIMIZER)
    # The inputs themselves are rounded, so the ties to report are those of floating point.
    lower = worth(game, floor) if is_small(game) else evaluate(floor)
    upper = lower if np.array_equal(floor, ceiling) else worth(game, ceiling)
    return np.where(game.mover == MAXIMIZER, floor, ceiling), lower, upper


def _improve(game: Game, strategy: Ints, current: Worth, player: int, opposed: bool) -> Ints:
    """Switch `player` to better moves or, failing that, from losing to playing on for ever."""
    own = game.mover == player
    gain, margin = current.gain, current.margin
    switching = own & (best_values(game.moves, gain - margin) > 0)
    if switching.any():
        return np.where(switching, greedy_policy(game.moves, gain - margin), strategy)

    # A cycle looks no better than the loss at its exit, so the test above cannot see its worth.
    behind = (1 - 2 * player) * current.values < 0
    allowed = gain >= -margin
    if not opposed:
        allowed &= own[game.moves.state]
    allowed[strategy[strategy != NO_CHOICE]] = True
    forced = force(game, ~own, [np.flatnonzero(game.finished | ~behind)], allowed)
    escapes = q_values(game.moves, (forced.goal != NEVER) * 1.0) > 0
    staying = greedy_policy(game.moves, (allowed & ~escapes).astype(float))
    return np.where(own & (forced.goal == NEVER), staying, strategy)


def _greedy(game: Game, values: Floats) -> Ints:
    return greedy_policy(game.moves, game.sign[game.moves.state] * q_values(game.moves, values))


def _first_guess(game: Game) -> Ints:
    """Cheap sweeps save costly evaluations. A slight discount makes them prefer quick wins."""
    values = game.payoff
    for _ in range(min(2000, 20 + len(values))):
        values, before = backup(game, (1 - 1e-9) * values), values
        if np.abs(values - before).max() <= 1e-13 * np.abs(values).max():
            break
    return _greedy(game, values)
