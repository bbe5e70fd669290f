"""Policies that choose an action from the current belief. Rewards are maximised."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats, Ints, Matrix, dense
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.budget import Budget, blocks
from math_ai_agents.solvers.decision import decide, may_be_best
from math_ai_agents.solvers.exact.alpha_vectors import NO_PLAN, ValueFunction, project
from math_ai_agents.solvers.exact.belief_tree import search_tree

# Two values tie if they differ by less than this share of the terms that they are made of.
_ROUNDING = 2e-14


class BeliefPolicy(Protocol):
    def best_actions(self, beliefs: Matrix, budget: Budget) -> Bools:
        """Belief by action: which ones the policy ranks first. It takes the first of these."""


@dataclass(frozen=True, eq=False)
class VectorPolicy:
    """Take the action of the alpha vector that is best at the belief: argmax over k of α_k·b.

    Attributes:
        vectors: Plan by state.
        actions: The first action of each plan.
    """

    vectors: Floats
    actions: Ints
    n_actions: int

    @cached_property
    def _by_column(self) -> Floats:
        """The layout in which a sparse product needs no copy."""
        return np.asfortranarray(self.vectors)

    def best_actions(self, beliefs: Matrix, budget: Budget) -> Bools:
        best = np.zeros((beliefs.shape[0], self.n_actions), bool)
        for block in blocks(len(best), 1 + len(self.vectors) // 20):
            budget.check()
            rows, plans = decide(beliefs[block], self._by_column).best.nonzero()
            best[block][rows, self.actions[plans]] = True
        return best


def one_step(pomdp: POMDP) -> ValueFunction:
    """V_1, unpruned: each action's rewards are a plan."""
    actions = np.arange(pomdp.n_actions)
    successors = np.full((pomdp.n_actions, pomdp.n_observations), NO_PLAN)
    witnesses = np.full_like(pomdp.reward, 1 / pomdp.n_states)
    return ValueFunction(pomdp.reward, actions, successors, witnesses)


@dataclass(frozen=True, eq=False)
class Lookahead:
    """Plan h steps ahead, take the first step, and plan h steps ahead again.

        Q_h(b, a) = b·r_a + γ Σ_o P(o | b, a) V_(h−1)(b after a and o)

    Attributes:
        future: The exact value function of horizon h − `depth`. With None, h is 1: the agent is
            greedy, and looks only at the next reward.
        depth: How many steps are searched from each belief before `future` takes over.
    """

    pomdp: POMDP
    future: ValueFunction | None = None
    depth: int = 1

    def action_values(self, beliefs: Matrix, budget: Budget) -> Floats:
        """Q_h, belief by action."""
        return self._in_blocks(beliefs, budget)[0]

    def best_actions(self, beliefs: Matrix, budget: Budget) -> Bools:
        values, sizes = self._in_blocks(beliefs, budget)
        margin = _ROUNDING * sizes + (self.future.error_bound if self.future else 0.0)
        return may_be_best(values, margin)

    @cached_property
    def _terms(self) -> Floats:
        """State by term: the rewards, their sizes, then the projection of each future plan."""
        terms = [self.pomdp.reward.T, np.abs(self.pomdp.reward.T)]
        if self.future and self.depth == 1:
            projections = project(self.pomdp, self.future.vectors)
            terms.append(projections.transpose(2, 3, 1, 0).reshape(self.pomdp.n_states, -1))
        return np.ascontiguousarray(np.concatenate(terms, axis=1))

    def _in_blocks(self, beliefs: Matrix, budget: Budget) -> tuple[Floats, Floats]:
        width = self._terms.shape[1] if self.depth == 1 else self.pomdp.n_states
        parts = blocks(beliefs.shape[0], 1 + width // 4)
        if len(parts) == 1:
            return self._values_and_sizes(beliefs, budget)
        found = [self._values_and_sizes(beliefs[part], budget) for part in parts]
        values, sizes = map(np.concatenate, zip(*found, strict=True))
        return values, sizes

    def _values_and_sizes(self, beliefs: Matrix, budget: Budget) -> tuple[Floats, Floats]:
        """Q_h, and the size of the terms in it, which says how much rounding it may hold."""
        budget.check()
        n_actions, terms = self.pomdp.n_actions, np.asarray(beliefs @ self._terms)
        now, sizes = terms[:, :n_actions], terms[:, n_actions : 2 * n_actions]
        if self.future is None:
            return now, sizes
        if self.depth > 1:
            values = search_tree(self.pomdp, dense(beliefs), self.depth, self.future, budget)
            return values, sizes + self.depth * np.abs(values - now)
        shape = len(terms), len(self.future), -1, n_actions
        later = terms[:, 2 * n_actions :].reshape(shape).max(axis=1)
        return now + later.sum(axis=1), sizes + np.abs(later).sum(axis=1)
