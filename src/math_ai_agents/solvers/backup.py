"""One step of exact value iteration for a POMDP, by incremental pruning.

    V'(b) = max over actions a of [ b·r_a + Σ_o max over plans k of b·g[a, o, :, k] ]

where g holds the projections of the old plans. A new plan picks an action and one old plan for each
observation. Rather than list every combination, add one observation at a time and prune as the set
grows (Cassandra, Littman and Zhang, 1997).
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats, Ints
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.alpha_vectors import (
    NO_PLAN,
    ValueFunction,
    crossings,
    live_states,
    project,
)
from math_ai_agents.solvers.budget import Budget
from math_ai_agents.solvers.pruning import BLOCK, PRECISION, prune

# Pruning has a fixed cost. Up to this many plans, it is cheaper to leave them all to the last one.
FEW_PLANS = 200


@dataclass(frozen=True, eq=False)
class _Plans:
    """Plans that share a first action: vectors, successors, and the value lost by pruning them."""

    vectors: Floats
    successors: Ints
    loss: float = 0.0


class Backup:
    """The Bellman operator of one POMDP: call it with a value function to get the next."""

    def __init__(
        self, pomdp: POMDP, budget: Budget | None = None, precision: float = PRECISION
    ) -> None:
        self.pomdp, self.budget, self.precision = pomdp, budget or Budget(), precision
        # Every vector is 0 where the episode is over, so those states are left out of the work.
        self.live = live_states(pomdp)
        self.reward = pomdp.reward[:, self.live]
        self.budget.check(3 * pomdp.n_actions * pomdp.n_observations * pomdp.n_states)
        reach = project(replace(pomdp, discount=1.0), self.live[None, :].astype(float))
        self.possible: Bools = reach[:, :, self.live, 0].any(axis=2)

    def __call__(self, future: ValueFunction) -> ValueFunction:
        pomdp = self.pomdp
        self.budget.check(3 * self.possible.size * future.vectors.size)
        projections = project(pomdp, future.vectors)[:, :, self.live]
        hints = future.witnesses[:, self.live]
        if self.reward.shape[1] == 2 and projections.size**2 < 100 * BLOCK:
            by_action = self._plans_on_a_line(projections)
        else:
            useful = _not_plainly_dominated(projections)
            by_action = [
                self._plans_for(action, projections[action], useful[action], hints)
                for action in range(pomdp.n_actions)
            ]
        sizes = [len(plans.vectors) for plans in by_action]
        self._make_room(sum(sizes))
        candidates = np.concatenate([plans.vectors for plans in by_action])
        pruned = prune(candidates, hints, self.budget, self.precision)

        actions = np.repeat(np.arange(pomdp.n_actions), sizes)[pruned.kept]
        successors = np.concatenate([plans.successors for plans in by_action])[pruned.kept]
        vectors, witnesses = np.zeros((2, len(actions), pomdp.n_states))
        vectors[:, self.live], witnesses[:, self.live] = candidates[pruned.kept], pruned.witnesses
        loss = pruned.loss + max(plans.loss for plans in by_action)
        return ValueFunction(
            vectors,
            actions,
            np.where(self.possible[actions], successors, NO_PLAN),
            witnesses,
            error_bound=pomdp.discount * future.error_bound + loss,
        )

    def _plans_on_a_line(self, projections: Floats) -> list[_Plans]:
        """With two states, the best successors change only where neighbouring projections cross."""
        by_action = []
        observations = np.arange(projections.shape[1])
        for reward, lines, cuts in zip(
            self.reward, projections, crossings(projections), strict=True
        ):
            edges = np.concatenate(([0.0], np.sort(cuts[(cuts > 0) & (cuts < 1)]), [1.0]))
            between = (edges[1:] + edges[:-1])[:, None, None] / 2
            successors = (lines[:, 0] * (1 - between) + lines[:, 1] * between).argmax(axis=2)
            vectors = reward + lines[observations, :, successors].sum(axis=1)
            by_action.append(_Plans(vectors, successors))
        return by_action

    def _plans_for(self, action: int, projections: Floats, useful: Bools, hints: Floats) -> _Plans:
        """Plans that start with this action, among them all that are best at some belief."""
        counts = useful.sum(axis=1)
        crowded = math.prod(counts.tolist()) > FEW_PLANS
        # An observation that leaves no choice adds the same to every plan.
        successors = useful.argmax(axis=1)[None, :]
        fixed = (counts == 1).nonzero()[0]
        vectors = self.reward[action] + projections[fixed, :, successors[:, fixed]].sum(axis=1)
        loss = 0.0
        for added, observation in enumerate((counts > 1).nonzero()[0]):
            options = useful[observation].nonzero()[0]
            futures = projections[observation].T
            if crowded and len(options) > 2:
                pruned = prune(futures[options], hints, self.budget, self.precision)
                options, loss = options[pruned.kept], loss + pruned.loss
            if added > 1 and len(vectors) * len(options) > FEW_PLANS:
                pruned = prune(vectors, hints, self.budget, self.precision)
                vectors, successors = vectors[pruned.kept], successors[pruned.kept]
                loss += pruned.loss
            self._make_room(len(vectors) * len(options))
            vectors = (vectors[:, None, :] + futures[options]).reshape(-1, vectors.shape[1])
            successors = np.repeat(successors, len(options), axis=0)
            successors.reshape(-1, len(options), len(counts))[:, :, observation] = options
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
    covers = (by_state[:, :, None] >= by_state[:, None, :]).all(axis=0)
    not_later = np.tri(n_plans, dtype=bool)[:, :, None, None]
    beats = covers & ~(covers.transpose(1, 0, 2, 3) & not_later)
    return np.asarray(~beats.any(axis=0).transpose(1, 2, 0))
