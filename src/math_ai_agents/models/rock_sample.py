"""RockSample(n, k), after Smith and Simmons (2004).

A rover on an n × n grid knows where it is and where k rocks lie, but not which of them are good.
Sampling a good rock pays 10 and uses it up; a bad one costs 10. Leaving to the east pays 10 and
ends the mission. Leaving any other way, or sampling bare ground, costs 100 and ends it too. A check
of a rock at distance d is right with probability (1 + 2^(−d / half_distance)) / 2.

State (x·n + y)·2^k + Σ_i 2^i·good_i has the rover on square (x, y); the last state is the end.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.pomdp import POMDP

MOVES = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
OBSERVATIONS = ("good", "bad")
PRIZE, CRASH = 10.0, -100.0

_SEVEN_BY_EIGHT = ((2, 0), (0, 1), (3, 1), (6, 3), (2, 4), (3, 4), (5, 5), (1, 6))


def rock_squares(size: int, rocks: int) -> Sequence[tuple[int, int]]:
    """The published squares for RockSample(7, 8). For any other, a fixed, even scatter."""
    if (size, rocks) == (7, 8):
        return _SEVEN_BY_EIGHT
    golden = (5**0.5 - 1) / 2
    free, squares = list(range(size * size)), []
    for rock in range(1, rocks + 1):
        squares.append(divmod(free.pop(int(rock * golden % 1 * len(free))), size))
    return squares


def rock_sample(
    size: int,
    squares: Sequence[tuple[int, int]],
    half_distance: float = 20.0,
    discount: float = 0.95,
) -> tuple[POMDP, Floats]:
    """The model, and the start: the middle of the west side, with each rock good at even odds.

    The actions are the four moves, a check of each rock, and sampling. Those that are not checks
    always read "good".
    """
    patterns = 2 ** len(squares)
    end = size * size * patterns
    here = np.arange(end)
    square, pattern = np.divmod(here, patterns)
    x, y = np.divmod(square, size)
    nothing = np.zeros(end)
    actions: list[tuple[Ints, Floats, Floats]] = []  # next state, reward, P("good" | next state)
    for right, up in MOVES.values():
        inside = (np.minimum(x + right, y + up) >= 0) & (np.maximum(x + right, y + up) < size)
        there = np.where(inside, here + (right * size + up) * patterns, end)
        actions.append((there, np.where(inside, 0, PRIZE if right == 1 else CRASH), nothing + 1))
    sampled, earned = np.full(end, end), np.full(end, CRASH)
    for rock, (rock_x, rock_y) in enumerate(squares):
        good, upon = pattern & 1 << rock, (x == rock_x) & (y == rock_y)
        clarity = 2 ** -np.minimum(np.hypot(x - rock_x, y - rock_y) / half_distance, 100)
        actions.append((here, nothing, (1 + np.where(good, clarity, -clarity)) / 2))
        sampled[upon], earned[upon] = (here - good)[upon], np.where(good, PRIZE, -PRIZE)[upon]
    actions.append((sampled, earned, nothing + 1))

    states = np.arange(end + 1)
    transition = tuple(
        csr_array((np.ones(end + 1), (states, np.append(there, end))), (end + 1, end + 1))
        for there, _, _ in actions
    )
    reads_good = [np.append(chance, 1.0) for _, _, chance in actions]
    observation = tuple(np.column_stack((chance, 1 - chance)) for chance in reads_good)
    reward = np.array([np.append(pay, 0.0) for _, pay, _ in actions])
    start = np.append(square == size // 2, False) / patterns
    return POMDP(transition, observation, reward, discount, states == end), start
