"""What chapter 7's result means, what it rests on, and where it stops."""

import numpy as np

from math_ai_agents.chapters.turn_games.solution import MOST_TABLE_CELLS, Solved
from math_ai_agents.report.wording import amount, counted, listing, marked, number
from math_ai_agents.solvers.adversarial.games import is_small, reachable

_MOST_IN_LINE = 12


def score(value: float | None, digits: int = 6) -> str:
    """`+1`, `0`, `-1`, or `?` for unknown."""
    return "?" if value is None else "+" * int(value > 0) + number(value, digits)


def line_text(solved: Solved) -> str:
    line, position = solved.line, solved.game.position
    shown = [position(turn) for turn in line[:_MOST_IN_LINE]]
    if len(line) > _MOST_IN_LINE:
        shown[-2:] = ["...", position(line[-1])]
    return " -> ".join(shown)


def interpretation(solved: Solved) -> str:
    game = solved.game
    if game.finished[game.start]:
        payoff = amount(solved.value, solved.problem.units)
        return f"The game is over before it starts, and {game.players[0]} scores {payoff}."
    return " ".join(filter(None, [_verdict(solved), _how(solved), _other_starts(solved)]))


def _verdict(solved: Solved) -> str:
    game, winner = solved.game, solved.winner
    outcome = solved.outcomes[game.start]
    worth = f"The game is worth {amount(solved.value, solved.problem.units)} to {game.players[0]}."
    if outcome == "endless play":
        can_end = (solved.reachable & game.finished).any()
        why = "every way to an ending needs a mistake" if can_end else "no ending can be reached"
        return (
            f"Nobody wins, and the game never ends: {why}. It is a draw by endless play, worth 0."
        )
    if outcome == "drawn ending":
        return "Nobody can force a win, and best play reaches a drawn ending, worth 0."
    if outcome == f"{winner} wins" and not game.has_chance:
        loser = game.players[solved.value > 0]
        return f"{winner} wins, whatever {loser} does. {worth}"
    if outcome == f"{winner} wins":
        return f"With best play, {winner} wins with probability 1. {worth}"
    ways = (*(f"{player} wins" for player in game.players), "it ends in a draw", "it never ends")
    chances = zip(ways, solved.endings[game.start].tolist(), strict=True)
    parts = listing(f"{way} with probability {number(chance)}" for way, chance in chances if chance)
    ahead = f"{winner or 'Neither'} is ahead on average"
    return f"{ahead}. With best play, {parts}. {worth}"


def _how(solved: Solved) -> str:
    game, solution, start = solved.game, solved.solution, solved.game.start
    chosen = int(solution.strategy[start])
    if len(game.moves_at(start)) == 1:
        opening = f"{game.player(start)}'s only first move is {game.action(chosen)}."
    else:
        opening = f"{game.player(start)}'s best first move is {game.action(chosen)}."
    ties = [move for move in game.moves_at(start) if solution.best_moves[move] and move != chosen]
    if ties:
        opening = f"{opening[:-1]}, in a tie with {listing(map(game.action, ties))}."
    if ties and game.sign[start] * solved.value > 0 and _may_circle(solved, ties):
        opening += " But a move that only keeps the value can lead back here: the game has to end."
    if game.has_chance:
        moves = solved.expected_moves
        lasts = f" Play lasts {amount(moves, 'moves')} on average."
        return opening + lasts * int(np.isfinite(moves))
    ending = ", and round again" * (not game.finished[solved.line[-1]])
    return f"{opening} Best play goes {line_text(solved)}{ending}."


def _may_circle(solved: Solved, moves: list[int]) -> bool:
    game = solved.game
    after = [turn for move in moves for turn, _ in game.outcomes(move)]
    return bool(reachable(game, after)[game.start])


def _other_starts(solved: Solved) -> str:
    game = solved.game
    if game.has_chance:
        return ""
    first, second = solved.solution.values.reshape(2, -1)
    playable = (~game.moves.terminal).reshape(2, -1).all(axis=0)
    groups = {
        f"{game.players[0]} wins whoever moves": (first > 0) & (second > 0),
        f"{game.players[1]} wins whoever moves": (first < 0) & (second < 0),
        "the mover wins": (first > 0) & (second < 0),
        "the mover loses": (first < 0) & (second > 0),
    }
    return " ".join(
        f"From {marked(solved.problem.states, playable & group, 'and')}, {result}."
        for result, group in groups.items()
        if (playable & group).any()
    )


def table_verdict(solved: Solved) -> str:
    """Where value iteration stands at its last row."""
    last, gap = len(solved.rows) - 1, solved.table_gap
    if not solved.table_stopped:
        distance = f"up to {number(gap, 3)} from" if gap else "already within rounding of"
        return (
            f"The table is cut off at row {last}, before any row equals the row two above it. Its "
            f"last rows are {distance} the true values."
        )
    same = "agrees to the last digit with" if solved.game.has_chance else "equals"
    stop = f"Row {last} {same} row {last - 2}, so nothing can change again"
    if not gap:
        return f"{stop}: the last two rows are the values."
    return (
        f"{stop}, yet the rows are up to {number(gap, 3)} from the true values. A row counts an "
        "unfinished game as 0, so it rewards a gamble whose loss would come after the cut-off, "
        "and circling then keeps that false value alive."
    )


def assumptions(solved: Solved) -> list[str]:
    first, second = solved.game.players
    return [
        f"Turns alternate, and {solved.game.player(solved.game.start)} moves first. Both players "
        "see the whole position.",
        f"Every value is {first}'s payoff: what {first} gains, {second} loses. Above 0 is a win "
        f"for {first}.",
        "Play that never ends is worth 0, and a quick win is worth no more than a slow one.",
        "Where neither is ahead and it costs nothing, the players head for an ending.",
        *(["Only the expected payoff counts, not its spread."] * solved.game.has_chance),
    ]


def limitations(solved: Solved) -> list[str]:
    found = [
        "The strategy is safe against a perfect opponent. It makes no attempt to lure a weak one "
        "into a mistake."
    ]
    if solved.game.has_chance:
        found.append(
            "The values come from strategy iteration, which solves each strategy's equations "
            f"outright, and are within {number(solved.solution.error_bound, 2)}. Moves that "
            "differ by less than that count as tied."
        )
    if solved.game.has_chance and not is_small(solved.game):
        found.append(
            "In a game this large, that bound can miss a gain that is smaller still but can be "
            "tried for again and again, such as a free one-in-1e15 shot."
        )
    if solved.table_gap or not solved.table_stopped:
        found.append(
            f"{table_verdict(solved)} The values and the strategy do not come from the table."
        )
    if not solved.table_stopped and len(solved.rows) <= solved.problem.rows:
        found.append(f"The table is limited to about {counted(MOST_TABLE_CELLS, 'number')}.")
    return found
