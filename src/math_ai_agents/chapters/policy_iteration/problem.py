"""Chapter 6's inputs."""

from dataclasses import dataclass

import numpy as np

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.model import read_mdp, start_belief
from math_ai_agents.inputs.model_schema import mdp_fields
from math_ai_agents.inputs.named import Named
from math_ai_agents.inputs.policy import policy_schema, read_policy
from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.mdp.bellman import NO_CHOICE

SCHEMA = schema.record(
    {
        **mdp_fields(),
        "initial_policy": policy_schema(
            "The policy to evaluate and improve. Left out, it is the first action on offer."
        ),
    },
    required=("model",),
)


@dataclass(frozen=True, eq=False)
class Problem:
    named: Named[MDP]
    start: Floats
    initial_policy: Ints


def read(fields: Fields) -> Problem:
    named = read_mdp(fields)
    first = np.where(named.model.terminal, NO_CHOICE, named.model.first_choice[:-1])
    policy = fields.read("initial_policy", lambda value, at: read_policy(value, at, named), first)
    fields.check()
    if "initial_policy" not in fields:
        fields.notes.append("No initial_policy was given, so it is the first action on offer.")
    return Problem(named, start_belief(named, fields), policy)
