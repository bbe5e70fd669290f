"""Play many runs of a policy side by side, and say how far their averages can be trusted."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints, Matrix
from math_ai_agents.solvers.budget import Budget
from math_ai_agents.solvers.policies.belief_batches import BatchFilter, compact
from math_ai_agents.solvers.policies.belief_policies import BeliefPolicy
from math_ai_agents.solvers.policies.controllers import Controller
from math_ai_agents.solvers.policies.exact_play import Record
from math_ai_agents.solvers.policies.play import Outcomes, Play

CONFIDENCE = 0.95
# Fewer runs than this say too little about their own error.
FEWEST_RUNS = 30
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
_BATCH_NUMBERS = 4_000_000


@dataclass(frozen=True)
class Estimate:
    """An average over runs, and the ends of its confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Batch:
    """Some runs.

    Attributes:
        runs: Run by total: the return, openings, correct openings, and listens before opening.
        course: Step by average: reward, return, the return's variance, and the three tallies.
        first_listens: The share of runs that have only listened, after each step.
    """

    runs: Floats
    course: Floats
    first_listens: Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """`record` holds averages over the runs where exact evaluation has expectations."""

    runs: int
    record: Record
    mean: Estimate
    accuracy: Estimate
    listens: Estimate


def simulate(
    play: Play,
    policy: BeliefPolicy | Controller,
    steps: int,
    cap: int,
    runs: int,
    generator: np.random.Generator,
    budget: Budget | None = None,
) -> Iterator[Batch]:
    """Yield the runs in batches, so that a time limit leaves whole runs. `summarise` joins them.

    Each lasts `steps` steps, or up to `cap` while it is still waiting to open for the first time.
    """
    budget = budget or Budget()
    counting = isinstance(policy, Controller)
    largest = 50_000 if counting else max(FEWEST_RUNS, _BATCH_NUMBERS // (play.pomdp.n_states + 80))
    size = max(
        FEWEST_RUNS, min(2000 if counting else 8000 // play.pomdp.n_states**2, 10**6 // steps)
    )
    while runs:
        size = min(size, largest, runs)
        agents = _Walkers(policy) if isinstance(policy, Controller) else _Believers(play, policy)
        yield _batch(play, agents, steps, cap, size, generator, budget)
        runs, size = runs - size, 8 * size


class _Walkers:
    """Agents that each stand on a node of a controller."""

    def __init__(self, controller: Controller) -> None:
        self.controller = controller

    def act(self, nodes: Ints, budget: Budget) -> Ints:
        return self.controller.actions[nodes]

    def observe(self, nodes: Ints, actions: Ints, seen: Ints) -> Ints:
        return self.controller.successors[nodes, seen]


class _Believers:
    """Agents that each point to a row of `beliefs`. Those with the same history share one."""

    def __init__(self, play: Play, policy: BeliefPolicy) -> None:
        self.pomdp, self.policy, self.bayes = play.pomdp, policy, BatchFilter(play.pomdp)
        self.beliefs: Matrix = compact(play.belief[None, :])

    def act(self, rows: Ints, budget: Budget) -> Ints:
        return np.asarray(self.policy.best_actions(self.beliefs, budget).argmax(axis=1)[rows])

    def observe(self, rows: Ints, actions: Ints, seen: Ints) -> Ints:
        pomdp = self.pomdp
        shape = pomdp.n_actions, self.beliefs.shape[0], pomdp.n_observations
        histories, rows = np.unique(np.ravel_multi_index((actions, rows, seen), shape), False, True)
        taken, parents, seen = np.unravel_index(histories, shape)
        predicted = self.bayes.predict(self.beliefs[parents], taken)
        self.beliefs = compact(self.bayes.update(predicted, taken, seen))
        return np.asarray(rows)


def _batch(
    play: Play,
    agents: _Walkers | _Believers,
    steps: int,
    cap: int,
    size: int,
    generator: np.random.Generator,
    budget: Budget,
) -> Batch:
    pomdp, moves, readings = play.pomdp, play.moves, play.readings
    runs, course, first_listens = np.zeros((4, size)), np.zeros((steps, 6)), np.zeros(cap)
    # Runs drop out when they have ended. `playing` numbers those that are left.
    playing, places, waiting = np.arange(size), np.zeros(size, np.intp), np.ones(size)
    start = Outcomes([play.belief[None, :]])
    states = start.columns[start.sample(places, generator)]
    step = 0
    while step < max(steps, cap):
        budget.check()
        actions = agents.act(places, budget)
        rows = actions * pomdp.n_states + states
        move, tallies = moves.sample(rows, generator), play.tallies[rows].T
        waiting = waiting * tallies[0]
        if step < cap:
            runs[3, playing] += waiting
            first_listens[step] = waiting.sum() / size
        if step < steps:
            rewards = pomdp.reward.ravel()[rows] + play.surprises[move]
            runs[0, playing] += pomdp.discount**step * rewards
            runs[1:3, playing] += tallies[1:]
            course[step, :3] = rewards.sum() / size, runs[0].mean(), (runs[0] - runs[0, 0]).var()
            course[step, 3:] = tallies.sum(axis=1) / size
        step, states = step + 1, moves.columns[move]
        going = play.live[states] & ((step < steps) | ((waiting > 0) & (step < cap)))
        if not going.any():
            break
        if not going.all():
            playing, places, waiting = playing[going], places[going], waiting[going]
            actions, states = actions[going], states[going]
        seen = readings.columns[readings.sample(actions * pomdp.n_states + states, generator)]
        places = agents.observe(places, actions, seen)
    course[step:, 1:3] = course[min(step, steps) - 1, 1:3]
    return Batch(runs.T, course, first_listens)


def summarise(batches: list[Batch]) -> Sample:
    """Averages with intervals: mean ± z·sd/√n, which is sound when the runs are many."""
    runs = np.concatenate([batch.runs for batch in batches])
    shares = np.array([len(batch.runs) / len(runs) for batch in batches])
    courses = np.stack([batch.course for batch in batches], axis=-1)
    course = courses @ shares
    between = courses[:, 1] - courses[:, 1, :1]
    variance = course[:, 2] + (between - (between @ shares)[:, None]) ** 2 @ shares
    spreads = np.sqrt(variance * len(runs) / (len(runs) - 1))
    first_listens = shares @ np.stack([batch.first_listens for batch in batches])
    record = Record(course[:, 0], course[:, 1], spreads, course[:, 3:], first_listens)
    accuracy = _proportion(runs[:, 2], runs[:, 1])
    return Sample(len(runs), record, _mean(runs[:, 0]), accuracy, _mean(runs[:, 3]))


def _mean(values: Floats) -> Estimate:
    mean = float(values.mean())
    margin = _Z * float((values - values[0]).std(ddof=1)) / math.sqrt(len(values))
    return Estimate(mean, mean - margin, mean + margin)


def _proportion(successes: Floats, trials: Floats) -> Estimate:
    """Wilson's interval, which keeps a width when no trial fails.

    Trials within a run may go wrong together, so they count for only as many independent ones as
    the scatter between runs supports.
    """
    if not (total := float(trials.sum())):
        return Estimate(math.nan, math.nan, math.nan)
    share = float(successes.sum()) / total
    variance = float(((successes - share * trials) ** 2).sum()) / total**2
    count = min(total, share * (1 - share) / variance) if variance else np.count_nonzero(trials)
    centre = (share * count + _Z**2 / 2) / (count + _Z**2)
    margin = _Z * math.sqrt(share * (1 - share) * count + _Z**2 / 4) / (count + _Z**2)
    return Estimate(share, max(0.0, centre - margin), min(1.0, centre + margin))
