"""A policy given as a graph: an action for each node, and a next node for each observation."""

from numbers import Integral
from typing import Any

import numpy as np

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.errors import InputError, Path, value_fault
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.named import Named
from math_ai_agents.inputs.validation import is_list
from math_ai_agents.models.arrays import Ints
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.policies.controllers import Controller

_ROW = {"type": "array", "items": {"type": ["integer", "null"], "minimum": 0}}
GRAPH_FIELD = schema.bulk(
    {"type": "array", "items": _ROW, "minItems": 1},
    "plan_successors[plan][observation] is the index of the plan to follow next, as chapter 12 "
    "reports it. The agent starts with plan 0, and after a null stays with the same plan.",
    "indices, plans by observations",
)


def read_graph(fields: Fields, named: Named[POMDP]) -> Controller:
    """From `plan_actions` and `plan_successors`."""
    width = named.observations.size

    def read_rows(rows: Any, path: Path) -> Ints:
        if not is_list(rows) or not len(rows):
            raise _refusal(path, rows, "Give a list with one row for each plan.")
        for plan, row in enumerate(rows):
            if not is_list(row) or len(row) != width:
                raise _refusal(
                    (*path, plan), row, f"Give a list of {width}: one for each observation."
                )
            for seen, node in enumerate(row):
                whole = isinstance(node, Integral) and not isinstance(node, bool)
                if node is not None and not (whole and 0 <= node < len(rows)):
                    remedy = f"Give a plan's index, from 0 to {len(rows) - 1}, or null."
                    raise _refusal((*path, plan, seen), node, remedy)
        return np.array(
            [[plan if n is None else n for n in row] for plan, row in enumerate(rows)], np.intp
        )

    successors = fields.read("plan_successors", read_rows, np.empty((0, width), np.intp))
    actions = fields.items("plan_actions", named.actions)
    if not fields.faults and len(actions) != len(successors):
        remedy = f"Give one action for each of the {len(successors)} rows of plan_successors."
        fields.refuse("plan_actions", f"has a length of {len(actions)}", remedy)
    return Controller(np.array(actions, np.intp), successors)


def _refusal(path: Path, value: object, remedy: str) -> InputError:
    return InputError(value_fault(path, value, remedy))
