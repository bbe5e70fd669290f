"""The best way to act for ever in a POMDP, with a proof of how close it is.

Value iteration alone approaches the optimum slowly and never says "done". So after each backup
V' = HV we close the new plans into a policy graph and evaluate it exactly, which gives a value W
that can really be earned (Hansen, 1998). The next backup starts from the better of V' and W at each
belief. If H raises V by at most r anywhere, then

    W ≤ optimum ≤ V' + γ r / (1 − γ),

and the run stops when the two sides are within the tolerance at every belief. For discount 1, the
upper side comes from `total_reward_pomdp`.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.budget import Budget, LimitReached
from math_ai_agents.solvers.exact.alpha_vectors import (
    NO_PLAN,
    NoFiniteValue,
    ValueFunction,
    no_steps_left,
)
from math_ai_agents.solvers.exact.backup import Backup
from math_ai_agents.solvers.exact.policy_graph import evaluate_graph
from math_ai_agents.solvers.exact.pruning import largest_gain, nearest, prune, value_scale
lazy from math_ai_agents.solvers.exact.total_reward_pomdp import TotalReward

# Unless told otherwise, aim for an error of this share of the values' size. Once a graph has many
# plans the optimum seldom has a last one, and every further digit multiplies them.
FINE_TOLERANCE, ROUGH_TOLERANCE, MANY_PLANS = 1e-8, 1e-6, 300
# Pruning starts coarse, while the values are far off anyway, and gets finer as they settle.
COARSEST, FINEST = 1e-4, 1e-14


class GraphIteration:
    """Iterating gives the best policy graph so far: before any backup, then after each."""

    def __init__(self, pomdp: POMDP, tolerance: float | None, budget: Budget) -> None:
        self.pomdp, self.tolerance, self.budget = pomdp, tolerance, budget
        self.backup = Backup(pomdp, budget, COARSEST)
        self.live = self.backup.live
        self.total = None
        if pomdp.discount == 1:
            self.total = TotalReward(pomdp, budget)

    def __iter__(self) -> Iterator[ValueFunction]:
        """Ends once the tolerance is met. Raises LimitReached if rounding keeps it from that."""
        best, trial = self._start()
        yield best
        waits_for_free = self.total and self.total.free.any()
        for graph in self._impatient_graphs() if waits_for_free else self._graphs(trial):
            if graph.error_bound <= best.error_bound and np.isfinite(graph.vectors).all():
                best = graph
            scale = float(value_scale(best.vectors[:, self.live]).max())
            share = FINE_TOLERANCE if len(best) <= MANY_PLANS else ROUGH_TOLERANCE
            tolerance = self.tolerance or share * scale
            if best.error_bound <= tolerance:
                yield self._tidy(best, tolerance)
                return
            yield best
        raise LimitReached("precision")

    def _start(self) -> tuple[ValueFunction, ValueFunction]:
        """The graph whose nodes each repeat one action blindly, and the first trial."""
        pomdp, actions = self.pomdp, np.arange(self.pomdp.n_actions)
        nothing = replace(no_steps_left(pomdp), error_bound=np.inf)
        successors = np.where(self.backup.possible, actions[:, None], NO_PLAN)
        vectors, error = self._evaluate(actions, successors)
        if self.total:
            finite = vectors[np.isfinite(vectors).all(axis=1)]
            return nothing, self._envelope(finite, nothing.witnesses) if len(finite) else nothing
        ceiling = max(pomdp.reward.max(), 0 if not self.live.all() else -np.inf)
        bound = ceiling / (1 - pomdp.discount) - vectors[:, self.live].min(axis=1).max() + error
        witnesses = nothing.witnesses.repeat(len(actions), axis=0)
        blind = ValueFunction(vectors, actions, successors, witnesses, max(0.0, float(bound)))
        return blind, self._envelope(vectors, nothing.witnesses)

    def _graphs(self, trial: ValueFunction) -> Iterator[ValueFunction]:
        """One graph for each backup, until the backups change nothing but rounding."""
        backups, stalled, least = 0, 0, np.inf
        while stalled < 10:
            plans = self.backup(replace(trial, error_bound=0.0))
            backups += 1
            old, new = trial.vectors[:, self.live], plans.vectors[:, self.live]
            # Each old plan hands over to the new one most like it. There are two good senses of
            # "like", and where one leads round in circles the other gets out.
            if old.shape[1] == 2 or backups % 3 == 0:
                self.budget.check(len(old) * len(new))
                stand_in = plans.best_plan(trial.witnesses)
            else:
                stand_in, _ = nearest(old, new, self.budget)
            graph = self._graph(plans, np.arange(len(plans)), stand_in)
            rise, fall = self._change(trial, plans)
            yield self._bounded(graph, trial, plans, rise)

            change = max(rise, fall) / value_scale(new).max()
            stuck = self.backup.precision == FINEST and change > 0.9999 * least and change < 1e-3
            stalled = stalled + 1 if stuck or change < 100 * FINEST else 0
            least = min(least, change)
            self.backup.precision = max(FINEST, min(0.8 * self.backup.precision, change / 100))
            finite = graph.vectors[np.isfinite(graph.vectors).all(axis=1)]
            trial = self._envelope(np.concatenate((finite, plans.vectors)), plans.witnesses)

    def _impatient_graphs(self) -> Iterator[ValueFunction]:
        """Graphs found with a discount just below 1, then valued and bounded without it.

        Waiting for free ties with acting, and a graph that waits never collects. The slightest
        impatience breaks the tie the right way.
        """
        impatient = GraphIteration(replace(self.pomdp, discount=1 - 1e-10), None, self.budget)
        self.backup.precision = 100 * FINEST
        for found in impatient._graphs(impatient._start()[1]):
            nodes = np.arange(len(found))
            graph = self._graph(found, nodes, nodes)
            usable = graph if np.isfinite(graph.vectors).all() else found
            trial = self._envelope(usable.vectors, usable.witnesses)
            plans = self.backup(trial)
            yield self._bounded(graph, trial, plans, self._change(trial, plans)[0])

    def _change(self, trial: ValueFunction, plans: ValueFunction) -> tuple[float, float]:
        """The most that a backup raised the value anywhere, and the most that it lowered it."""
        old, new = trial.vectors[:, self.live], plans.vectors[:, self.live]
        rise = largest_gain(new, old, self.budget) + plans.error_bound
        fall = largest_gain(old, new, self.budget)
        # With no discount and no end, a step that moves every value one way repeats for ever.
        if self.total and self.live.all() and min(rise, fall) < -1e-13 * np.abs(new).max():
            raise NoFiniteValue(np.arange(len(self.live)), "falls" if rise < 0 else "grows")
        return rise, fall

    def _bounded(
        self, graph: ValueFunction, trial: ValueFunction, plans: ValueFunction, rise: float
    ) -> ValueFunction:
        """The graph with its error bound, given that `plans` is the backup of `trial`."""
        earned, discount, rise = graph.vectors[:, self.live], self.pomdp.discount, max(0.0, rise)
        if not np.isfinite(earned).all():
            shortfall = np.inf
        elif self.total:
            shortfall = self.total.shortfall(earned, trial.vectors[:, self.live], rise)
        else:
            gap = largest_gain(plans.vectors[:, self.live], earned, self.budget)
            shortfall = max(0.0, gap + plans.error_bound + discount * rise / (1 - discount))
        return replace(graph, error_bound=graph.error_bound + shortfall)

    def _tidy(self, graph: ValueFunction, tolerance: float) -> ValueFunction:
        """Merge the nodes that turned out to be needless, if that keeps within the tolerance."""
        vectors = graph.vectors[:, self.live]
        kept = prune(vectors, graph.witnesses[:, self.live], self.budget).kept
        if np.array_equal(kept, np.arange(len(graph))):
            return graph
        small = self._graph(graph, kept, nearest(vectors, vectors[kept], self.budget)[0])
        if not np.isfinite(small.vectors).all():
            return graph
        loss = max(0.0, largest_gain(vectors, small.vectors[:, self.live], self.budget))
        bound = graph.error_bound + small.error_bound + loss
        return replace(small, error_bound=bound) if bound <= tolerance else graph

    def _graph(self, plans: ValueFunction, nodes: Ints, stand_in: Ints) -> ValueFunction:
        successors = plans.successors[nodes]
        successors = np.where(successors == NO_PLAN, NO_PLAN, stand_in[successors])
        vectors, error = self._evaluate(plans.actions[nodes], successors)
        vectors[:, ~self.live] = 0
        witnesses = plans.witnesses[nodes]
        return ValueFunction(vectors, plans.actions[nodes], successors, witnesses, error)

    def _evaluate(self, actions: Ints, successors: Ints) -> tuple[Floats, float]:
        if self.total:
            return self.total.evaluate(actions, successors), 0.0
        return evaluate_graph(self.pomdp, actions, successors, self.budget)

    def _envelope(self, vectors: Floats, hints: Floats) -> ValueFunction:
        """A value function to back up, which needs no actions or successors of its own."""
        precision = self.backup.precision / 10
        pruned = prune(vectors[:, self.live], hints[:, self.live], self.budget, precision)
        witnesses = np.zeros((len(pruned.kept), len(self.live)))
        witnesses[:, self.live] = pruned.witnesses
        return replace(no_steps_left(self.pomdp), vectors=vectors[pruned.kept], witnesses=witnesses)
