"""Problem 4: a game on four squares, by search and by value iteration."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from math_ai_agents.core import analyze
from math_ai_agents.exercises.dice import Dice
from math_ai_agents.exercises.keys.choices import Choice, Options, Policy, Selection
from math_ai_agents.exercises.keys.function import Task
from math_ai_agents.exercises.keys.key import Key
from math_ai_agents.exercises.keys.numeric import Number, Vector, third_digit
from math_ai_agents.exercises.questions import Numbers
from math_ai_agents.models.arrays import Floats
from math_ai_agents.models.row_game import row_game

ORIGINAL = Numbers(start_a=1, start_b=4, first="A", a_wins=1, b_wins=-1, slip=0.2)
OPEN = ("(1,4)", "(2,4)", "(3,4)", "(1,3)", "(2,3)", "(1,2)", "(3,2)")
FINISHED = ("(4,3)", "(4,2)", "(2,1)", "(3,1)")
POSITIONS = Options([*OPEN, *FINISHED])
PLAYERS = Options({name: [f"player {name}", f"hráč {name}"] for name in "AB"})
# From these the win is at least two moves away, and the quickest way to it is unique.
STARTS = ((1, 4), (2, 4), (3, 4), (1, 3), (1, 2))


def candidates(dice: Dice) -> Iterator[Numbers]:
    while True:
        start_a, start_b = dice.pick(STARTS)
        yield Numbers(
            start_a=start_a,
            start_b=start_b,
            first=dice.pick("AB"),
            a_wins=dice.pick(range(1, 51)),
            b_wins=-dice.pick(range(1, 51)),
            slip=dice.pick([0.1, 0.2, 0.25, 0.3, 0.4]),
        )


def keys(my: Numbers) -> dict[str, Key]:
    metrics = analyze(7, {"game": _game(my, 0)})["metrics"]
    rows = [row["values"][: len(OPEN)] for row in metrics["table"]]
    slippery = analyze(7, {"game": _game(my, my.slip), "rows": 2})["metrics"]["table"]
    meeting = OPEN.index("(2,3)")
    return {
        "winner": Choice([metrics["winner"]], PLAYERS),
        "line": Policy([[each] for each in metrics["best_line"]], POSITIONS, known_length=False),
        "slippery_b": Number(
            slippery[1]["values"][meeting], {"chance-forgotten": rows[1][meeting]}
        ),
        "slippery_a": Number(
            slippery[2]["values"][meeting],
            {"chance-forgotten": rows[2][meeting]},
            third_digit(my.a_wins, my.b_wins),  # a difference of two rounded products
        ),
        "reachable": Number(len(metrics["reachable"]), exact=True),
        "endings": Selection([end for end in FINISHED if end in metrics["reachable"]], POSITIONS),
        **{
            f"row_{number}": Vector(rows[number], _misplayed(my, number), OPEN, exact=True)
            for number in range(1, 5)
        },
        "last_row": Number(len(rows) - 1, exact=True),
    }


@cache
def _moves(slip: float) -> dict[str, Any]:
    """The built-in game's moves, written out so that the start and the scores can vary."""
    game = row_game(4, slip)
    names = [*game.positions] * 2
    moves: dict[str, Any] = {"A": {}, "B": {}}
    for move, (turn, action) in enumerate(zip(game.moves.state, game.moves.action, strict=True)):
        offered = moves["AB"[game.mover[turn]]].setdefault(names[turn], {})
        offered[game.actions[action]] = {names[to]: chance for to, chance in game.outcomes(move)}
    return moves


def _scores(my: Numbers) -> dict[str, int]:
    return dict(zip(FINISHED, [my.a_wins, my.a_wins, my.b_wins, my.b_wins], strict=True))


def _game(my: Numbers, slip: float) -> dict[str, Any]:
    return {
        "states": POSITIONS.names,
        "moves": _moves(slip),
        "payoff": _scores(my),
        "start": f"({my.start_a},{my.start_b})",
        "first": my.first,
    }


def _misplayed(my: Numbers, last: int) -> dict[str, list[int]]:
    """That row of the table if B, too, takes the maximum."""
    values = dict.fromkeys(OPEN, 0) | _scores(my)
    for row in range(1, last + 1):
        values |= {
            position: max(values[to] for move in offered.values() for to in move)
            for position, offered in _moves(0)["AB"[row % 2]].items()
        }
    return {"maximised-instead-of-minimised": [values[position] for position in OPEN]}


def _row(dice: Dice) -> tuple[list[list[int]], Floats, bool]:
    size = dice.pick(range(6, 11))
    counts = [2, 0, *(dice.pick([0, 1, 2, 3, 3]) for _ in range(size - 3)), 3]
    moves = [sorted({dice.pick(range(size)) for _ in range(count)}) for count in counts]
    return moves, dice.uniform(-9, 9, size), dice.alternate()


def _swept(moves: Sequence[Sequence[int]], values: Floats, maximize: bool) -> list[float]:
    """One sweep is a game that ends after one move, with the old row as its scores."""
    ends = {f"end {n}": value for n, value in enumerate(values)}
    offered = {
        f"at {n}": {f"to {to}": f"end {to}" for to in targets or [n]}
        for n, targets in enumerate(moves)
    }
    game = {
        "states": [*offered, *ends],
        "moves": {"both": offered},
        "payoff": ends,
        "start": "at 0",
    }
    solved = analyze(7, {"game": game})["metrics"]["values"]
    return [pair[0 if maximize else 1] for pair in solved[: len(moves)]]


def _in_place(moves: Sequence[Sequence[int]], values: Floats, maximize: bool) -> Floats:
    row = values.copy()
    for position, targets in enumerate(moves):
        row[position] = (max if maximize else min)(row[list(targets or [position])])
    return row


def _always(best: Callable[[Floats], float]) -> Callable[..., list[float]]:
    return lambda moves, values, _: [best(values[to or [n]]) for n, to in enumerate(moves)]


TASKS = {
    "sweep": Task(
        _row,
        _swept,
        {
            "maximised-instead-of-minimised": _always(max),
            "minimised-instead-of-maximised": _always(min),
            "updated-in-place": _in_place,
        },
    )
}
