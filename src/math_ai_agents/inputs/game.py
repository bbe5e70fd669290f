"""The `game` of a chapter's inputs: its schema, and how it is read into a `Game`."""

import numpy as np

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.errors import quote
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.game_moves import BOTH, MOVES, Moves, read_moves
from math_ai_agents.inputs.limits import MAX_FAULTS_OF_A_KIND
from math_ai_agents.inputs.tables import Table
from math_ai_agents.models.arrays import Floats
from math_ai_agents.models.game import Game
from math_ai_agents.models.row_game import row_game

_MOST_SLIPPERY_SQUARES = 100

_WRITTEN_OUT = schema.record(
    {
        "players": schema.names(
            "The two players. The first wants the payoff high and the second wants it low. "
            'Without it, "A" and "B".'
        ),
        "states": schema.names(
            "Names for the positions. A position does not say whose turn it is."
        ),
        "moves": MOVES,
        "payoff": schema.rewards(
            "payoff[state] ends the game at that position and gives the first player's score, such "
            "as 1 for a win, -1 for a loss and 0 for a draw. Write payoff[state][player] where it "
            "depends on who would move next.",
            "states",
            "players",
            gaps=True,
        )
        | {"_kind": "numbers, by states"},
        "start": schema.item("The position in which play begins."),
        "first": schema.item("The player who moves first. Without it, the first of the players."),
    },
    required=("states", "moves", "payoff", "start"),
)
_ROW_GAME = schema.record(
    {
        "squares": schema.integer(
            f"The length of the row; at most {_MOST_SLIPPERY_SQUARES} if moves can slip.",
            minimum=3,
            maximum=500,
            default=4,
        ),
        "slip": schema.fraction(
            "The chance that a move fails: the piece stays put and the turn passes.", default=0
        ),
        "first": schema.choice("The player who moves first.", "A", "B"),
    }
) | {
    "description": "A starts on square 1 and B on the last. A turn is one step left or right, "
    "hopping over the other piece. Whoever reaches the far end first wins."
}

GAME = schema.with_builtins(
    "A game for two players who take turns, written out or named by `builtin`.",
    _WRITTEN_OUT,
    {"row-game": _ROW_GAME},
)


def read_game(fields: Fields) -> Game:
    """Read `game`, and raise all faults so far. Read independent fields first."""
    section = fields.section("game")
    if not section.values:
        fields.check()
    return _row_game(section) if "builtin" in section else _written_game(section)


def _row_game(fields: Fields) -> Game:
    squares, slip, first = fields.integer("squares"), fields.number("slip"), fields.choice("first")
    if slip and squares > _MOST_SLIPPERY_SQUARES:
        remedy = f"With a slip, the limit is {_MOST_SLIPPERY_SQUARES} squares."
        fields.refuse("squares", f"found {squares}", remedy)
    fields.check()
    return row_game(squares, slip, "AB".index(first))


def _written_game(fields: Fields) -> Game:
    states, players = fields.axis("states"), _players(fields)
    states.spoilt = states.names is None
    moves: Moves | None = fields.read(
        "moves",
        lambda value, path: read_moves(value, path, players, states, fields.notes),
        None,
        players,
        states,
    )
    payoff = fields.table("payoff", (states, players), _payoffs, np.zeros(0))
    start, first = fields.item("start", states), fields.item("first", players) or 0
    fields.check()
    assert moves is not None  # each was required, and had no fault
    assert start is not None
    game = Game(
        moves.mdp,
        np.nan_to_num(payoff),
        ~np.isnan(payoff),
        first * states.size + start,
        players.labels(range(2)),
        states.names or (),
        moves.names,
    )
    _check_turns(game, fields)
    return game


def _players(fields: Fields) -> Axis:
    if "players" not in fields:
        return Axis("players", ("A", "B"))
    players = fields.axis("players")
    if players.names and (players.size != 2 or BOTH in players.names):
        remedy = f'Name exactly two players, neither of them "{BOTH}".'
        fields.refuse("players", f"found {quote(list(players.names))}", remedy)
        return Axis("players", spoilt=True)
    return players


def _payoffs(table: Table) -> Floats:
    """The payoff at each turn, or NaN where the game goes on."""
    if 0 in table.numbers:
        remedy = 'Give the finished positions and their scores, such as {"won": 1, "lost": -1}.'
        table.refuse(0, table.numbers[0][0], lambda _: ("is a single number", remedy))
    table.check()
    payoff = np.full(table.shape, np.nan)
    for depth, (positions, values) in table.numbers.items():
        payoff.reshape(-1, 2 if depth == 1 else 1)[positions] = values[:, None]
    return payoff.T.ravel()


def _check_turns(game: Game, fields: Fields) -> None:
    """Wherever play can arrive, the game is either over or offers a move, and never both."""
    arrives = np.bincount(game.moves.transition.indices, minlength=len(game.payoff)) > 0
    arrives[game.start] = True
    for turn in np.flatnonzero(arrives & ~game.exists)[:MAX_FAULTS_OF_A_KIND].tolist():
        player, position = game.player(turn), quote(game.position(turn))
        found = f"has no move for {player} at {position}, where it can be {player}'s turn"
        remedy = (
            "Give a move there, or a payoff if the game is over. To let a player pass, give a "
            "move that leads to the same position."
        )
        fields.refuse("moves", found, remedy)
    for turn in np.flatnonzero(game.finished & ~game.moves.terminal)[
        :MAX_FAULTS_OF_A_KIND
    ].tolist():
        found = (
            f"ends the game at {quote(game.position(turn))}, where {game.player(turn)} has moves"
        )
        fields.refuse("payoff", found, "Remove the payoff or the moves.")
    fields.check()
