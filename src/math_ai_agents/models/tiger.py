"""The Tiger problem of Cassandra, Kaelbling and Littman (1994), repeated or played once.

A tiger waits behind one of two doors. Listening costs a little and points to the right door with
probability `accuracy`. Opening the tiger's door costs a lot; opening the other one pays.
"""

import numpy as np

from math_ai_agents.models.pomdp import POMDP

STATES = ("tiger-left", "tiger-right")
STATES_ONCE = (*STATES, "finished")
ACTIONS = ("listen", "open-left", "open-right")
OBSERVATIONS = ("hear-left", "hear-right")
LISTEN, OPEN_LEFT, OPEN_RIGHT = range(3)


def tiger(
    accuracy: float = 0.85,
    discount: float = 0.95,
    *,
    listen_reward: float = -1.0,
    tiger_reward: float = -100.0,
    treasure_reward: float = 10.0,
    once: bool = False,
) -> POMDP:
    """Opening a door hides the tiger afresh or, with `once`, leads to a terminal third state."""
    hearing = np.array([[accuracy, 1 - accuracy], [1 - accuracy, accuracy]], dtype=float)
    reward = np.array(
        [
            [listen_reward, listen_reward],
            [tiger_reward, treasure_reward],
            [treasure_reward, tiger_reward],
        ],
        dtype=float,
    )
    if once:
        hearing = np.vstack([hearing, [0.5, 0.5]])
        reward = np.column_stack([reward, np.zeros(3)])
    n_states = len(hearing)
    opening = np.tile([0.0, 0.0, 1.0] if once else [0.5, 0.5], (n_states, 1))
    noise = np.full((n_states, 2), 0.5)
    return POMDP(
        transition=(np.eye(n_states), opening, opening),
        observation=(hearing, noise, noise),
        reward=reward,
        discount=float(discount),
        terminal=np.arange(n_states) == 2,
    )
