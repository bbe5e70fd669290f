"""The parameters of the built-in Tiger."""

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.named import Builtin, Named
from math_ai_agents.models import tiger
from math_ai_agents.models.pomdp import POMDP

_REWARDS = {
    "listen_reward": schema.number("The reward for listening.", default=-1),
    "tiger_reward": schema.number("The reward for opening the tiger's door.", default=-100),
    "treasure_reward": schema.number("The reward for opening the other door.", default=10),
}


def _build(fields: Fields) -> Named[POMDP]:
    accuracy, once = fields.number("accuracy"), fields.flag("once")
    discount = 1.0 if once and "discount" not in fields else fields.number("discount")
    rewards = {key: fields.number(key) for key in _REWARDS}
    fields.check()
    if "discount" not in fields:
        fields.notes.append(f"The discount is {discount:g}, as in the classic problem.")
    return Named(
        tiger.tiger(accuracy, discount, once=once, **rewards),
        Axis("states", tiger.STATES_ONCE if once else tiger.STATES),
        Axis("actions", tiger.ACTIONS),
        Axis("observations", tiger.OBSERVATIONS),
    )


TIGER = Builtin(
    "tiger",
    "A tiger waits behind one of two doors. Listen, or open one.",
    {
        "accuracy": schema.fraction(
            "The chance of hearing the tiger on its true side.", default=0.85
        ),
        "discount": schema.fraction(
            "What a reward is worth one step later. With `once`, the default is 1.", default=0.95
        ),
        "once": schema.flag("Whether opening a door ends the game.", default=False),
        **_REWARDS,
    },
    _build,
)
