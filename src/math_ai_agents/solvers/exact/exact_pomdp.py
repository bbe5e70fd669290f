"""Exact value iteration for a POMDP, to a horizon or to convergence. Rewards are maximised.

V_0 = 0 and V_h = H V_(h−1), where H is the backup. Each V_h is a finite set of alpha vectors.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.budget import Budget, LimitReached, Stop
from math_ai_agents.solvers.exact.alpha_vectors import NO_PLAN, ValueFunction, no_steps_left
from math_ai_agents.solvers.exact.backup import Backup
from math_ai_agents.solvers.exact.policy_graph import discounted_future
from math_ai_agents.solvers.exact.pomdp_convergence import GraphIteration
from math_ai_agents.solvers.exact.pruning import nearest, value_scale


@dataclass(frozen=True, eq=False)
class Run:
    """What a run finished.

    Attributes:
        history: The result after 0, 1, 2 and more backups: the value function of that horizon or,
            in a run to convergence, the best policy graph by then.
        stopped: What cut the run short, if anything did.
    """

    history: list[ValueFunction]
    stopped: Stop | None = None

    @property
    def plans(self) -> ValueFunction:
        return self.history[-1]

    @property
    def backups(self) -> int:
        return len(self.history) - 1


Watcher = Callable[[int, ValueFunction], object]


def value_functions(pomdp: POMDP, budget: Budget | None = None) -> Iterator[ValueFunction]:
    """The optimal value functions for horizons 1, 2, 3 and so on, without end."""
    backup, old = Backup(pomdp, budget), no_steps_left(pomdp)
    while True:
        new = backup(old)
        yield new
        for new in _while_settled(backup, old, new):  # noqa: B020
            yield new
        old = new


def solve_to_horizon(
    pomdp: POMDP, horizon: int, budget: Budget | None = None, watch: Watcher | None = None
) -> Run:
    """The value functions up to `horizon`, or as far as the budget or Ctrl-C allows."""
    budget, start = budget or Budget(), no_steps_left(pomdp)
    horizons = islice(value_functions(pomdp, budget), horizon)
    return _collect(chain([start], horizons), start, budget, watch)


def solve_to_convergence(
    pomdp: POMDP,
    tolerance: float | None = None,
    budget: Budget | None = None,
    watch: Watcher | None = None,
) -> Run:
    """A policy graph whose value is within `plans.error_bound` of the optimum at every belief.

    Unless the run is `stopped`, that bound is within `tolerance`: by default, 1e-8 of the values'
    size, or 1e-6 beyond 300 plans. With discount 1 this may raise NoFiniteValue.
    """
    budget = budget or Budget()

    def graphs() -> Iterator[ValueFunction]:
        yield from GraphIteration(pomdp, tolerance, budget)

    return _collect(graphs(), replace(no_steps_left(pomdp), error_bound=np.inf), budget, watch)


def _collect(
    results: Iterable[ValueFunction], nothing: ValueFunction, budget: Budget, watch: Watcher | None
) -> Run:
    history: list[ValueFunction] = []
    stored = 0
    try:
        for plans in results:
            budget.check_memory(stored)
            history.append(plans)
            stored += 2 * plans.vectors.size + plans.successors.size
            if watch:
                watch(len(history) - 1, plans)
    except LimitReached as limit:
        return Run(history or [nothing], limit.reason)
    except MemoryError:
        return Run(history or [nothing], "memory")
    except KeyboardInterrupt:
        return Run(history or [nothing], "interrupt")
    return Run(history)


def _while_settled(
    backup: Backup, old: ValueFunction, new: ValueFunction
) -> Iterator[ValueFunction]:
    """Further horizons without any search, once a backup raises all plans by nearly one amount.

    If the last step raised each plan by between `low` and `high`, the next backup gains at most
    γ·high, and making the same choices again gains at least γ·low. The difference goes into the
    error bound, and the search resumes when it outgrows what pruning itself loses.
    """
    if len(new) != len(old):
        return
    pomdp = backup.pomdp
    rises = new.value(new.witnesses) - old.value(new.witnesses)
    loss = max(0.0, new.error_bound - pomdp.discount * old.error_bound)
    allowed = 2 * loss + 1e-12 * value_scale(new.vectors[:, backup.live]).min()
    if rises.max() - rises.min() > allowed:
        return
    stand_in, _ = nearest(old.vectors + rises[0] * backup.live, new.vectors, backup.budget)
    if len(set(stand_in.tolist())) < len(new):
        return
    successors = np.where(new.successors == NO_PLAN, NO_PLAN, stand_in[new.successors])
    rise = new.vectors[stand_in] - old.vectors
    while (loss := loss + pomdp.discount * float(rise.max() - rise.min())) <= allowed:
        backup.budget.check()
        vectors = new.vectors
        if rise.any():
            future = discounted_future(pomdp, new.actions, successors, vectors)
            vectors = pomdp.reward[new.actions] + future
        rise, bound = vectors - new.vectors, pomdp.discount * new.error_bound + loss
        new = ValueFunction(vectors, new.actions, successors, new.witnesses, bound)
        yield new
