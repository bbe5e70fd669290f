"""A classic MDP together with the words for its parts."""

from collections.abc import Sequence
from dataclasses import dataclass

from math_ai_agents.models.mdp import MDP


@dataclass(frozen=True, eq=False)
class Classic:
    """`states` and `actions` name the indices of `mdp`; `start` is a state, if one is marked."""

    mdp: MDP
    states: Sequence[str]
    actions: Sequence[str]
    start: int | None
