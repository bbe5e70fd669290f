"""Chapter 4's inputs."""

from dataclasses import dataclass

import numpy as np

from math_ai_agents.chapters.mdp_shared.answer import check_work
from math_ai_agents.inputs import schema
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.model import read_mdp, start_belief
from math_ai_agents.inputs.model_schema import mdp_fields
from math_ai_agents.inputs.named import Named
from math_ai_agents.inputs.tables import Table
from math_ai_agents.models.arrays import Floats
from math_ai_agents.models.mdp import MDP

SCHEMA = schema.record(
    {
        **mdp_fields(),
        "horizon": schema.integer("How many steps are left.", minimum=1, maximum=100_000),
        "final_values": schema.rewards(
            "What it is worth (or costs, with minimize) to be in each state when the steps run "
            "out. A state that is left out is worth 0.",
            "states",
        ),
    },
    required=("model", "horizon"),
)


@dataclass(frozen=True, eq=False)
class Problem:
    """`final_values` has the user's sign."""

    named: Named[MDP]
    start: Floats
    horizon: int
    final_values: Floats


def read(fields: Fields) -> Problem:
    horizon = fields.integer("horizon")
    named = read_mdp(fields)
    terminal = named.model.terminal

    def finish(table: Table) -> Floats:
        table.check()
        values = np.zeros(len(terminal))
        for depth, (positions, numbers) in table.numbers.items():
            values[positions if depth else ~terminal] = numbers
        remedy = "A terminal state is worth 0. Put this in the reward for arriving there."
        table.refuse(1, np.flatnonzero(terminal & (values != 0)), lambda _: ("is not 0", remedy))
        table.check()
        return values

    final_values = fields.table("final_values", (named.states,), finish, np.zeros(len(terminal)))
    fields.check()
    check_work(named.model, "horizon", horizon)
    return Problem(named, start_belief(named, fields), horizon, final_values)
