"""Chapter 7's inputs."""

from dataclasses import dataclass

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.game import GAME, read_game
from math_ai_agents.models.game import Game

SCHEMA = schema.record(
    {
        "game": GAME,
        "rows": schema.integer(
            "The last row of the value iteration table, if it has not stopped by then. The "
            "game's value does not depend on it.",
            minimum=0,
            maximum=10_000,
            default=30,
        ),
        "units": schema.text('A label for the payoffs, such as "points".'),
    },
    required=("game",),
)


@dataclass(frozen=True, eq=False)
class Problem:
    game: Game
    states: Axis
    players: Axis
    rows: int
    units: str


def read(fields: Fields) -> Problem:
    rows, units = fields.integer("rows"), fields.text("units")
    game = read_game(fields)
    return Problem(game, Axis("states", game.positions), Axis("players", game.players), rows, units)
