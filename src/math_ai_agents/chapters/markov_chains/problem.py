"""Chapter 3's inputs."""

from dataclasses import dataclass

import numpy as np

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.models.arrays import Floats, Matrix

SCHEMA = schema.record(
    {
        "states": schema.STATES,
        "transition": schema.probabilities(
            "transition[state][next] is the chance of that move in one step. An absorbing state "
            "moves to itself with probability 1.",
            "states",
            "states",
        ),
        "belief": schema.state_or_belief(
            "Where the process starts: the chance of each state, or one state. Without it, all "
            "states are equally likely."
        ),
        "steps": schema.integer(
            "How many steps ahead to find the distribution.", minimum=0, maximum=10**15, default=1
        ),
        "targets": schema.items(
            "The states to wait for: the report gives the chance that each is reached first, and "
            "the expected steps until one is. Without it, the absorbing states."
        ),
    },
    required=("transition",),
)


@dataclass(frozen=True, eq=False)
class Problem:
    """The checked inputs. `targets` is empty if the absorbing states are meant."""

    states: Axis
    transition: Matrix
    belief: Floats
    steps: int
    targets: list[int]


def read(fields: Fields) -> Problem:
    states = fields.axis("states")
    transition = fields.probabilities("transition", states, states)
    belief = fields.state_or_belief("belief", states)
    steps, targets = fields.integer("steps"), fields.items("targets", states)
    if len(set(targets)) < len(targets):
        twice = states.label(np.bincount(targets).argmax())
        fields.refuse("targets", f"has {twice} twice", "List each target once.")
    fields.check()
    if belief is None:
        fields.notes.append("No belief was given, so all states are equally likely at the start.")
        belief = np.full(states.size, 1 / states.size)
    return Problem(states, transition, belief, steps, targets)
