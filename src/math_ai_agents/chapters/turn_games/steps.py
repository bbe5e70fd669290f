"""Chapter 7's worked solution."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from math_ai_agents.chapters.turn_games.prose import line_text, score, table_verdict
from math_ai_agents.chapters.turn_games.solution import Solved, by_position
from math_ai_agents.models.game import Game
from math_ai_agents.report.steps import MOST_ROWS, Step, cut_short, formula, step, table, working
from math_ai_agents.report.wording import (
    MOST_TERMS,
    counted,
    joined,
    listing,
    marked,
    number,
    sum_of_products,
    weighted_sum,
)
from math_ai_agents.solvers.adversarial.minimax import Node

_MOST_POSITIONS = 12


def worked_steps(solved: Solved) -> Iterator[Step]:
    yield _inputs(solved)
    if solved.tree.children:
        yield _minimax(solved)
    yield _equations(solved)
    yield _iteration(solved)
    yield _strategy(solved)


def _shown(solved: Solved) -> list[int]:
    """The positions that tables show: the first few, and always the start."""
    game = solved.game
    shown = list(range(min(game.n_positions, _MOST_POSITIONS)))
    if (start := game.start % game.n_positions) not in shown:
        shown[-1] = start
    return shown


def _turns(game: Game, position: int) -> tuple[int, int]:
    return position, position + game.n_positions


def _inputs(solved: Solved) -> Step:
    game, states, shown = solved.game, solved.problem.states, _shown(solved)

    def move_text(move: int) -> str:
        outcomes = game.outcomes(move)
        if len(outcomes) == 1:
            target = f"to {game.position(outcomes[0][0])}"
            return target if game.action(move) == target else f"{game.action(move)} {target}"
        parts = (f"{game.position(t)} (p = {number(p)})" for t, p in outcomes[:MOST_TERMS])
        return f"{game.action(move)} to {listing(parts, 'or', len(outcomes))}"

    def offer(turn: int) -> str:
        if game.finished[turn]:
            return f"over: {score(game.payoff[turn])}"
        moves = game.moves_at(turn)
        return joined(map(move_text, moves), "; ", len(moves), most=4) or "-"

    occurs, either = by_position(solved.reachable), by_position(solved.reachable_if_either_starts)
    extra = marked(states, either & ~occurs, "and")
    return step(
        "The inputs",
        table(
            "The moves at each position",
            ["position", *(f"{player} to move" for player in game.players)],
            ([game.position(p), *map(offer, _turns(game, p))] for p in shown),
            cut_short(position=game.n_positions - len(shown)),
        ),
        f"Play starts at {game.position(game.start)} with {game.player(game.start)} to move. "
        f"{game.players[0]} wants the score high and {game.players[1]} wants it low. From there, "
        f"{counted(int(occurs.sum()), 'position')} can occur."
        + f" If either player may start, {extra} can too, making {either.sum()}."
        * bool(extra),
    )


def _best_of(game: Game, turn: int, terms: list[str]) -> str:
    """`max(a, b)`, or just `a` where there is no choice."""
    inside = joined(terms, ", ", len(terms))
    return inside if len(terms) == 1 else f"{'max' if game.sign[turn] > 0 else 'min'}({inside})"


def _minimax(solved: Solved) -> Step:
    game, tree = solved.game, solved.tree
    kinds = {node.kind for node in tree.walk()}

    def term(node: Node) -> str:
        if node.kind != "chance":
            return score(node.value)
        chances, outcomes = zip(*node.children, strict=True)
        return sum_of_products(chances, [outcome.value or 0 for outcome in outcomes])

    def lines(node: Node, depth: int) -> Iterator[str]:
        for _, child in node.children:
            yield from lines(child, depth + (node.kind == "choice"))
        where = f"depth {depth}, {game.player(node.turn)} at {game.position(node.turn)}"
        if node.kind == "repeated":
            yield f"{where}: already on this path, so {score(node.value)}"
        elif node.kind == "choice":
            best = _best_of(game, node.turn, [term(child) for _, child in node.children])
            result = score(node.value)
            yield f"{where}: {'one move, so' if best == result else f'{best} ='} {result}"

    repeats = (
        "A position that comes round again would make the tree endless, so it takes its solved "
        "value (below)."
        if game.has_chance
        else "Plain depth-first search would loop for ever, so a position that repeats on the "
        "current path, with the same player to move, is marked ? for unknown. A player prefers a "
        "sure win to ?, and ? to a loss."
    )
    return step(
        "Search the game tree",
        f"Work back from the leaves. {game.players[0]} takes the largest value and "
        f"{game.players[1]} the smallest." + " A chance move takes the mean." * game.has_chance,
        repeats if "repeated" in kinds else None,
        "The whole tree is too large to show, so its open leaves take their solved values (below)."
        if "cut" in kinds
        else None,
        working(lines(tree, 0), most=len(list(tree.walk()))),
        "The root is ?: neither player can force a win, and endless play is worth 0."
        if tree.value is None
        else f"The root is worth {score(tree.value)}.",
    )


def _equations(solved: Solved) -> Step:
    game = solved.game
    first, second = game.players

    def unknown(turn: int) -> str:
        return f"V_{game.player(turn)}[{game.position(turn)}]"

    def mean(move: int) -> str:
        outcomes = game.outcomes(move)
        return weighted_sum(((chance, unknown(turn)) for turn, chance in outcomes), len(outcomes))

    turns = [t for p in _shown(solved) for t in _turns(game, p) if game.moves_at(t)]
    lines = (
        f"{unknown(turn)} = "
        + _best_of(game, turn, [mean(move) for move in game.moves_at(turn)[: MOST_TERMS + 1]])
        for turn in turns
    )
    return step(
        "The Bellman equations",
        "The game can be written like an MDP whose states say who is to move, with "
        f"{'random' if game.has_chance else 'deterministic'} transitions and rewards only at the "
        "end. As one side minimises, it is strictly a zero-sum Markov game. "
        + (
            "With random outcomes that machinery is needed: a tree cannot resolve a loop of chance."
            if game.has_chance
            else "Here search is enough: that machinery pays only if moves have random outcomes."
        ),
        f"Let V_{first} be the value with {first} to move (player 1), and V_{second} with {second} "
        "to move (player 2). A finished position keeps its score.",
        formula(
            r"V_1(s) = \max_m \sum_{s'} P(s' \mid s, m)\, V_2(s'), \qquad "
            r"V_2(s) = \min_m \sum_{s'} P(s' \mid s, m)\, V_1(s')",
            "V_1 = max over moves of the expected V_2;  V_2 = min over moves of the expected V_1",
        ),
        working(lines, len(game.moves.active), most=2 * _MOST_POSITIONS),
    )


def _iteration(solved: Solved) -> Step:
    game, rows, shown = solved.game, solved.rows, _shown(solved)
    exists = game.exists.reshape(2, -1)
    kept = [k for k in range(len(rows)) if k < MOST_ROWS - 2 or k >= len(rows) - 2]

    cells = [
        [
            f"{k}: V_{game.players[k % 2]}",
            *(score(rows[k][p], 4) if exists[k % 2, p] else "-" for p in shown),
        ]
        for k in kept
    ]
    if len(kept) < len(rows):
        cells.insert(-2, ["..."] * len(cells[0]))
    return step(
        "Value iteration",
        "Finished positions keep their score and the rest start at 0. Update the players in turn, "
        "each row from the row above, and stop when a row equals the row two above it. Row k is "
        "the value of the game if it is called a draw after k more moves.",
        table(
            "The value of each position (column), row by row",
            ["row", *map(game.position, shown)],
            cells,
            cut_short(row=len(rows) - len(kept), position=game.n_positions - len(shown)),
        ),
        table_verdict(solved),
        "The two players' rows differ even in the end, because it matters whose turn it is."
        if np.ptp(solved.solution.values.reshape(2, -1)[:, exists.all(axis=0)], axis=0).any()
        else None,
    )


def _strategy(solved: Solved) -> Step:
    game, solution, shown = solved.game, solved.solution, _shown(solved)

    def cells(turn: int) -> list[str]:
        if not game.exists[turn]:
            return ["-", "-"]
        value, chosen = score(solution.values[turn]), int(solution.strategy[turn])
        if not solution.values[turn]:
            value += f" ({solved.outcomes[turn]})"
        if game.finished[turn]:
            return [value, "-"]
        ties = (m for m in game.moves_at(turn) if solution.best_moves[m] and m != chosen)
        also = ", ".join(map(game.action, islice(ties, 3)))
        return [value, game.action(chosen) + f" (ties with {also})" * bool(also)]

    method = (
        "So fix one player's moves, solve the equations exactly against the best reply, switch to "
        "any strictly better move, and repeat. Endless play counts as 0 there, so a strategy that "
        "circles is found out."
        if game.has_chance
        else "So the winner takes the move that ends the game soonest, and the loser the one that "
        "holds out longest."
    )
    return step(
        "A strategy that gets there",
        f"A move can keep the value and still only lead round in a circle. {method}",
        table(
            "The values, and the moves to make",
            ["position", *(word for p in game.players for word in (f"V_{p}", f"{p} plays"))],
            ([game.position(p), *(c for t in _turns(game, p) for c in cells(t))] for p in shown),
            cut_short(position=game.n_positions - len(shown)),
        ),
        f"{'One likely game' if game.has_chance else 'Best play'}: {line_text(solved)}.",
    )
