"""Where a Markov chain is after n steps, where it settles, and how long it takes to get there.

`transition` is state by next state, dense or sparse. A `belief` is a distribution over states.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from scipy.sparse import csr_array, diags_array

from math_ai_agents.models.arrays import Bools, Floats, Ints, Matrix, dense
from math_ai_agents.solvers.markov.chain_classes import (
    Classes,
    communicating_classes,
    possible_steps,
)
from math_ai_agents.solvers.markov.chain_iteration import ACCURACY, OutOfReachError
from math_ai_agents.solvers.markov.state_reduction import Reduction, reduce_chain
from math_ai_agents.solvers.mdp.reachability import steps_to

# Work is counted in sparse multiplications. A step has an overhead, and dense products are cheaper.
MOST_WORK = 1e10
STEP_OVERHEAD = 3000
DENSE_SPEEDUP = 25

# A distribution this close (in total) to its limit is taken to have arrived.
SETTLED = 1e-11
# After this many steps without settling, it pays to ask whether the rest can succeed.
SHORT_TRY = 512


@dataclass(frozen=True, eq=False)
class Chain:
    """A Markov chain, with what is known of its long run worked out on first use."""

    transition: Matrix

    @cached_property
    def classes(self) -> Classes:
        return communicating_classes(self.transition)

    @cached_property
    def reduction(self) -> Reduction:
        return reduce_chain(self.transition, self.classes)

    @cached_property
    def stationary(self) -> Floats:
        """The stationary distributions of all closed classes, side by side in one vector."""
        return self.reduction.stationary()

    @property
    def has_one_end(self) -> bool:
        """Whether there is just one closed class, which every run must then enter."""
        return bool(np.count_nonzero(self.classes.closed) == 1)

    def class_probabilities(self, belief: Floats) -> Floats:
        """The probability of ending up in each class."""
        if self.has_one_end:
            return self.classes.closed.astype(float)
        return self.reduction.class_probabilities(belief).clip(max=1)

    def long_run(self, belief: Floats) -> Floats:
        """The share of time spent in each state: the limit of the average of bPᵗ.

        It exists for every chain. Unless a periodic class is reached, bPᵗ itself tends to it.
        """
        return self.class_probabilities(belief)[self.classes.label] * self.stationary

    def stopped_at(self, targets: Bools) -> Chain:
        """The same chain, but staying for good at the first target that it meets."""
        if self.classes.absorbing[targets].all():
            return self
        going = diags_array(1.0 - targets) @ csr_array(self.transition)
        return Chain(csr_array(going + diags_array(targets * 1.0)))


def distributions(transition: Matrix, belief: Floats) -> Iterator[Floats]:
    """Yield b, bP, bP², ..."""
    arriving = transition.T if isinstance(transition, np.ndarray) else csr_array(transition.T)
    while True:
        yield belief
        belief = arriving @ belief


def distribution_after(chain: Chain, belief: Floats, steps: int) -> Floats:
    """bPⁿ, by the cheaper of n steps and log₂ n squarings.

    If both cost too much, step only until the distribution has settled into its limit.
    """
    stepping = steps * (chain.transition.size + STEP_OVERHEAD)
    squaring = steps.bit_length() * (len(belief) ** 3 / DENSE_SPEEDUP + 10 * STEP_OVERHEAD)
    if min(stepping, squaring) > MOST_WORK / 20:
        # Unless stepping is the way to go, it gets only a short try.
        budget = stepping if stepping <= min(squaring, MOST_WORK) else min(squaring, MOST_WORK) / 5
        if (settled := _once_settled(chain, belief, steps, budget)) is not None:
            return settled
        if squaring > 2 * MOST_WORK:
            raise OutOfReachError("the chain is too large to square, and too slow to settle")
    if stepping <= squaring:
        return next(islice(distributions(chain.transition, belief), steps, None))
    power = dense(chain.transition)
    while True:
        steps, is_odd = divmod(steps, 2)
        if is_odd:
            belief = belief @ power
        if not steps:
            return belief
        power = power @ power
        # Otherwise the rounding in a row's sum would double with each squaring.
        power /= power.sum(axis=1, keepdims=True)


def _once_settled(chain: Chain, belief: Floats, steps: int, budget: float) -> Floats | None:
    """Step until bPᵗ is within `SETTLED` of its limiting cycle, then turn that cycle to step n.

    Two distributions never move apart under P, so the answer is within `SETTLED` too.
    """
    label, phase = chain.classes.label, chain.classes.phase
    period = np.maximum(chain.classes.period, 1)
    first_phase = (np.cumsum(period) - period)[label]

    def limit(now: Floats, steps_later: int) -> Floats:
        # The mass of each phase moves on as one, and spreads out as the stationary distribution.
        mass = np.bincount(first_phase + phase, now, minlength=int(period.sum()))
        origin = first_phase + (phase - (steps_later % period)[label]) % period[label]
        return np.asarray(mass[origin] * period[label] * chain.stationary)

    affordable = 1 + int(budget / (chain.transition.size + STEP_OVERHEAD))
    for step, now in enumerate(islice(distributions(chain.transition, belief), affordable + 1)):
        if step == steps:
            return now
        if step % 128 == 127 and np.abs(now - limit(now, 0)).sum() <= SETTLED:
            return limit(now, steps - step)
        if step == SHORT_TRY and steps > affordable and _least_to_settle(chain, now) > affordable:
            break
    return None


def _least_to_settle(chain: Chain, belief: Floats) -> float:
    """A lower bound on the steps that bPᵗ needs to settle, so that a hopeless try ends early.

    Let h be the expected steps to the far end of a closed class. A step lowers the mean of h by at
    most 1, and it has to come down to its long-run mean, give or take a period.
    """
    classes = chain.classes
    distance = steps_to(possible_steps(csr_array(chain.transition.T)), belief == belief.max())
    farthest = np.zeros(len(classes.closed))
    np.maximum.at(farthest, classes.label, distance)
    try:
        times = hitting_times(
            chain, classes.recurrent & (distance >= 0.75 * farthest[classes.label])
        )
    except OutOfReachError:
        return 0.0
    slack = classes.period.max() + 10 * ACCURACY * times.max()
    return float((belief - chain.long_run(belief)) @ times - slack)


def hitting_probabilities(chain: Chain, targets: Ints) -> Floats:
    """State by target: the chance that this is the first of the `targets` to be visited."""
    outcome = np.zeros((chain.transition.shape[0], len(targets)))
    outcome[targets, np.arange(len(targets))] = 1
    if not len(targets):
        return outcome
    stopped = chain.stopped_at(outcome.sum(axis=1) > 0)
    if stopped.has_one_end:
        return np.ones_like(outcome)
    return stopped.reduction.expected_outcome(outcome).clip(max=1)


def hitting_times(chain: Chain, targets: Bools) -> Floats:
    """The expected number of steps to the first target: infinite if it may never be reached."""
    stopped = chain.stopped_at(targets)
    elsewhere = stopped.classes.recurrent & ~targets
    may_miss = np.isfinite(steps_to(possible_steps(stopped.transition), elsewhere))
    if may_miss.all():
        return np.full(len(targets), np.inf)
    # No other state leads to those, so stopping at them changes nothing but the work.
    return np.where(may_miss, np.inf, stopped.stopped_at(may_miss).reduction.expected_steps())
