"""Chapter 3's numbers."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from math_ai_agents.chapters.chapter import Metric
from math_ai_agents.chapters.markov_chains.problem import Problem
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.solvers.markov.chain_iteration import OutOfReachError
from math_ai_agents.solvers.markov.chains import (
    Chain,
    distribution_after,
    distributions,
    hitting_probabilities,
    hitting_times,
)

MOST_CELLS = 2_000_000  # in a table of results
MOST_SOLVES = 20  # where each target needs an iterative solve of its own
MOST_CLASSES = 1000

METRICS = {
    "distribution": Metric("The chance of each state after `steps` steps.", "states"),
    "expected_steps": Metric(
        "From each state, the mean number of steps until a target is reached: infinite if that "
        "may never happen.",
        "states",
    ),
    "absorption_probabilities": Metric(
        "From each state, the chance that each target is the first to be reached; null if there "
        "is no target.",
        "states",
        "targets",
    ),
    "targets": Metric("The targets that were given, or else the absorbing states."),
    "expected_steps_from_start": Metric("`expected_steps`, averaged over the belief."),
    "absorption_probabilities_from_start": Metric(
        "`absorption_probabilities`, averaged over the belief.", "targets"
    ),
    "long_run_distribution": Metric(
        "The expected share of time in each state in the long run, from the belief.", "states"
    ),
    "stationary_distribution": Metric(
        "The distribution that a step leaves unchanged; null if there is more than one.", "states"
    ),
    "stationary_distributions": Metric(
        "If there are several closed classes, the stationary distribution of each. Every "
        "stationary distribution is a mixture of these.",
        "solutions",
        "states",
    ),
    "mean_return_times": Metric(
        "The mean number of steps to come back to each state: infinite for a transient one, and "
        "null for one that is too rare for floating point.",
        "states",
    ),
    "irreducible": Metric("Whether every state can reach every other."),
    "period": Metric("The period of the closed class; null if there is more than one."),
    "classes": Metric(
        "The communicating classes: their `states`, whether they are `closed`, their `period` "
        "(null for a state that is never revisited) and the `probability` of ending up there."
    ),
}


@dataclass(frozen=True, eq=False)
class Arrival:
    """Waiting for the targets. A table that is out of reach is None."""

    targets: Ints
    probabilities: Floats | None
    from_start: Floats
    never: float
    steps: Floats | None
    iterative: bool


@dataclass(frozen=True, eq=False)
class Solved:
    """`history` holds the distribution at the first few steps, from step 0."""

    problem: Problem
    chain: Chain
    history: Floats
    distribution: Floats
    class_probabilities: Floats
    long_run: Floats
    arrival: Arrival

    @cached_property
    def closed(self) -> Ints:
        return np.flatnonzero(self.chain.classes.closed)

    @cached_property
    def closed_axis(self) -> Axis:
        names = [f"class {label + 1}" for label in self.closed.tolist()]
        return Axis("solutions", names)

    @cached_property
    def target_axis(self) -> Axis:
        return Axis("targets", self.problem.states.labels(self.arrival.targets.tolist()))

    @property
    def steps_from_start(self) -> float | None:
        steps, belief = self.arrival.steps, self.problem.belief
        return None if steps is None else float(belief[belief > 0] @ steps[belief > 0])

    @property
    def lists_each_stationary(self) -> bool:
        return 1 < len(self.closed) <= MOST_CELLS / self.problem.states.size


def solve(problem: Problem) -> Solved:
    chain, belief = Chain(problem.transition), problem.belief
    try:
        class_probabilities = chain.class_probabilities(belief)
        long_run = class_probabilities[chain.classes.label] * chain.stationary
        arrival = _arrival(problem, chain)
    except OutOfReachError as error:
        remedy = "Merge states, or set the probabilities that are nearly 0 to 0."
        raise InputError(Fault("transition", f"cannot be solved: {error}", remedy)) from None
    try:
        distribution = distribution_after(chain, belief, problem.steps)
    except OutOfReachError as error:
        remedy = "Ask for fewer steps. The report gives the long run whatever their number."
        raise InputError(Fault("steps", f"found {problem.steps}, but {error}", remedy)) from None
    recorded = max(3, min(max(problem.steps, 10), 60, 5 * MOST_CELLS // problem.transition.size))
    history = np.array(list(islice(distributions(problem.transition, belief), recorded + 1)))
    return Solved(problem, chain, history, distribution, class_probabilities, long_run, arrival)


def _arrival(problem: Problem, chain: Chain) -> Arrival:
    targets = np.array(problem.targets or np.flatnonzero(chain.classes.absorbing), dtype=np.intp)
    is_target = np.bincount(targets, minlength=problem.states.size) > 0
    stopped = chain.stopped_at(is_target)
    ends = stopped.class_probabilities(problem.belief)
    most = max(2, MOST_CELLS // problem.states.size)
    iterative = not stopped.has_one_end and stopped.reduction.iterative
    probabilities = steps = None
    if 0 < len(targets) <= (min(most, MOST_SOLVES) if iterative else most):
        probabilities = hitting_probabilities(stopped, targets)
    with suppress(OutOfReachError):
        steps = hitting_times(stopped, is_target)
        iterative = stopped.reduction.iterative
    hits = stopped.classes.label[targets]
    never = float(np.delete(ends, hits).sum())
    return Arrival(targets, probabilities, ends[hits], never, steps, iterative)


def metrics(solved: Solved) -> dict[str, Any]:
    states, arrival = solved.problem.states, solved.arrival
    classes, stationary, closed = solved.chain.classes, solved.chain.stationary, solved.closed
    each = None
    if solved.lists_each_stationary:
        each = (classes.label == closed[:, None]) * stationary
    returns = 1 / np.where(stationary > 1e-290, stationary, np.nan)
    return {
        "distribution": solved.distribution,
        "expected_steps": arrival.steps,
        "absorption_probabilities": arrival.probabilities,
        "targets": [states.item(target) for target in arrival.targets.tolist()],
        "expected_steps_from_start": solved.steps_from_start,
        "absorption_probabilities_from_start": arrival.from_start if len(arrival.targets) else None,
        "long_run_distribution": solved.long_run,
        "stationary_distribution": stationary if len(closed) == 1 else None,
        "stationary_distributions": each,
        "mean_return_times": np.where(classes.recurrent, returns, np.inf),
        "irreducible": len(classes.closed) == 1,
        "period": classes.period[closed[0]] if len(closed) == 1 else None,
        "classes": [
            {
                "states": [states.item(state) for state in classes.members(label).tolist()],
                "closed": classes.closed[label],
                "period": classes.period[label] or None,
                "probability": solved.class_probabilities[label],
            }
            for label in range(min(len(classes.closed), MOST_CLASSES))
        ],
    }
