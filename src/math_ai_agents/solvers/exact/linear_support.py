"""An exact backup for a handful of states, by Cheng's linear support (1988).

The next value function is convex, and its best plan at any one belief is cheap to find. So collect
the best plans at a few beliefs and look at the corners of their envelope. Between corners the
envelope is flat, so if no plan beats it at a corner, none beats it anywhere. Otherwise add the
plans that do, and look again. The corners multiply quickly with the number of states.
"""

from functools import cache
from typing import Any

import numpy as np
lazy from scipy.spatial import HalfspaceIntersection, QhullError

from math_ai_agents.models.arrays import Bools, Floats, Ints
from math_ai_agents.solvers.budget import Budget, blocks
from math_ai_agents.solvers.exact.alpha_vectors import ValueFunction
from math_ai_agents.solvers.exact.pruning import distinct_winners, heights, nudged, value_scale

# Beside a plan that is this many times worse than the envelope, corners lose too many digits.
STEEPEST = 1e4


class PointBackup:
    """The best plan at any given belief, in units in which each state's values are about 1.

    Attributes:
        scale: Those units, by state.
        reward: What is earned whichever successors are chosen, action by state.
        action, observation: The pairs after which the choice of successor matters.
        futures: Their projections, pair by state by old plan.
    """

    def __init__(self, reward: Floats, projections: Floats, hints: Floats, budget: Budget) -> None:
        """`projections` is action by observation by state by old plan."""
        self.budget, self.n_observations = budget, projections.shape[1]
        matters = (projections != projections[..., :1]).any(axis=(2, 3))
        self.action, self.observation = np.nonzero(matters)
        self.futures = projections[matters]
        self.reward = reward + np.einsum("aos,ao->as", projections[..., 0], ~matters)
        self.pairs_of = (np.arange(len(reward))[:, None] == self.action).astype(float)

        uniform = np.full((1, reward.shape[1]), 1 / reward.shape[1])
        self.scale = value_scale(self.best_plans(np.concatenate((uniform, hints[:8])))[0])
        self.reward /= self.scale
        self.futures /= self.scale[:, None]

    def best_values(self, beliefs: Floats) -> Floats:
        values = np.empty(len(beliefs))
        for block in blocks(len(beliefs), self.futures[:, 0].size + len(self.reward)):
            self.budget.check()
            future = (self.futures.swapaxes(1, 2) @ beliefs[block].T).max(axis=1)
            values[block] = (self.reward @ beliefs[block].T + self.pairs_of @ future).max(axis=0)
        return values

    def best_plans(self, beliefs: Floats) -> tuple[Floats, Ints, Ints]:
        """The vector, first action and successors of the best plan at each belief."""
        self.budget.check(len(beliefs) * (self.n_observations + 2 * beliefs.shape[1]))
        vectors, actions = np.empty(beliefs.shape), np.empty(len(beliefs), np.intp)
        successors = np.zeros((len(beliefs), self.n_observations), np.intp)
        for block in blocks(len(beliefs), self.futures[:, 0].size + len(self.reward)):
            self.budget.check()
            values = beliefs[block] @ self.futures
            best = values.argmax(axis=2)
            future = values[np.arange(len(best))[:, None], np.arange(best.shape[1]), best]
            actions[block] = (self.reward @ beliefs[block].T + self.pairs_of @ future).argmax(
                axis=0
            )
            pair, belief = np.nonzero(self.action[:, None] == actions[block])
            successors[block][belief, self.observation[pair]] = best[pair, belief]
            vectors[block] = self.reward[actions[block]]
            np.add.at(vectors[block], belief, self.futures[pair, :, best[pair, belief]])
        return vectors, actions, successors


