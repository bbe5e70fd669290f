"""Chapter 7's figure: the graph of positions, and the game tree."""

from collections import defaultdict
from typing import Any

import numpy as np

from math_ai_agents.chapters.turn_games.prose import score
from math_ai_agents.chapters.turn_games.solution import Solved, by_position
from math_ai_agents.report import panels
from math_ai_agents.report.panels import MOST_VERTICES, Panel
from math_ai_agents.report.wording import number, with_units
from math_ai_agents.solvers.adversarial.minimax import Node

_MOST_ARROWS = 100
_STYLES: Any = (("solid", "heavy"), ("dashed", "heavy dashed"))


def figure(solved: Solved) -> list[Panel]:
    graph = _positions(solved)
    tree = _tree(solved)
    if graph is None:
        return [tree | {"title": f"{tree['title']}. The graph of positions is too large to draw."}]
    return [graph, tree]


def _positions(solved: Solved) -> Panel | None:
    """The turns that can occur if either player starts. None if they are too many to follow."""
    game, solution = solved.game, solved.solution
    turns = solved.reachable_if_either_starts & game.exists
    shown = np.flatnonzero(by_position(turns)).tolist()
    moves = np.flatnonzero(turns[game.moves.state])
    if len(shown) > MOST_VERTICES or len(moves) > _MOST_ARROWS:
        return None

    # Moves of one player between the same two positions share an arrow.
    chances: dict[tuple[int, int], list[str]] = defaultdict(list)
    chosen = set()
    is_board = game.board is not None
    for move in moves.tolist():
        turn, outcomes = int(game.moves.state[move]), game.outcomes(move)
        for target, chance in outcomes:
            if is_board and (target - turn) % game.n_positions == 0:
                continue  # a loop for every slip would bury the moves
            words = [game.action(move)] * (len(game.moves_at(turn)) > 1)
            words += [number(chance, 3)] * (len(outcomes) > 1)
            chances[turn, target] += [" ".join(words)] * (game.has_chance and not is_board)
            if solution.strategy[turn] == move:
                chosen.add((turn, target))
    if len(chances) > _MOST_ARROWS:
        return None
    edges = [
        panels.edge(
            shown.index(turn % game.n_positions),
            shown.index(target % game.n_positions),
            ", ".join(labels),
            _STYLES[game.mover[turn]][(turn, target) in chosen],
        )
        for (turn, target), labels in chances.items()
    ]
    first, second = game.players
    key = {
        "heavy": f"{first}'s best move",
        "solid": f"{first}'s other move",
        "heavy dashed": f"{second}'s best move",
        "dashed": f"{second}'s other move",
        "start": "start",
        "box": "game over",
        "blue": f"{first} is ahead",
        "orange": f"{second} is ahead",
        "white": "depends on the turn",
        "grey": "level",
    }
    title = f"The positions, each with its value if {first} moves / if {second} moves"
    if is_board and game.has_chance:
        title += " (slips are not drawn)"
    return panels.graph(title, [_vertex(solved, position) for position in shown], edges, key)


def _vertex(solved: Solved, position: int) -> dict[str, Any]:
    game = solved.game
    turns = [position, position + game.n_positions]
    values, exists = solved.solution.values[turns], game.exists[turns]
    texts = [score(value, 2) if there else "-" for value, there in zip(values, exists, strict=True)]
    is_over = game.finished[turns][exists].all()
    signs = set(np.sign(values[exists]).tolist())
    shade = {1: "blue", -1: "orange", 0: "grey"}[signs.pop()] if len(signs) == 1 else "white"
    return panels.vertex(
        f"{game.position(position)}\n{' / '.join(dict.fromkeys(texts) if is_over else texts)}",
        "box" if is_over else "oval",
        shade,
        start=game.start in turns,
        at=None if game.board is None else tuple(game.board[position].tolist()),
    )


def _tree(solved: Solved) -> Panel:
    game, strategy = solved.game, solved.solution.strategy
    has_room = solved.tree.height <= 5

    def draw(node: Node, branch: str, *, best: bool) -> dict[str, Any]:
        value = score(node.value, 3)
        if not node.children:
            remark = {"repeated": " repeat", "cut": " ..."}.get(node.kind, "")
            return panels.node(branch, value + remark, best=best)
        children = []
        for key, child in node.children:
            label = game.position(child.turn)
            if node.kind == "chance":
                children.append(draw(child, f"{number(key, 3)}: {label}", best=False))
            else:
                action = game.action(int(key))
                stays = label == game.position(node.turn) and action != f"to {label}"
                if child.kind == "chance" or stays:
                    label = action
                elif has_room and action != f"to {label}":
                    label = f"{action}: {label}"
                children.append(draw(child, label, best=strategy[node.turn] == key))
        shape: Any = "circle" if node.kind == "chance" else ("up", "down")[game.mover[node.turn]]
        return panels.node(branch, value, shape, children, best=best)

    kinds = {node.kind for node in solved.tree.walk()}
    key = {"up": f"{game.players[0]} maximises", "down": f"{game.players[1]} minimises"}
    key |= {"circle": "chance"} if "chance" in kinds else {}
    title = f"The game tree from {game.position(game.start)}"
    title += f", with {game.players[0]}'s {with_units('payoff', solved.problem.units)}"
    title += " (... marks where it is cut short)" * ("cut" in kinds)
    return panels.tree(title, draw(solved.tree, "", best=False), key | {"best": "best move"})
