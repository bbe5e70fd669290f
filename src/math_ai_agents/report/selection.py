"""Which of many items a table or a figure shows. Each function gives indices in rising order."""

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints


def largest(weights: Floats, most: int) -> Ints:
    """The items with the largest weights. Of tied ones, the first."""
    return np.sort(np.argsort(-weights, kind="stable")[:most])


def evenly_spaced(count: int, most: int) -> Ints:
    """The first of `count` items, the last, and others at even steps between them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