def linear_support(
    point_backup: PointBackup, hints: Floats, precision: float
) -> ValueFunction | None:
    """The plans that form the next envelope, or None if rounding hides its corners.

    `hints` are beliefs to start from.
    """
    budget, scale, n_states = point_backup.budget, point_backup.scale, hints.shape[1]
    steepness = np.abs(point_backup.futures).max(initial=1) + np.abs(point_backup.reward).max()
    if steepness > STEEPEST:
        return None
    hints = nudged(hints * scale, 0)
    beliefs = nudged(np.concatenate((hints, np.eye(n_states))), 1e-6 / steepness)
    found: list[list[Any]] = []
    corners, targets = np.empty((0, n_states)), np.empty(0)
    while len(found) < 50:
        plans = point_backup.best_plans(beliefs)
        new = distinct_winners(plans[0], beliefs, precision, budget)
        found.append([part[new] for part in (*plans, beliefs)])
        vectors, actions, successors, witnesses = map(np.concatenate, zip(*found, strict=True))

        budget.check(len(vectors) * 5**n_states)
        try:
            standing, fresh = _new_corners(vectors, len(new), corners, 1e-12 * steepness, budget)
        except ArithmeticError:
            return None
        corners = np.concatenate((corners[standing], fresh))
        targets = np.append(targets[standing], point_backup.best_values(fresh))
        gains = targets - heights(vectors, corners, budget)
        rising = gains > precision
        if not rising.any():
            witnesses = nudged(_centres(vectors, corners, witnesses) / scale, 0)
            loss = float(gains.max(initial=0) * scale.max())
            return ValueFunction(vectors * scale, actions, successors, witnesses, loss)
        beliefs = nudged(corners[rising], np.minimum(gains[rising, None] / 16, 1e-6) / steepness)
    return None


def _new_corners(
    vectors: Floats, n_new: int, corners: Floats, slack: float, budget: Budget
) -> tuple[Bools, Floats]:
    """Which old corners still stand once the last `n_new` vectors join, and the corners they add.

    Only the old vectors that meet at a corner now covered can border on a new one.
    """
    old, new = vectors[:-n_new], vectors[-n_new:]
    if not len(old):
        return np.zeros(0, bool), envelope_vertices(new)
    top = heights(old, corners, budget)
    covered_by = heights(new, corners, budget) - top
    touched = np.flatnonzero(covered_by > -slack)
    borders = np.zeros(len(old), bool)
    for block in blocks(len(touched), len(old)):
        budget.check()
        borders |= (old @ corners[touched[block]].T > top[touched[block]] - slack).any(axis=1)
    nearby = np.concatenate((old[borders], new))
    fresh = envelope_vertices(nearby)
    on_new = heights(new, fresh, budget) > heights(nearby, fresh, budget) - slack
    return covered_by < slack, fresh[on_new]


def _centres(vectors: Floats, corners: Floats, witnesses: Floats) -> Floats:
    """Witnesses moved to the middle of their regions, where they outlast a backup more often."""
    totals = witnesses.copy()
    for block in blocks(len(corners), len(vectors)):
        values = vectors @ corners[block].T
        totals += (values >= values.max(axis=0) - 1e-14) @ corners[block]
    return nudged(totals, 0.0)


def envelope_vertices(vectors: Floats) -> Floats:
    """The beliefs under the envelope's vertices. The values are about 1 in size."""
    n = vectors.shape[1]
    if len(vectors) == 1:
        return np.eye(n)
    # A point is a belief, less its last probability, and a height. A row (a, c): a·point + c ≤ 0.
    faces, inside = _box(n)
    vectors = vectors - vectors.max(axis=0)
    above = np.full((len(vectors), n + 1), -1.0)
    above[:, : n - 1], above[:, n] = vectors[:, :-1] - vectors[:, -1:], vectors[:, -1]
    try:
        points = HalfspaceIntersection(np.concatenate((above, faces)), inside).intersections
    except QhullError as error:
        raise ArithmeticError("rounding hides the corners") from error
    points[:, -1] = 1 - points[:, :-1].sum(axis=1)
    return nudged(points, 0.0)


@cache
def _box(n: int) -> tuple[Floats, Floats]:
    """The walls of the belief simplex, a lid above all plans, and a point between them."""
    faces = np.diag([*[-1.0] * (n - 1), 1.0, 0.0])
    faces[n - 1, n] = -2
    faces[n, : n - 1], faces[n, n] = 1, -1
    return faces, np.append(np.full(n - 1, 1 / n), 1.0)
