"""Chapter 1's inputs."""

from dataclasses import dataclass

import numpy as np

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.validation import is_list
from math_ai_agents.models.arrays import Floats, Ints, Matrix

SCHEMA = schema.record(
    {
        "states": schema.STATES,
        "observations": schema.OBSERVATIONS,
        "belief": schema.probabilities("The chance of each state before the evidence.", "states"),
        "observation": schema.probabilities(
            "observation[state][reading] is the chance of that reading in that state.",
            "states",
            "observations",
        ),
        "observed": schema.items("The reading that was seen, or a list of several."),
        "population": schema.integer(
            "How many cases the natural-frequency table imagines. Leave it out to get a power of "
            "10 that makes the counts whole, where a small one does.",
            minimum=1,
            maximum=10**15,
        ),
    },
    required=("belief", "observation", "observed"),
)


@dataclass(frozen=True, eq=False)
class Problem:
    states: Axis
    signals: Axis
    belief: Floats
    observation: Matrix
    readings: Ints
    population: int  # 0 if it was left out


def read(fields: Fields) -> Problem:
    states, signals = fields.axis("states"), fields.axis("observations")
    problem = Problem(
        states,
        signals,
        fields.distribution("belief", states),
        fields.probabilities("observation", states, signals),
        np.array(fields.items("observed", signals), np.intp),
        fields.integer("population"),
    )
    if is_list(fields.values.get("observed")) and not len(fields.values["observed"]):
        fields.refuse("observed", "is empty", "Give at least one reading.")
    fields.check()
    return problem
