"""The three-state problem, from the exercises of Jiří Kléma's course A4B33ZUI, CTU Prague."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from math_ai_agents.models.classic import Classic
from math_ai_agents.models.mdp import MDP


def three_state(
    rewards: Sequence[float] = (-1.0, -2.0),
    swap: float = 0.8,
    leave: float = 0.1,
    discount: float = 1.0,
) -> Classic:
    """States 1 and 2 pay `rewards` at each step, and state 3 ends the process.

    Action a swaps states 1 and 2 with probability `swap`. Action b leads to state 3 with
    probability `leave`. Otherwise the state stays as it is.
    """
    transition = [
        [1 - swap, swap, 0.0],
        [1 - leave, 0.0, leave],
        [swap, 1 - swap, 0.0],
        [0.0, 1 - leave, leave],
    ]
    mdp = MDP(
        state=np.array([0, 0, 1, 1]),
        action=np.array([0, 1, 0, 1]),
        transition=csr_array(np.array(transition)),
        reward=np.repeat(np.array(rewards, dtype=float), 2),
        discount=discount,
    )
    return Classic(mdp, states=("1", "2", "3"), actions=("a", "b"), start=None)
