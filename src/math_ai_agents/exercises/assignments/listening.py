"""What the two assignments about the Tiger share."""

from typing import Any

from math_ai_agents.exercises.keys.choices import Options
from math_ai_agents.exercises.questions import Numbers

ACTIONS = Options(
    {
        "listen": ["Li", "poslouchat", "naslouchat"],
        "open-left": ["L", "left", "otevřít levé", "otevřít vlevo", "levé"],
        "open-right": ["R", "right", "otevřít pravé", "otevřít vpravo", "pravé"],
    }
)


def builtin(my: Numbers) -> dict[str, Any]:
    return {
        "builtin": "tiger",
        "accuracy": my.accuracy,
        "tiger_reward": my.tiger,
        "treasure_reward": my.treasure,
        "listen_reward": my.listen,
    }


def sure_after(accuracy: float, lead: int) -> float:
    """The belief in one side after that many more roars from it than from the other."""
    return 1 / (1 + ((1 - accuracy) / accuracy) ** lead)


def greedy_lead(my: Numbers) -> int | None:
    """The lead at which opening first beats one listen; None if that is a close call or past 4."""
    for lead in range(1, 5):
        belief = sure_after(my.accuracy, lead)
        margin = belief * my.treasure + (1 - belief) * my.tiger - my.listen
        if margin > -0.777:
            return lead if margin > 0.777 else None
    return None
