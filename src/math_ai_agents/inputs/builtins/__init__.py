"""The classic problems that a `model` can name. Each has a file here and a line below."""

from math_ai_agents.inputs.builtins.corridor import CORRIDOR
from math_ai_agents.inputs.builtins.grid import GRID
from math_ai_agents.inputs.builtins.maze import MAZE
from math_ai_agents.inputs.builtins.rock_sample import ROCK_SAMPLE
from math_ai_agents.inputs.builtins.three_state import THREE_STATE
from math_ai_agents.inputs.builtins.tiger import TIGER
from math_ai_agents.inputs.named import Builtin
lazy from math_ai_agents.models.mdp import MDP
lazy from math_ai_agents.models.pomdp import POMDP

MDPS: list[Builtin[MDP]] = [
    GRID,
    THREE_STATE,
]

POMDPS: list[Builtin[POMDP]] = [
    TIGER,
    CORRIDOR,
    MAZE,
    ROCK_SAMPLE,
]
