"""The parameters of the built-in grid world."""

from typing import Any

import numpy as np

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import UNPRINTABLE, Axis
from math_ai_agents.inputs.errors import Fault, InputError, Path, path_text, quote, value_fault
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.limits import MAX_FAULTS_OF_A_KIND, MAX_ITEMS
from math_ai_agents.inputs.named import Builtin, Named
from math_ai_agents.inputs.numbers import NotANumberError, to_number
from math_ai_agents.inputs.validation import is_list
lazy from math_ai_agents.models import grid
lazy from math_ai_agents.models.mdp import MDP


def _build(fields: Fields) -> Named[MDP]:
    numbers = {key: fields.number(key) for key in ("step_reward", "slip", "discount")}
    none: dict[str, float] = {}
    exits, squares = (fields.read(key, _read_symbols, none) for key in ("exits", "squares"))
    for symbol in exits.keys() & squares.keys():
        fields.refuse("squares", f'has {quote(symbol)}, which "exits" has too', "Keep one of them.")
    exits = {
        key: reward for key, reward in (dict(grid.EXITS) | exits).items() if key not in squares
    }
    rows = fields.read("rows", read_map, list(grid.FOUR_BY_THREE))
    own = {*exits, *squares}
    lookalikes = {key: meant for key, meant in {"s": "S", "−": "-"}.items() if key not in own}
    rows = [row.translate(str.maketrans(lookalikes)) for row in rows]
    check_map(fields, rows, own | {grid.FLOOR, grid.WALL, grid.START})
    fields.check()
    if "discount" not in fields:
        fields.notes.append("The discount is 1, as in the classic problem.")
    fields.notes.append(
        "Squares are named (column,row) from the bottom left. A move goes as intended with "
        f"probability {1 - numbers['slip']:g}, and otherwise to either side. An exit pays on "
        "leaving."
    )
    world = grid.grid_world(rows, exits=exits, squares=squares, **numbers)
    states, actions = Axis("states", world.states), Axis("actions", world.actions)
    start = None if world.start is None else np.eye(1, states.size, world.start)[0]
    return Named(world.mdp, states, actions, start=start, classic=world)


def read_map(value: Any, path: Path) -> list[str]:
    lines = value.splitlines() if isinstance(value, str) else value
    is_text = is_list(lines) and all(isinstance(line, str) for line in lines)
    if is_text and (rows := [row for line in lines if (row := "".join(line.split()))]):
        return rows
    remedy = 'Give the rows as text, top row first, such as ["...+", ".#.-", "S..."].'
    raise InputError(value_fault(path, value, remedy))


def _read_symbols(value: Any, path: Path) -> dict[str, float]:
    if not isinstance(value, dict):
        remedy = 'Give each symbol its reward, such as {"G": 10}.'
        raise InputError(value_fault(path, value, remedy))
    rewards, faults = {}, []
    for symbol, reward in value.items():
        one_letter = isinstance(symbol, str) and len(symbol) == len(symbol.strip()) == 1
        if not one_letter or symbol in ".#S" or UNPRINTABLE.search(symbol):
            remedy = 'Use one character other than ".", "#" and "S".'
            faults.append(Fault(path_text(path), f"has the key {quote(symbol)}", remedy))
        try:
            rewards[symbol] = to_number(reward)
        except NotANumberError as error:
            faults.append(value_fault((*path, symbol), reward, str(error)))
    if faults:
        raise InputError(*faults[:MAX_FAULTS_OF_A_KIND])
    return rewards


def check_map(fields: Fields, rows: list[str], known: set[str]) -> None:
    if (size := sum(map(len, rows))) >= MAX_ITEMS:
        fields.refuse("rows", f"has {size} squares", f"Use fewer than {MAX_ITEMS}.")
        return
    if odd := next((row for row in rows if len(row) != len(rows[0])), ""):
        found = f"has the row {quote(odd)}, of length {len(odd)}"
        fields.refuse("rows", found, f"Make each as long as the first, which has {len(rows[0])}.")
    text = "".join(rows)
    symbols = set(text)
    if unknown := sorted(symbols - known):
        remedy = 'Use "." for floor, "#" for a wall, "S" for the start, or a key of "exits" or '
        fields.refuse("rows", f"has the unknown symbols {quote(unknown)}", remedy + '"squares".')
    if (starts := text.count("S")) > 1:
        fields.refuse("rows", f"has {starts} starts", 'Keep one "S", or give a "belief".')
    if symbols == {"#"}:
        fields.refuse("rows", "has only walls", 'Add a square of floor, ".".')


def _symbols(description: str) -> schema.Schema:
    rewards = {"type": "object", "additionalProperties": {"$ref": "#/$defs/number"}}
    return schema.bulk(rewards, description, "numbers, by symbol")


GRID = Builtin(
    "grid",
    "A slippery grid world, typed as rows of text. By default, Russell and Norvig's 4x3 world.",
    {
        "rows": schema.bulk(
            {"type": ["array", "string"], "items": {"type": "string"}},
            'The map, top row first: "." is floor, "#" a wall, "S" the start, "+" and "-" are '
            'exits. Spaces are ignored. The default is ["...+", ".#.-", "S..."].',
            "rows of text",
        ),
        "step_reward": schema.number("The reward for each move.", default=-0.04),
        "slip": schema.fraction(
            "The chance that a move goes sideways, half to each side.", default=0.2
        ),
        "discount": schema.discount(default=1),
        "exits": _symbols(
            'What each kind of exit pays on leaving. Unless changed, "+" pays 1 and "-" pays -1.'
        ),
        "squares": _symbols(
            'Kinds of floor with their own reward for a move, such as {"~": -0.5} for mud.'
        ),
    },
    _build,
)
