"""The classic problems that a `model` can name. Each has a file here and a line below."""

from typing import TYPE_CHECKING

from math_ai_agents.inputs.named import Builtin

if TYPE_CHECKING:
    from math_ai_agents.models.mdp import MDP
    from math_ai_agents.models.pomdp import POMDP

from math_ai_agents.inputs.builtins.corridor import CORRIDOR
from math_ai_agents.inputs.builtins.grid import GRID
from math_ai_agents.inputs.builtins.maze import MAZE
from math_ai_agents.inputs.builtins.rock_sample import ROCK_SAMPLE
from math_ai_agents.inputs.builtins.three_state import THREE_STATE
from math_ai_agents.inputs.builtins.tiger import TIGER

MDPS: "list[Builtin[MDP]]" = [
    GRID,
    THREE_STATE,
]

POMDPS: "list[Builtin[POMDP]]" = [
    TIGER,
    CORRIDOR,
    MAZE,
    ROCK_SAMPLE,
]
