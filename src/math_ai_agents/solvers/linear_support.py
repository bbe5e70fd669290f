"""An exact backup for a handful of states, by Cheng's linear support (1988).

The next value function is convex, and its best plan at any one belief is cheap to find. So collect
the best plans at a few beliefs and look at the corners of their envelope. Between corners the
envelope is flat, so if no plan beats it at a corner, none beats it anywhere. Otherwise add the
plans that do, and look again. The corners multiply quickly with the number of states.
"""

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.solvers.alpha_vectors import ValueFunction
from math_ai_agents.solvers.budget import Budget
from math_ai_agents.solvers.pruning import blocks, distinct_winners, nudged, value_scale


def linear_support(
    reward: Floats, projections: Floats, hints: Floats, budget: Budget, precision: float
) -> ValueFunction | None:
    """The plans that form the next envelope, or None if rounding hides its corners.

    `reward` is action by state and `projections` is action by observation by state by old plan.
    `hints` are beliefs to start from.
    """
    n_states = reward.shape[1]
    trials = np.concatenate((hints, np.eye(n_states)))
    scale = value_scale(_best_plans(reward, projections, trials[-n_states - 1 :], budget)[0])
    reward, projections = reward / scale, projections / scale[:, None]
    steepness = max(1.0, np.abs(reward).max(), np.abs(projections).max())
    beliefs = nudged(trials * (scale / scale.max()), 1e-6 / steepness)
    found = []
    while True:
        plans = _best_plans(reward, projections, beliefs, budget)
        new = distinct_winners(plans[0], beliefs, precision, budget)
        found.append([part[new] for part in (*plans, beliefs)])
        vectors, actions, successors, witnesses = map(np.concatenate, zip(*found, strict=True))

        budget.check(len(vectors) * 5**n_states)
        corners = _corners(vectors)
        if corners is None or len(found) > 50:
            return None
        gains = np.empty(len(corners))
        for block in blocks(len(corners), projections.size // n_states + len(vectors)):
            budget.check()
            at = corners[block].T
            future = (projections.swapaxes(2, 3) @ at).max(axis=2).sum(axis=1)
            gains[block] = (reward @ at + future).max(axis=0) - (vectors @ at).max(axis=0)
        rising = gains > precision
        if not rising.any():
            loss = max(0.0, float(gains.max() * scale.max()))
            witnesses = nudged(witnesses * (scale.min() / scale), 0.0)
            return ValueFunction(vectors * scale, actions, successors, witnesses, loss)
        beliefs = nudged(corners[rising], np.minimum(gains[rising, None] / 16, 1e-6) / steepness)


def _best_plans(
    reward: Floats, projections: Floats, beliefs: Floats, budget: Budget
) -> tuple[Floats, Ints, Ints]:
    """The vector, first action and successors of the best plan at each belief."""
    n_observations, n_states = projections.shape[1:3]
    budget.check(len(beliefs) * n_observations * (n_states + 1))
    actions = np.empty(len(beliefs), np.intp)
    successors = np.empty((len(beliefs), n_observations), np.intp)
    for block in blocks(len(beliefs), projections.size // n_states):
        budget.check()
        values = beliefs[block] @ projections
        best = values.argmax(axis=3)
        future = np.take_along_axis(values, best[..., None], axis=3).sum(axis=(1, 3))
        actions[block] = (reward @ beliefs[block].T + future).argmax(axis=0)
        successors[block] = best[actions[block], :, np.arange(best.shape[2])]
    futures = projections[actions[:, None], np.arange(n_observations), :, successors]
    return reward[actions] + futures.sum(axis=1), actions, successors


def _corners(vectors: Floats) -> Floats | None:
    """The beliefs under the envelope's vertices, or None if Qhull cannot resolve them."""
    n = vectors.shape[1]
    if len(vectors) == 1:
        return np.eye(n)
    # SciPy's geometry is slow to import, and two-state problems never need it.
    from scipy.spatial import HalfspaceIntersection, QhullError

    # A point is a height above a belief whose last probability is left implicit. Each row (a, c)
    # below says a·point + c ≤ 0: above each plan, inside the belief simplex, and under a lid.
    vectors = vectors - vectors.max(axis=0)
    above = np.column_stack((np.vstack((vectors, -np.eye(n))), np.zeros(len(vectors) + n)))
    above[: len(vectors), n] = -1
    halfspaces = np.column_stack((above[:, : n - 1] - above[:, [n - 1]], above[:, [n, n - 1]]))
    lid = np.append(np.zeros(n - 1), (1.0, -2.0))
    inside = np.append(np.full(n - 1, 1 / n), 1.0)
    try:
        points = HalfspaceIntersection(np.vstack((halfspaces, lid)), inside).intersections
    except QhullError:
        return None
    points[:, -1] = 1 - points[:, :-1].sum(axis=1)
    return nudged(points, 0.0)
