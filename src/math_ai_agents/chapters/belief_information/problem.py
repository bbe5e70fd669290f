"""Chapter 8's inputs."""

from dataclasses import dataclass

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields, Scale
from math_ai_agents.inputs.limits import MAX_DENSE_CELLS
from math_ai_agents.models.arrays import Floats, Matrix

SCHEMA = schema.record(
    {
        "states": schema.STATES,
        "actions": schema.ACTIONS,
        "observations": schema.OBSERVATIONS,
        "belief": schema.probabilities("The chance of each state, before anything else.", "states"),
        "transition": schema.probabilities(
            "transition[state][next] is the chance of that move before the signal comes. Leave it "
            "out if the state stays put.",
            "states",
            "states",
        ),
        "observation": schema.probabilities(
            "observation[state][signal] is the chance of that signal in that state.",
            "states",
            "observations",
        ),
        "observed": schema.item(
            "The signal that was seen. Leave it out to price the observation before it is made."
        ),
        "action_rewards": schema.rewards(
            "action_rewards[action][state] is what the action earns (or costs, with minimize) in "
            "that state, leaving out the cost of observing.",
            "actions",
            "states",
        ),
        "observation_cost": schema.number(
            "The price of observing, in the units of the rewards. It always counts against "
            "observing.",
            minimum=0,
            default=0,
        ),
        **schema.SCALE,
    },
    required=("belief", "observation", "action_rewards"),
)


@dataclass(frozen=True, eq=False)
class Problem:
    """The checked inputs. `rewards` has the user's sign."""

    states: Axis
    actions: Axis
    signals: Axis
    belief: Floats
    transition: Matrix | None
    observation: Matrix
    observed: int | None
    rewards: Floats
    cost: float
    scale: Scale


def read(fields: Fields) -> Problem:
    states, actions, signals = map(fields.axis, ("states", "actions", "observations"))
    problem = Problem(
        states,
        actions,
        signals,
        fields.distribution("belief", states),
        fields.probabilities("transition", states, states) if "transition" in fields else None,
        fields.probabilities("observation", states, signals),
        fields.item("observed", signals),
        fields.rewards("action_rewards", actions, states),
        fields.number("observation_cost"),
        fields.scale(),
    )
    if (cells := actions.size * signals.size) > MAX_DENSE_CELLS // 10:
        remedy = (
            f"The limit is {MAX_DENSE_CELLS // 10}. Merge signals that lead to the same action."
        )
        fields.refuse("observation", f"makes {cells} pairs of a signal and an action", remedy)
    fields.check()
    return problem
