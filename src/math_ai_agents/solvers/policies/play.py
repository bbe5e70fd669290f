"""The rules of a POMDP laid out for playing it, and what counts as listening or opening."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats, Ints, Matrix
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.exact.alpha_vectors import live_states
from math_ai_agents.solvers.policies.belief_batches import stacked


class Outcomes:
    """The nonzero entries of one matrix for each action. Row a·S + s is action a in state s."""

    def __init__(self, matrices: Sequence[Matrix]) -> None:
        matrix = stacked(list(matrices))
        self.rows, self.columns = (index.astype(np.intp) for index in matrix.nonzero())
        self.chances: Floats = np.ravel(matrix[self.rows, self.columns])
        self.counts = np.bincount(self.rows, minlength=matrix.shape[0])
        self.ends = self.counts.cumsum()

    def every(self, rows: Ints) -> tuple[Ints, Ints]:
        """All the entries of these rows: for each, its position in `rows` and its own number."""
        counts = self.counts[rows]
        owners = np.arange(len(rows)).repeat(counts)
        return owners, np.arange(len(owners)) + (self.ends[rows] - counts.cumsum())[owners]

    def sample(self, rows: Ints, generator: np.random.Generator) -> Ints:
        """One entry of each of these rows, drawn by its chance."""
        ends = self.ends[rows]
        starts = ends - self.counts[rows]
        low, high = self._running[starts], self._running[ends]
        drawn = self._running.searchsorted(
            low + (high - low) * generator.random(len(rows)), "right"
        )
        return np.asarray(np.minimum(drawn, ends) - 1)

    @cached_property
    def _running(self) -> Floats:
        return np.concatenate(([0.0], self.chances.cumsum()))


@dataclass(frozen=True, eq=False)
class Play:
    """A POMDP with a start, and the terms in which a policy's play is described.

    Attributes:
        listening: Which actions only gather information. Any other one is an *opening*, and it is
            *correct* if no opening pays more in the true state.
        move_rewards: Where a reward depends on the next state: flat positions in action by state
            by next state, in rising order, and the rewards. They matter only to the spread.
    """

    pomdp: POMDP
    belief: Floats
    listening: Bools
    move_rewards: tuple[Ints, Floats] | None = None

    @cached_property
    def live(self) -> Bools:
        return live_states(self.pomdp)

    @cached_property
    def moves(self) -> Outcomes:
        return Outcomes(self.pomdp.transition)

    @cached_property
    def readings(self) -> Outcomes:
        return Outcomes(self.pomdp.observation)

    @cached_property
    def surprises(self) -> Floats:
        """For each entry of `moves`, how far its reward lies above the mean of its row."""
        moves = self.moves
        if self.move_rewards is None:
            return np.zeros(len(moves.rows))
        positions, rewards = self.move_rewards
        wanted = moves.rows * self.pomdp.n_states + moves.columns
        found = positions.searchsorted(wanted).clip(max=len(positions) - 1)
        above = rewards[found] - self.pomdp.reward.ravel()[moves.rows]
        varies = (positions[found] == wanted) & (np.abs(above) > 1e-15 * np.abs(rewards[found]))
        return np.where(varies, above, 0.0)

    @cached_property
    def tallies(self) -> Floats:
        """Row a·S + s: whether that is a listen, an opening, and a correct opening."""
        reward, listening = self.pomdp.reward, self.listening[:, None]
        correct = reward >= np.where(listening, -np.inf, reward).max(axis=0)
        opens = ~listening & self.live
        kinds = np.stack((listening & self.live, opens, opens & correct), axis=-1)
        return kinds.reshape(-1, 3).astype(float)


def leave_the_state_alone(pomdp: POMDP) -> Bools:
    """The actions under which every state stays put: those that can only gather information."""
    return np.array([(matrix.diagonal() == 1).all() for matrix in pomdp.transition])


def bits_per_listen(pomdp: POMDP, belief: Floats, action: int) -> float:
    """What one observation tells of the state: I = Σ P(s', o) log₂ [P(o | s') / P(o)] (Shannon).

    For a symmetric sensor and a uniform belief, such as the Tiger's, this is the channel capacity.
    """
    predicted, sensor = belief @ pomdp.transition[action], pomdp.observation[action]
    states, seen = sensor.nonzero()
    likelihood = np.ravel(sensor[states, seen])
    joint = predicted[states] * likelihood
    occurs = joint > 0
    ratios = np.log2(likelihood[occurs]) - np.log2(np.bincount(seen, joint)[seen[occurs]])
    bits = float(joint[occurs] @ ratios)
    return bits if bits > 1e-15 else 0.0
