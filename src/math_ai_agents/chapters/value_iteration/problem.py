"""Chapter 5's inputs."""

from dataclasses import dataclass

from math_ai_agents.chapters.mdp_shared.answer import check_work
from math_ai_agents.inputs import schema
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.model import read_mdp, start_belief
from math_ai_agents.inputs.model_schema import mdp_fields
from math_ai_agents.inputs.named import Named
from math_ai_agents.models.arrays import Floats
from math_ai_agents.models.mdp import MDP

SCHEMA = schema.record(
    {
        **mdp_fields(),
        "tolerance": schema.number(
            "How far any value may be from the optimum. Left out, it is 1e-6, or in proportion "
            "where the rewards are tiny or too large for that.",
            minimum=1e-300,
        ),
        "sweeps": schema.integer(
            "Make exactly this many sweeps and report what they give. Leave it out to go on until "
            "the tolerance is met.",
            minimum=1,
            maximum=100_000,
        ),
    },
    required=("model",),
)


@dataclass(frozen=True, eq=False)
class Problem:
    named: Named[MDP]
    start: Floats
    tolerance: float | None
    sweeps: int | None


def read(fields: Fields) -> Problem:
    tolerance, sweeps = fields.number("tolerance"), fields.integer("sweeps")
    named = read_mdp(fields)
    check_work(named.model, "sweeps", sweeps)
    return Problem(named, start_belief(named, fields), tolerance or None, sweeps or None)
