"""One step of exact value iteration for a POMDP, by incremental pruning.

    V'(b) = max over actions a of [ b·r_a + Σ_o max over plans k of b·g[a, o, :, k] ]

where g holds the projections of the old plans. A new plan picks an action and one old plan for each
observation. Rather than list every combination, add one observation at a time and prune as the set
grows (Cassandra, Littman and Zhang, 1997). Two states, and a handful of states, each have a quicker
way to the same result.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats, Ints
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.budget import BLOCK, Budget
from math_ai_agents.solvers.exact.alpha_vectors import (
    NO_PLAN,
    ValueFunction,
    envelope_corners,
    live_states,
    possible_observations,
    project,
)
from math_ai_agents.solvers.exact.linear_support import PointBackup, linear_support
from math_ai_agents.solvers.exact.pruning import PRECISION, prune

# Pruning has a fixed cost. Up to this many plans, it is cheaper to leave them all to the last one.
FEW_PLANS = 200
# Up to this many states, the corners of an envelope are few enough to visit.
FEW_STATES = 5


@dataclass(frozen=True, eq=False)
class _Plans:
    """Plans that share a first action: vectors, successors, and the value lost by pruning them."""

    vectors: Floats
    successors: Ints
    loss: float = 0.0


class Backup:
    """The Bellman operator of one POMDP: call it with a pruned value function to get the next."""

    def __init__(
        self, pomdp: POMDP, budget: Budget | None = None, precision: float = PRECISION
    ) -> None:
        self.pomdp, self.budget, self.precision = pomdp, budget or Budget(), precision
        # Every vector is 0 where the episode is over, so those states are left out of the work.
        self.live = live_states(pomdp)
        self.reward = pomdp.reward[:, self.live]
        self.budget.check(3 * pomdp.n_actions * pomdp.n_observations * pomdp.n_states)
        self.possible = possible_observations(pomdp)
        # The beliefs that mattered at each stage of the last backup are likely to matter again.
        self.witnesses: dict[object, Floats] = {}

    def __call__(self, future: ValueFunction) -> ValueFunction:
        pomdp, n_live = self.pomdp, self.reward.shape[1]
        self.budget.check(3 * self.possible.size * future.vectors.size)
        hints = future.witnesses[:, self.live]
        if n_live == 2:
            projections = self._steps @ (pomdp.discount * future.vectors[:, self.live].T)
            plans = self._best_of(self._plans_on_a_line(projections, future), hints)
        else:
            plans = self._search(project(pomdp, future.vectors)[:, :, self.live], hints)

        vectors, witnesses = np.zeros((2, len(plans), pomdp.n_states))
        vectors[:, self.live], witnesses[:, self.live] = plans.vectors, plans.witnesses
        successors = np.where(self.possible[plans.actions], plans.successors, NO_PLAN)
        error_bound = pomdp.discount * future.error_bound + plans.error_bound
        return ValueFunction(vectors, plans.actions, successors, witnesses, error_bound)

    def _search(self, projections: Floats, hints: Floats) -> ValueFunction:
        n_live, n_plans = projections.shape[2:]
        point_backup = PointBackup(self.reward, projections, hints, self.budget)
        plans = None
        if 2 < n_live <= FEW_STATES and n_plans > 1:
            plans = linear_support(point_backup, self._leading_to(hints), self.precision)
        return plans or self._prune_incrementally(projections, hints, point_backup.scale)

    def _leading_to(self, beliefs: Floats) -> Floats:
        """These beliefs, and those from which one action and observation would lead to them."""
        earlier = (beliefs @ self._steps_back).reshape(-1, beliefs.shape[1])
        possible = earlier.min(axis=1) > -0.2 * earlier.max(axis=1)
        return np.concatenate((beliefs, earlier[possible][: 8 * len(beliefs)]))

    @cached_property
    def _steps(self) -> Floats:
        """P(next state, observation | state, action): action by observation by state by next."""
        corners = 1.0 * (np.flatnonzero(self.live)[:, None] == np.arange(len(self.live)))
        return project(replace(self.pomdp, discount=1.0), corners)[:, :, self.live]

    @cached_property
    def _steps_back(self) -> Floats:
        """The belief updates, inverted as far as they can be. One that forgets all is left out."""
        steps = self._steps.reshape(-1, *self._steps.shape[2:])
        return np.asarray(np.linalg.pinv(steps[np.linalg.matrix_rank(steps) > 1], 1e-9))

    def _best_of(
        self, by_action: list[_Plans], hints: Floats, scale: Floats | None = None
    ) -> ValueFunction:
        sizes = [len(plans.vectors) for plans in by_action]
        self._make_room(sum(sizes))
        candidates = np.concatenate([plans.vectors for plans in by_action])
        pruned = prune(candidates, hints, self.budget, self.precision, scale)
        return ValueFunction(
            candidates[pruned.kept],
            np.repeat(np.arange(len(sizes)), sizes)[pruned.kept],
            np.concatenate([plans.successors for plans in by_action])[pruned.kept],
            pruned.witnesses,
            pruned.loss + max(plans.loss for plans in by_action),
        )

    def _prune_incrementally(
        self, projections: Floats, hints: Floats, scale: Floats
    ) -> ValueFunction:
        useful = _not_plainly_dominated(projections)
        # An observation that leaves no choice adds the same to every plan.
        first, counts = useful.argmax(axis=2), useful.sum(axis=2)
        fixed = useful & (counts == 1)[:, :, None]
        common = self.reward + np.einsum("aosk,aok->as", projections, fixed)
        by_action = []
        for action, row in enumerate(counts.tolist()):
            options = {o: useful[action, o].nonzero()[0] for o, n in enumerate(row) if n > 1}
            start = _Plans(common[action, None], first[action, None])
            by_action.append(
                self._branch(action, start, projections[action], options, hints, scale)
            )
        return self._best_of(by_action, hints, scale)

    def _plans_on_a_line(self, projections: Floats, future: ValueFunction) -> list[_Plans]:
        """With two states, the best successors change only where neighbouring projections cross.

        So take a belief between each two crossings, update it, and look up the old plan whose
        interval it lands in. Beliefs are given by their odds, which keep their digits at both ends.
        """
        n_actions, n_observations, _, n_plans = projections.shape
        self.budget.check(7 * n_actions * n_observations**2 * n_plans)
        step = projections[..., 1:] - projections[..., :-1]
        corners = envelope_corners(future.vectors[:, self.live])[1:-1]
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            odds = (-step[:, :, 0] / step[:, :, 1]).reshape(n_actions, -1)
            # Where two never cross, a cut at even odds does no harm and keeps the rows one length.
            edges = np.ones((n_actions, odds.shape[1] + 2))
            np.copyto(edges[:, 1:-1], odds, where=(odds > 1e-100) & (odds < 1e100))
            edges[:, 0], edges[:, -1] = edges.min(axis=1) / 4, edges.max(axis=1) * 4
            edges.sort()
            between = np.sqrt(edges[:, 1:] * edges[:, :-1])[:, :, None, None]
            updated = self._steps[:, None, :, 0] + self._steps[:, None, :, 1] * between
            bends = corners[:, 1] / corners[:, 0]
            successors = bends.searchsorted(updated[..., 1] / updated[..., 0])
        actions, observations = np.arange(n_actions)[:, None, None], np.arange(n_observations)
        futures = projections[actions, observations, :, successors].sum(axis=2)
        return list(map(_Plans, self.reward[:, None] + futures, successors, strict=True))

    def _branch(
        self,
        action: int,
        start: _Plans,
        projections: Floats,
        options: dict[int, Ints],
        hints: Floats,
        scale: Floats,
    ) -> _Plans:
        """Extend a plan by the `options` for each observation, in every way that can matter."""
        vectors, successors, loss = start.vectors, start.successors, 0.0

        def best(candidates: Floats, stage: object) -> Ints:
            nonlocal loss
            trials = np.concatenate((self.witnesses.get((action, stage), hints[:0]), hints))
            pruned = prune(candidates, trials, self.budget, self.precision, scale)
            self.witnesses[action, stage] = pruned.witnesses
            loss += pruned.loss
            return pruned.kept

        if math.prod(map(len, options.values())) > FEW_PLANS:
            options = {o: old[best(projections[o].T[old], o)] for o, old in options.items()}
        for added, observation in enumerate(sorted(options, key=lambda o: len(options[o]))):
            old = options[observation]
            if added > 1 and len(vectors) > 8 and len(vectors) * len(old) > FEW_PLANS:
                kept = best(vectors, -added)
                vectors, successors = vectors[kept], successors[kept]
            self._make_room(len(vectors) * len(old))
            vectors = (vectors[:, None] + projections[observation].T[old]).reshape(
                -1, vectors.shape[1]
            )
            successors = successors.repeat(len(old), axis=0)
            successors.reshape(-1, len(old), len(projections))[:, :, observation] = old
        return _Plans(vectors, successors, loss)

    def _make_room(self, n_plans: int) -> None:
        self.budget.check(n_plans * (5 * self.reward.shape[1] + 2 * self.pomdp.n_observations))


def _not_plainly_dominated(projections: Floats) -> Bools:
    """Which projections no other beats or earlier one equals in every state, if quick to tell."""
    n_plans = projections.shape[-1]
    if projections.size * n_plans > 20 * BLOCK:
        differs = (projections != projections[..., :1]).any(axis=2)
        return np.asarray(differs | (np.arange(n_plans) == 0))
    # With the plans on the outer axes, NumPy's inner loops are long.
    by_state = np.ascontiguousarray(projections.transpose(2, 3, 0, 1))
    covers = np.asarray((by_state[:, :, None] >= by_state[:, None, :]).all(axis=0))
    not_later = np.tri(n_plans, dtype=bool)[:, :, None, None]
    beats = covers & ~(covers.transpose(1, 0, 2, 3) & not_later)
    return np.asarray(~beats.any(axis=0)).transpose(1, 2, 0)
