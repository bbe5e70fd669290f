"""The classic problems that a `model` can name. Each has a file here and a line below."""

from typing import TYPE_CHECKING

from math_ai_agents.inputs.named import Builtin

if TYPE_CHECKING:
    from math_ai_agents.models.mdp import MDP
    from math_ai_agents.models.pomdp import POMDP

from math_ai_agents.inputs.builtins.tiger import TIGER

MDPS: "list[Builtin[MDP]]" = []

POMDPS: "list[Builtin[POMDP]]" = [
    TIGER,
]
