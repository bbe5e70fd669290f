"""The parameters of the built-in maze with noisy sensors."""

import numpy as np

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.builtins.grid import GRID, check_map, read_map
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.named import Builtin, Named
from math_ai_agents.models.pomdp import POMDP
lazy from math_ai_agents.models import grid, maze

_ROWS = (".....", ".#.#.", "-#+#-")
_MOST_SQUARES = 100_000


def _build(fields: Fields) -> Named[POMDP]:
    numbers = {key: fields.number(key) for key in ("step_reward", "slip", "discount")}
    accuracy, rows = fields.number("accuracy"), fields.read("rows", read_map, list(_ROWS))
    rows = [row.replace("s", "S").replace("−", "-") for row in rows]
    check_map(fields, rows, {grid.FLOOR, grid.WALL, grid.START, *grid.EXITS})
    symbols = "".join(rows).replace(grid.WALL, "")
    if len(symbols) > _MOST_SQUARES:
        fields.refuse("rows", f"has {len(symbols)} squares", f"Use at most {_MOST_SQUARES}.")
    if symbols and not symbols.strip("+-"):
        fields.refuse("rows", "has only exits", 'Add a square of floor, ".".')
    fields.check()
    first = grid.START if grid.START in symbols else grid.FLOOR
    start = np.array([*(symbol == first for symbol in symbols), False])
    fields.notes.append(
        "Squares are named (column,row) from the bottom left, and observations after the sides on "
        "which a wall is reported. An exit pays on leaving. "
        f"The discount is {numbers['discount']:g}."
    )
    world = grid.grid_world(rows, numbers["step_reward"], numbers["slip"], numbers["discount"])
    return Named(
        maze.maze(world, accuracy),
        Axis("states", world.states),
        Axis("actions", maze.SIDES),
        Axis("observations", maze.OBSERVATIONS),
        start=start / start.sum(),
    )


MAZE = Builtin(
    "maze",
    "A slippery grid in which the robot senses only the walls beside it, and those unreliably.",
    {
        "rows": GRID.parameters["rows"]
        | {
            "description": 'The map, top row first: "." is floor, "#" a wall, and "+" and "-" are '
            'exits that pay 1 and -1. The start is "S", or else any floor square. The default is '
            '[".....", ".#.#.", "-#+#-"].'
        },
        "accuracy": schema.fraction(
            "The chance that each of the four wall sensors is right.", default=0.9
        ),
        "step_reward": GRID.parameters["step_reward"],
        "slip": GRID.parameters["slip"],
        "discount": schema.discount(0.95),
    },
    _build,
)
