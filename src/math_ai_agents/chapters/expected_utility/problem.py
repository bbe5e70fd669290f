"""Chapter 2's inputs."""

from dataclasses import dataclass

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields, Scale
from math_ai_agents.models.arrays import Floats
from math_ai_agents.report.wording import number
from math_ai_agents.solvers.utility import Exponential, Linear, Logarithmic, Power, Utility

_PARAMETERS = {
    "linear": (),
    "exponential": ("risk_tolerance",),
    "logarithmic": ("wealth",),
    "power": ("wealth", "exponent"),
}

SCHEMA = schema.record(
    {
        "states": schema.STATES,
        "actions": schema.ACTIONS,
        "belief": schema.probabilities("The chance of each state.", "states"),
        "action_rewards": schema.rewards(
            "action_rewards[action][state] is what the action earns (or costs, with minimize) in "
            "that state.",
            "actions",
            "states",
        ),
        "utility": schema.choice(
            "The attitude to risk. Linear is neutral; exponential needs risk_tolerance, "
            "logarithmic needs wealth, and power needs wealth and exponent.",
            *_PARAMETERS,
        ),
        "risk_tolerance": schema.number(
            "R in u(x) = R (1 - exp(-x / R)), in the units of the rewards. A small positive R is "
            "very averse to risk, a large one nearly neutral, and a negative one seeks risk."
        ),
        "wealth": schema.number(
            "What you own beforehand: w in u(x) = ln(w + x) or (w + x) ^ exponent. Costs are "
            "taken from it."
        ),
        "exponent": schema.number(
            "For power utility: below 1 avoids risk (0.5 is the square root), above 1 seeks it.",
            minimum=0.01,
            maximum=10,
        ),
        **schema.SCALE,
    },
    required=("belief", "action_rewards"),
)


@dataclass(frozen=True, eq=False)
class Problem:
    """The checked inputs. `rewards` has the user's sign, and `gains` is the one to maximise."""

    states: Axis
    actions: Axis
    belief: Floats
    rewards: Floats
    gains: Floats
    utility: Utility
    scale: Scale

    @property
    def neutral(self) -> bool:
        return isinstance(self.utility, Linear)


def read(fields: Fields) -> Problem:
    states, actions = fields.axis("states"), fields.axis("actions")
    belief = fields.distribution("belief", states)
    rewards, scale = fields.rewards("action_rewards", actions, states), fields.scale()
    utility = _utility(fields)
    fields.check()
    gains = scale.sign * rewards
    if isinstance(utility, Logarithmic | Power):
        left = utility.wealth + gains.min()
        if left < 0 or (left < 1e-100 and isinstance(utility, Logarithmic)):
            found = f"is {number(utility.wealth)}, so the worst outcome leaves {number(left)}"
            remedy = "This utility is not defined there. Give more wealth, or use exponential."
            raise fields.error("wealth", found, remedy)
    return Problem(states, actions, belief, rewards, gains, utility, scale)


def _utility(fields: Fields) -> Utility:
    kind = fields.choice("utility")
    tolerance, wealth, exponent = map(
        fields.number, keys := ("risk_tolerance", "wealth", "exponent")
    )
    for key in keys if kind else ():
        if key in _PARAMETERS[kind] and key not in fields:
            fields.refuse(key, "is missing", f"Add it: {kind} utility needs it.")
        elif key in fields and key not in _PARAMETERS[kind]:
            users = " or ".join(f'"{name}"' for name, used in _PARAMETERS.items() if key in used)
            remedy = f'Set "utility" to {users}, or remove it.'
            fields.refuse(key, f"plays no part in {kind} utility", remedy)
    if kind == "exponential" and abs(tolerance) < 1e-100 and not fields.faults:
        remedy = "Write a positive number to avoid risk, or a negative one to seek it."
        fields.refuse("risk_tolerance", f"found {number(tolerance)}", remedy)
    utilities: dict[str, Utility] = {
        "exponential": Exponential(tolerance),
        "logarithmic": Logarithmic(wealth),
        "power": Power(wealth, exponent),
    }
    return utilities.get(kind, Linear())
