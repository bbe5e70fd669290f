"""Random choices that come out the same on the student's machine and on the instructor's."""

import json
from collections.abc import Sequence
from itertools import cycle
from random import Random

import numpy as np

from math_ai_agents.models.arrays import Floats


class Dice:
    """Built on `Random.random` alone, the one stream that Python promises never to change."""

    def __init__(self, *seed: str) -> None:
        self._random = Random(json.dumps(seed)).random
        self._turns = cycle([True, False])

    def alternate(self) -> bool:
        """True and False by turns, where leaving both to chance could miss one."""
        return next(self._turns)

    def pick[Item](self, options: Sequence[Item]) -> Item:
        return options[int(self._random() * len(options))]

    def percent(self, low: int, high: int, step: int = 5) -> float:
        """A probability from `low` to `high` per cent."""
        return self.pick(range(low, high + 1, step)) / 100

    def uniform(self, low: float, high: float, *shape: int) -> Floats:
        draws = [self._random() for _ in range(int(np.prod(shape)))]
        return np.asarray(low + (high - low) * np.reshape(draws, shape))

    def distributions(self, *shape: int) -> Floats:
        """Uneven positive numbers that sum to 1 along the last axis."""
        weights = self.uniform(0.2, 1, *shape) ** 2
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
