"""Write beliefs as mixtures of others, at which the value is known to be low.

The optimal value is convex and scales with the belief, so for any weights w_i ≥ 0

    b = Σ_i w_i b_i + rest, with rest ≥ 0   gives   V(b) ≤ Σ_i w_i V(b_i) + V(rest).

The best weights solve a linear program. The sawtooth rule (Hauskrecht, 2000) takes the one point
with the largest w_i × saving, where w_i = min over s of b(s) / b_i(s). Here that rule is applied
again to what is left. Its minimum is replaced by a soft one, which ranks all the points in one
matrix product; only the winner's weight is then worked out exactly.
"""

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.solvers.anytime.effort import Effort, pieces

PARTS = 3
# These keep the 16th powers within the range of a float.
_FAINT_POINT, _FAINT_BELIEF, _FAINT_SAVING, _RULED_OUT = 1e-6, 1e-10, 1e-3, 1e-17


def point_keys(points: Floats) -> Floats:
    """b_i(s)¹⁶. A chance above zero stays above zero, because it can rule the point out."""
    return _sixteenth_power(np.where(points > 0, np.maximum(points, _FAINT_POINT), 0))


def decompose(
    beliefs: Floats, points: Floats, keys: Floats, savings: Floats, effort: Effort
) -> tuple[Ints, Floats]:
    """Points and weights, each belief by part. `beliefs` is left holding the rests.

    `savings` says how far each point's value lies below the plane through the corners.
    """
    chosen, weights = np.zeros((len(beliefs), PARTS), np.intp), np.zeros((len(beliefs), PARTS))
    useful = np.flatnonzero(savings > _FAINT_SAVING * savings.max(initial=0))
    if not len(useful):
        return chosen, weights
    shares = savings[useful] / savings.max()
    keys = keys[useful] * (shares / _sixteenth_power(shares))[:, None]
    for piece in pieces(len(beliefs), max(len(useful) // 2, 10 * beliefs.shape[1])):
        rows = np.arange(len(beliefs))[piece]
        for part in range(PARTS):
            rest = beliefs[rows]
            floored = np.maximum(rest, _FAINT_BELIEF * (rest > 0)) + _RULED_OUT
            # Σ_s b_i¹⁶ / (saving × b)¹⁵ is least where w_i × saving is about the largest.
            best = useful[((floored / _sixteenth_power(floored)) @ keys.T).argmin(axis=1)]
            chosen[rows, part], weights[rows, part] = best, take_out(rest, points[best])
            beliefs[rows] = rest
            effort.spend(20, 12 * rest.size + len(rows) * len(keys) / 2, rest.size * len(keys))
            rows = rows[(weights[rows, part] > 1e-3) & (rest.sum(axis=1) > 1e-3)]
            if not len(rows):
                break
    return chosen, weights


def take_out(beliefs: Floats, points: Floats) -> Floats:
    """Subtract from each belief the largest multiple of its point that fits, and return those."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        weights: Floats = np.fmin.reduce(beliefs / points, axis=1)
    beliefs -= weights[:, None] * points
    np.maximum(beliefs, 0, out=beliefs)
    return weights


def _sixteenth_power(numbers: Floats) -> Floats:
    power = numbers * numbers
    for _ in range(3):
        power *= power
    return power
