"""Exact value iteration for a POMDP, to a horizon or to convergence. Rewards are maximised."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.alpha_vectors import NO_PLAN, ValueFunction, no_steps_left
from math_ai_agents.solvers.backup import Backup
from math_ai_agents.solvers.budget import Budget, Stop
from math_ai_agents.solvers.policy_graph import evaluate_graph
from math_ai_agents.solvers.pruning import largest_gain, nearest, prune


@dataclass(frozen=True, eq=False)
class Solution:
    """The last finished value function, the backups behind it, and what cut the run short."""

    plans: ValueFunction
    backups: int
    stopped: Stop | None = None


def value_functions(pomdp: POMDP, budget: Budget | None = None) -> Iterator[ValueFunction]:
    """The optimal value functions for horizons 1, 2, 3 and so on, without end."""
    backup, plans = Backup(pomdp, budget), no_steps_left(pomdp)
    while True:
        plans = backup(plans)
        yield plans


def solve_to_convergence(
    pomdp: POMDP, tolerance: float | None = None, budget: Budget | None = None
) -> Solution:
    """A policy graph whose value is within `plans.error_bound` of the optimum at every belief."""
    backup, discount = Backup(pomdp, budget), pomdp.discount
    tolerance = tolerance or 1e-6
    actions = np.arange(pomdp.n_actions)
    blind = evaluate_graph(pomdp, actions, np.repeat(actions[:, None], pomdp.n_observations, 1))
    vectors, hints, backups = blind, None, 0
    while True:
        pruned = prune(vectors[:, backup.live], hints)
        witnesses = np.zeros((len(pruned.kept), pomdp.n_states))
        witnesses[:, backup.live] = pruned.witnesses
        old = replace(no_steps_left(pomdp), vectors=vectors[pruned.kept], witnesses=witnesses)
        new = backup(old)
        backups += 1
        stand_in, _ = nearest(old.vectors, new.vectors)
        successors = np.where(new.successors == NO_PLAN, NO_PLAN, stand_in[new.successors])
        values = evaluate_graph(pomdp, new.actions, successors)
        residual = largest_gain(new.vectors, old.vectors) + new.error_bound
        bound = largest_gain(new.vectors, values) + new.error_bound
        bound = max(0.0, bound + discount * max(residual, 0) / (1 - discount))
        if bound <= tolerance:
            graph = replace(new, vectors=values, successors=successors, error_bound=bound)
            return Solution(graph, backups)
        vectors, hints = np.concatenate((values, new.vectors)), new.witnesses[:, backup.live]
