"""The parameters of the built-in corridor."""

import numpy as np

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.named import Builtin, Named
from math_ai_agents.models.corridor import ACTIONS, OBSERVATIONS, corridor
from math_ai_agents.models.pomdp import POMDP


def _build(fields: Fields) -> Named[POMDP]:
    cells, goal = fields.integer("cells"), fields.integer("goal")
    success, discount = fields.number("success"), fields.number("discount")
    if 0 < cells < goal:
        fields.refuse("goal", f"is cell {goal}", f"Choose a cell from 1 to {cells}.")
    fields.check()
    if "discount" not in fields:
        fields.notes.append(f"No discount was given, so any planning uses {discount:g}.")
    numbers = np.arange(1, cells + 1)
    return Named(
        corridor(cells, goal - 1, success, discount),
        Axis("states", [f"cell-{number}" for number in numbers.tolist()]),
        Axis("actions", ACTIONS),
        Axis("observations", OBSERVATIONS),
        start=(numbers != goal) / (cells - 1),
    )


CORRIDOR = Builtin(
    "corridor",
    "Walk east or west along a row of cells, seeing only whether you are in the goal. Arriving "
    "there pays 1. The start is any other cell.",
    {
        "cells": schema.integer("The number of cells.", minimum=2, maximum=100_000, default=4),
        "goal": schema.integer("The goal cell, counted from 1 in the west.", minimum=1, default=3),
        "success": schema.fraction(
            "The chance of moving the intended way, and not the opposite one.", default=0.9
        ),
        "discount": schema.discount(default=0.95),
    },
    _build,
)
