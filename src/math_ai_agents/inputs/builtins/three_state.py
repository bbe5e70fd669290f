"""The parameters of the built-in three-state problem."""

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.named import Builtin, Named
lazy from math_ai_agents.models.mdp import MDP
lazy from math_ai_agents.models.three_state import three_state


def _build(fields: Fields) -> Named[MDP]:
    rewards = fields.number("reward_1"), fields.number("reward_2")
    swap, leave, discount = map(fields.number, ("swap", "leave", "discount"))
    fields.check()
    if "discount" not in fields:
        fields.notes.append("The discount is 1, as in the classic problem.")
    classic = three_state(rewards, swap, leave, discount)
    return Named(classic.mdp, Axis("states", classic.states), Axis("actions", classic.actions))


THREE_STATE = Builtin(
    "three-state",
    'States "1" and "2" charge for each step, and "3" ends. Action a swaps, and b tries to leave.',
    {
        "reward_1": schema.number("The reward for each step in state 1.", default=-1),
        "reward_2": schema.number("The reward for each step in state 2.", default=-2),
        "swap": schema.fraction("The chance that action a swaps states 1 and 2.", default=0.8),
        "leave": schema.fraction("The chance that action b leads to state 3.", default=0.1),
        "discount": schema.discount(default=1),
    },
    _build,
)
