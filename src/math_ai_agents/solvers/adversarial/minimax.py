"""Depth-first minimax that survives repeated positions, keeping the tree that it searched."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from math_ai_agents.models.arrays import Floats
from math_ai_agents.models.game import Game


@dataclass(frozen=True)
class Node:
    """A node of the game tree.

    Attributes:
        kind: A `choice` of move, the `chance` outcome of one, or a leaf: `finished`, `repeated`
            on the path from the root, or `cut` off by the depth limit.
        turn: The turn that the node stands for; for a chance node, the turn before it.
        value: The backed-up value, or None for "unknown": play only comes round again.
        children: Each with its move (under a choice) or its probability (under a chance).
    """

    kind: Literal["choice", "chance", "finished", "repeated", "cut"]
    turn: int
    value: float | None
    children: tuple[tuple[float, Node], ...] = ()

    @property
    def height(self) -> int:
        return max((1 + child.height for _, child in self.children), default=0)

    def walk(self) -> Iterator[Node]:
        yield self
        for _, child in self.children:
            yield from child.walk()


class _TooLargeError(Exception):
    """The tree has outgrown its limit."""


def minimax(game: Game, depth: int, estimates: Floats, most_nodes: float = float("inf")) -> Node:
    """Search `depth` moves from the start, and take `estimates` (by turn) for what lies beyond.

    A turn that repeats on the current path is unknown. A player prefers a win to unknown, and
    unknown to a loss. That finds the true value at the root, as a winner never needs to repeat a
    position. Chance can bring a position back against both players' will, so in a game with
    chance moves a repeated turn takes its estimate instead.
    """
    visited = 0

    def search(turn: int, path: tuple[int, ...]) -> Node:
        nonlocal visited
        if (visited := visited + 1) > most_nodes:
            raise _TooLargeError
        if game.finished[turn]:
            return Node("finished", turn, float(game.payoff[turn]))
        if turn in path:
            return Node("repeated", turn, float(estimates[turn]) if game.has_chance else None)
        if len(path) == depth:
            return Node("cut", turn, float(estimates[turn]))
        children = tuple((move, follow(move, (*path, turn))) for move in game.moves_at(turn))
        values = [child.value for _, child in children]
        best = max(values, key=lambda value: (game.sign[turn] * (value or 0), value is not None))
        return Node("choice", turn, best, children)

    def follow(move: int, path: tuple[int, ...]) -> Node:
        outcomes = tuple((chance, search(turn, path)) for turn, chance in game.outcomes(move))
        if len(outcomes) == 1:
            return outcomes[0][1]
        mean = sum(chance * (child.value or 0) for chance, child in outcomes)
        return Node("chance", path[-1], mean, outcomes)

    return search(game.start, ())


def deepest_tree(game: Game, estimates: Floats, most_nodes: int, most_depth: int) -> Node:
    """Deepen the search until it is complete, or the next tree would break a limit."""
    tree = minimax(game, 0, estimates)
    for depth in range(1, most_depth + 1):
        if not any(node.kind == "cut" for node in tree.walk()):
            break
        try:
            tree = minimax(game, depth, estimates, most_nodes)
        except _TooLargeError:
            break
    return tree
