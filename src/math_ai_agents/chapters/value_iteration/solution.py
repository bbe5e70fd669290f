"""Chapter 5's numbers, with the user's sign."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from math_ai_agents.chapters.chapter import Metric
from math_ai_agents.chapters.mdp_shared.answer import (
    DETAILS,
    MOST_CELLS,
    UNBOUNDED,
    VALUES,
    Answer,
    find_optimum,
    metrics_of,
    usual_tolerance,
)
from math_ai_agents.chapters.mdp_shared.steps import shown_states
from math_ai_agents.chapters.progress import progress
from math_ai_agents.chapters.value_iteration.problem import Problem
from math_ai_agents.inputs.errors import InputError
from math_ai_agents.models.arrays import Floats
from math_ai_agents.solvers.mdp.bellman import q_values, tied_choices
from math_ai_agents.solvers.mdp.undiscounted import Optimum
from math_ai_agents.solvers.mdp.value_iteration import value_iteration

HAND_SIZE = 2_000  # transitions
MOST_SWEEPS = 2_000  # before a faster method takes over
MOST_SWEEPS_LISTED = 100
MOST_CHECKED = 500_000  # transitions, for solving a model just to bound its sweeps at discount 1

METRICS = {
    **VALUES,
    "error_bound": Metric('No finite value is further from the optimum; "inf" if none is proven.'),
    "converged": Metric("Whether every value is finite and proven to be within the tolerance."),
    "sweeps": Metric("How many textbook sweeps were made."),
    "solved_by": Metric('"sweeps" if the values are the last sweep\'s, or else "faster method".'),
    **DETAILS,
    **UNBOUNDED,
    "values_by_sweep": Metric(
        f"Entry k holds the values after k sweeps, up to k = {MOST_SWEEPS_LISTED}; null for a "
        "large model.",
        "sweeps",
        "states",
    ),
}


@dataclass(eq=False)
class Sweeps:
    """The record of the textbook sweeps. Values are maximised, and entry 0 is the start."""

    last: Floats
    early: list[Floats]  # in full
    shown: list[Floats]  # only for the shown states
    changes: list[float] = field(default_factory=list)
    bounds: list[float] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Solved:
    problem: Problem
    answer: Answer
    sweeps: Sweeps
    optimum: Optimum | None
    tolerance: float
    error_bound: float
    by_sweeps: bool

    @property
    def converged(self) -> bool:
        return bool(self.error_bound <= self.tolerance and np.isfinite(self.answer.values).all())


def solve(problem: Problem) -> Solved:
    named, mdp = problem.named, problem.named.model
    optimum = _optimum(problem)
    tolerance = problem.tolerance or usual_tolerance(mdp, optimum)
    sweeps = _sweep(problem, optimum, tolerance)
    values, bound = sweeps.last, sweeps.bounds[-1]
    by_sweeps = problem.sweeps is not None or bound <= tolerance
    if optimum is not None and not by_sweeps:
        values, bound = optimum.values, optimum.error_bound
    # Unfinished sweeps give the policy that their own values suggest, right or wrong.
    trusted = problem.sweeps is None or bound <= min(tolerance, usual_tolerance(mdp))
    best = optimum.best if optimum is not None and trusted else tied_choices(mdp, values)
    sign = named.scale.sign
    answer = Answer(named, problem.start, sign * values, sign * q_values(mdp, values), best)
    return Solved(problem, answer, sweeps, optimum, tolerance, bound, by_sweeps)


def _optimum(problem: Problem) -> Optimum | None:
    """The optimum, unless a fixed number of sweeps was asked for and can do without it."""
    mdp = problem.named.model
    tolerance = problem.tolerance or usual_tolerance(mdp)
    if problem.sweeps is None:
        return find_optimum(problem.named, tolerance)
    if mdp.transition.nnz > (MOST_CHECKED if mdp.discount == 1 else HAND_SIZE):
        return None
    try:
        return find_optimum(problem.named, tolerance)
    except InputError:  # the sweeps exist even where their limit does not
        return None


def _sweep(problem: Problem, optimum: Optimum | None, tolerance: float) -> Sweeps:
    mdp, states = problem.named.model, shown_states(problem.named)
    finite = optimum is not None and np.isfinite(optimum.values).all()
    # Where the answer will come from elsewhere, a few sweeps show the method.
    few = int(np.clip(200_000 // mdp.transition.nnz, 2, 30))
    count = problem.sweeps or (MOST_SWEEPS if finite and mdp.transition.nnz <= HAND_SIZE else few)
    listed = MOST_SWEEPS_LISTED if mdp.n_states * MOST_SWEEPS_LISTED <= MOST_CELLS else 2
    zeros = np.zeros(mdp.n_states)
    record = Sweeps(zeros, [zeros], [zeros[states]])
    for sweep in progress(islice(value_iteration(mdp), count), "sweep", count):
        bound = sweep.error_bound
        if mdp.discount == 1 and optimum is not None:
            bound = float(np.abs(sweep.values - optimum.values).max()) + optimum.error_bound
        record.bounds.append(bound)
        record.changes.append(float(np.abs(sweep.values - record.last).max()))
        record.shown.append(sweep.values[states])
        record.last = sweep.values
        if sweep.iterations <= listed:
            record.early.append(sweep.values)
        if problem.sweeps is None and (bound <= tolerance or not record.changes[-1]):
            break
    return record


def metrics(solved: Solved) -> dict[str, Any]:
    named = solved.problem.named
    small = named.model.n_states * MOST_SWEEPS_LISTED <= MOST_CELLS
    return metrics_of(
        solved.answer,
        METRICS,
        error_bound=solved.error_bound,
        converged=solved.converged,
        sweeps=len(solved.sweeps.bounds),
        solved_by="sweeps" if solved.by_sweeps else "faster method",
        values_by_sweep=named.scale.sign * np.array(solved.sweeps.early) if small else None,
    )
