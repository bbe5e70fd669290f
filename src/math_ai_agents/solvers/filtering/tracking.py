"""Follow a hidden state through a history of actions and observations.

Time 0 is the start. Step t takes `actions[t - 1]`, arrives in the state of time t, and shows
`observations[t - 1]` there. The three recursions are those of Rabiner (1989), "A tutorial on
hidden Markov models", with the action choosing each step's tables. They run in logarithms
wherever plain numbers could underflow, so a state is ruled out only if it is truly impossible.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isqrt

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints, dense
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.filtering.log_steps import FEW_STATES, Move, Steps, carry, log, rescaled

# Probabilities that differ by less than this share count as equal.
TIE = 1e-9

# In place of an observation: the step was taken blind.
NOTHING_SEEN = -1

_WINDOW_NUMBERS = 4_000_000


class ImpossibleHistory(ValueError):
    """The observation at index `step` has probability 0, given `belief` before that step."""

    def __init__(self, step: int, belief: Floats) -> None:
        super().__init__(f"the observation at index {step} has probability 0")
        self.step, self.belief = step, belief


@dataclass(frozen=True, eq=False)
class Filtered:
    """What was known at each time.

    Attributes:
        times: The times that were kept, in increasing order.
        log_beliefs: log P(state | observations so far), kept time by state.
        log_chances: log P(observation | all before it), for every step.
    """

    times: Ints
    log_beliefs: Floats
    log_chances: Floats

    @property
    def beliefs(self) -> Floats:
        return np.exp(self.log_beliefs)

    @property
    def log_likelihood(self) -> float:
        """log P(all the observations | the actions)."""
        return float(self.log_chances.sum())


@dataclass(frozen=True, eq=False)
class StatePath:
    """The state at each time from 0, and log P(these states and the observations | the actions).

    `tied` says that another path is just as likely.
    """

    states: Ints
    log_probability: float
    tied: bool


def filter_history(
    pomdp: POMDP, belief: Floats, actions: Ints, observations: Ints, times: Ints | None = None
) -> Filtered:
    """Predict and update at every step:  b_t(s') ∝ O(a, s', o) Σ_s b_(t-1)(s) T(a, s, s').

    Beliefs are kept at `times` (by default all), and memory grows only with those.
    """
    times = np.arange(len(actions) + 1) if times is None else times
    moves = [Move(matrix) for matrix in pomdp.transition]
    history = _History(pomdp, moves, actions, actions, observations)
    return Filtered(times, *history.run(log(belief), times))


def smooth_history(pomdp: POMDP, filtered: Filtered, actions: Ints, observations: Ints) -> Floats:
    """P(state | the whole history), kept time by state: the belief with hindsight.

    It is proportional to b_t(s) β_t(s), where β_t(s) is the probability of all later
    observations:  β_(t-1)(s) = Σ_s' T(a, s, s') O(a, s', o) β_t(s').
    """
    # The product O β obeys the filter's own recursion, with time and the arrows reversed.
    sensed, seen = np.append(0, actions), np.append(NOTHING_SEEN, observations)
    times = filtered.times
    moves = [Move(matrix).reversed() for matrix in pomdp.transition]
    backward = _History(pomdp, moves, actions[::-1], sensed[-2::-1], seen[-2::-1])
    last, _ = rescaled(log(_likelihoods(pomdp, sensed[-1:], seen[-1:])[0]))
    from_now_on = backward.run(last, len(actions) - times[::-1])[0][::-1]
    # Both factors hold the present observation, so it is divided out once.
    present = _likelihoods(pomdp, sensed[times], seen[times])
    joint = filtered.log_beliefs + from_now_on - log(np.where(present > 0, present, 1.0))
    return np.exp(rescaled(joint.T)[0].T)


def later_evidence(pomdp: POMDP, action: int, observation: int) -> Floats:
    """β one step from the end: the chance, from each state, that the action shows this."""
    (likelihood,) = _likelihoods(pomdp, np.array([action]), np.array([observation]))
    return np.asarray(pomdp.transition[action] @ likelihood)


def most_likely_path(pomdp: POMDP, belief: Floats, actions: Ints, observations: Ints) -> StatePath:
    """Viterbi's algorithm:  m_t(s') = O(a, s', o) max_s m_(t-1)(s) T(a, s, s').

    Only the scores at the start of each window are stored. The walk back works out the rest again.
    """
    moves = [Move(matrix) for matrix in pomdp.transition]
    history = _History(pomdp, moves, actions, actions, observations)
    scores, gain = rescaled(log(belief), best=True)
    log_probability, checkpoints = float(gain), []
    for window, rows, gains in history.sweep(scores, best=True):
        checkpoints.append((window, scores))
        scores = rows[-1].copy()
        log_probability += float(gains.sum())
    state, tied = _first_best(scores)
    path = [state]
    for window, scores in reversed(checkpoints):
        steps = history.steps(window)
        if window.stop < len(actions):
            rows, _ = carry(scores, steps, best=True)
        earlier, tied_here = _walk_back(path[-1], np.vstack((scores, rows[:-1])), steps)
        path += earlier
        tied |= tied_here
    return StatePath(np.array(path[::-1]), log_probability, tied)


def _first_best(scores: Floats) -> tuple[int, bool]:
    """The first of the best scores, and whether there are several."""
    (best,) = (scores >= scores[scores.argmax()] - TIE).nonzero()
    return int(best[0]), len(best) > 1


def _walk_back(state: int, scores: Floats, steps: Steps) -> tuple[list[int], bool]:
    """The states before `state`, latest first, from the scores before each step; and any tie."""
    path, tied = [], False
    n_steps, n_states = scores.shape
    if n_states <= FEW_STATES:
        ways = steps.log_matrices.take(steps.kinds, axis=2) + scores.T[:, None]
        best = ways >= ways.max(axis=0) - TIE
        came_from = best.argmax(axis=0).tolist()
        arrived = state
        for step in reversed(range(n_steps)):
            path.append(state := came_from[state][step])
        taken = best[:, [arrived, *path[:-1]], np.arange(n_steps)[::-1]]
        return path, int(taken.sum()) > n_steps
    for before, kind in zip(scores[::-1], steps.kinds[::-1].tolist(), strict=True):
        sources, log_chances, starts = steps.moves[kind].arrivals
        into = slice(starts[state], starts[state + 1])
        way, tied_here = _first_best(before[sources[into]] + log_chances[into])
        path.append(state := int(sources[into][way]))
        tied |= tied_here
    return path, tied


def _likelihoods(pomdp: POMDP, actions: Ints, observations: Ints) -> Floats:
    """O(a, s', o) for each pair of an action and an observation: pair by state."""
    table = np.ones((len(actions), pomdp.n_states))
    for action in set(actions.tolist()):
        pairs = np.flatnonzero((actions == action) & (observations != NOTHING_SEEN))
        table[pairs] = dense(pomdp.observation[action][:, observations[pairs]]).T
    return table


@dataclass(frozen=True, eq=False)
class _History:
    """At step t, move by `moves[moved[t]]`, then see `seen[t]` with the sensor of `sensed[t]`."""

    pomdp: POMDP
    moves: Sequence[Move]
    moved: Ints
    sensed: Ints
    seen: Ints

    def steps(self, window: slice) -> Steps:
        shape = (self.pomdp.n_actions, self.pomdp.n_actions, self.pomdp.n_observations + 1)
        triples = (self.moved[window], self.sensed[window], self.seen[window] - NOTHING_SEEN)
        distinct, kinds = np.unique(np.ravel_multi_index(triples, shape), return_inverse=True)
        moved, sensed, seen = np.unravel_index(distinct, shape)
        likelihoods = _likelihoods(self.pomdp, sensed, seen + NOTHING_SEEN)
        return Steps(kinds, [self.moves[action] for action in moved], likelihoods)

    def sweep(self, weights: Floats, best: bool) -> Iterator[tuple[slice, Floats, Floats]]:
        """Go through in windows of bounded memory, giving each one's log weights and gains."""
        n_states, n_steps = self.pomdp.n_states, len(self.moved)
        per_step = max(n_states**2, 32) if n_states <= FEW_STATES else n_states
        length = max(_WINDOW_NUMBERS // per_step, isqrt(n_steps), 1)
        for first in range(0, n_steps, length):
            window = slice(first, first + length)
            rows, gains = carry(weights, self.steps(window), best)
            if len(impossible := np.flatnonzero(gains == -np.inf)):
                step = int(impossible[0])
                before = rows[step - 1] if step else weights
                raise ImpossibleHistory(first + step, np.exp(rescaled(before)[0]))
            yield window, rows, gains
            weights = rows[-1]

    def run(self, weights: Floats, times: Ints) -> tuple[Floats, Floats]:
        """The log weights at `times`, and the gain of every step."""
        kept, all_gains = np.empty((len(times), len(weights))), np.empty(len(self.moved))
        kept[times == 0] = weights
        for window, rows, gains in self.sweep(weights, best=False):
            low, high = np.searchsorted(times, (window.start, window.stop), side="right")
            kept[low:high] = rows[times[low:high] - window.start - 1]
            all_gains[window] = gains
        return kept, all_gains
