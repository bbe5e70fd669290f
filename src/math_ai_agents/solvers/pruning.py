"""Drop the alpha vectors that are best at no belief.

This is Lark's filter (White, 1991). Keep the best vector at some trial beliefs. Ask of every other
one whether it rises above those kept: if not, drop it; if so, keep the best vector at the belief
where it does, and ask again. A vector is dropped only with a proof, so numerical trouble can leave
a needless vector in but never a needed one out.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats, Ints
from math_ai_agents.solvers.alpha_vectors import belief_intervals
from math_ai_agents.solvers.budget import Budget
from math_ai_agents.solvers.simplex import GainProgrammes

# A vector that gains less than this share of the values' size is dropped, and the loss recorded.
PRECISION = 1e-10
# Work proceeds in blocks of about this many numbers, which stay in the processor's cache.
BLOCK = 200_000


@dataclass(frozen=True, eq=False)
class Pruned:
    """The rows kept, a belief where each is best, and the most that the envelope has sunk."""

    kept: Ints
    witnesses: Floats
    loss: float


def prune(
    vectors: Floats,
    hints: Floats | None = None,
    budget: Budget | None = None,
    precision: float = PRECISION,
) -> Pruned:
    """The vectors (plan by state) that form the upper envelope; with two states, sorted by slope.

    `hints` are beliefs worth trying first, such as the witnesses of the horizon before.
    """
    budget = budget or Budget()
    n_states = vectors.shape[1]
    if n_states == 2:
        return _prune_lines(vectors, precision)
    # Shifting or stretching one state's values changes no dominance, and a state in which all
    # vectors agree plays no part.
    top = vectors.max(axis=0)
    matter = np.flatnonzero(top > vectors.min(axis=0))
    if not len(matter):
        return Pruned(np.zeros(1, np.intp), np.full((1, n_states), 1 / n_states), 0.0)
    scale = _scale(vectors, top)[matter]
    trials = np.eye(len(matter))
    if hints is not None:
        trials = np.concatenate((hints[:, matter] * (scale / scale.max()), trials))

    sieve = _Sieve((vectors[:, matter] - top[matter]) / scale, precision, budget)
    sieve.keep_best_at(trials, nudge=1e-6)
    sieve.settle_the_rest()
    witnesses = np.zeros((len(sieve.kept), n_states))
    witnesses[:, matter] = sieve.witnesses * (scale.min() / scale)
    witnesses /= witnesses.sum(axis=1, keepdims=True)
    return Pruned(sieve.kept, witnesses, sieve.loss * float(scale.max()))


def largest_gain(vectors: Floats, rivals: Floats, budget: Budget | None = None) -> float:
    """A proven upper bound, tight but for rounding, on how far one envelope rises above another."""
    budget = budget or Budget()
    scale = float(_scale(rivals, rivals.max(axis=0)).max())
    vectors, rivals = vectors / scale, rivals / scale
    largest = -np.inf
    for block in _blocks(len(vectors), _programme_size(rivals)):
        budget.check(3 * _programme_size(rivals))
        programmes = GainProgrammes(vectors[block], rivals, nearest(vectors[block], rivals)[0])
        for pivots_left in reversed(range(_patience(rivals))):
            budget.check()
            done = (programmes.gains <= largest) | programmes.pivot(1e-14) | (pivots_left == 0)
            if done.any():
                largest = max(largest, programmes.proven_gains(done).max())
                programmes.retain(~done)
            if not len(programmes):
                break
    return float(largest * scale)


def nearest(vectors: Floats, rivals: Floats) -> tuple[Ints, Floats]:
    """For each vector, the rival that comes closest to beating it in every state, and the gap."""
    index, gap = np.empty(len(vectors), np.intp), np.empty(len(vectors))
    by_state = np.ascontiguousarray(rivals.T)[:, None, :]
    for block in _blocks(len(vectors), rivals.size):
        excess = (np.ascontiguousarray(vectors[block].T)[:, :, None] - by_state).max(axis=0)
        index[block], gap[block] = excess.argmin(axis=1), excess.min(axis=1)
    return index, gap


class _Sieve:
    """Lark's filter in progress: every vector is kept, dropped or still `undecided`."""

    def __init__(self, vectors: Floats, precision: float, budget: Budget) -> None:
        self.vectors, self.precision, self.budget = vectors, precision, budget
        self.undecided = np.ones(len(vectors), bool)
        self.kept: Ints = np.empty(0, np.intp)
        self.witnesses: Floats = np.empty((0, vectors.shape[1]))
        self.loss = 0.0

    def keep_best_at(self, beliefs: Floats, nudge: float | Floats) -> Ints:
        """Keep the best undecided vector at each belief, unless one as good there is kept."""
        # Off the faces and corners, a vector that merely touches the envelope cannot win a tie.
        beliefs = np.maximum(beliefs, 0) + nudge * _irregular_belief(beliefs.shape[1])
        beliefs /= beliefs.sum(axis=1, keepdims=True)
        running = self.undecided.nonzero()[0]
        by_state = self.vectors[running].T
        best = np.empty(len(beliefs), np.intp)
        for block in _blocks(len(beliefs), len(running)):
            self.budget.check()
            best[block] = (beliefs[block] @ by_state).argmax(axis=1)
        winners, first = np.unique(running[best], return_index=True)
        beliefs = beliefs[first]

        self.budget.check(2 * len(winners) ** 2)
        values = beliefs @ self.vectors[winners].T
        as_good = values >= values.diagonal()[:, None] - self.precision / 4
        distinct = as_good.argmax(axis=1) == np.arange(len(winners))
        self._keep(winners[distinct], beliefs[distinct])
        return winners[distinct]

    def settle_the_rest(self) -> None:
        # Pivots gather rounding errors, so a programme that ends without a proof starts afresh.
        for _ in range(3):
            waiting = self.undecided.nonzero()[0]
            while len(waiting):
                size = max(1, 2 * BLOCK // _programme_size(self.witnesses))
                self._settle(waiting[:size])
                waiting = waiting[size:]
                if len(waiting):
                    waiting = waiting[self.undecided[waiting]]
            if not self.undecided.any():
                return
        doubtful = self.undecided.nonzero()[0]
        closest, _ = nearest(self.vectors[doubtful], self.vectors[self.kept])
        self._keep(doubtful, self.witnesses[closest])

    def _settle(self, batch: Ints) -> None:
        rivals = self.vectors[self.kept]
        self.budget.check(3 * _programme_size(rivals))
        first_rival, gaps = nearest(self.vectors[batch], rivals)
        open_ = ~self._drop(batch, gaps)
        batch = batch[open_]
        if not len(batch):
            return
        programmes = GainProgrammes(self.vectors[batch], rivals, first_rival[open_])
        patience = _patience(rivals)
        while len(batch) and patience:
            self.budget.check()
            patience -= 1
            optimal = programmes.pivot(self.precision / 8)
            done = programmes.gains <= self.precision * 0.99
            if done.any():
                self._drop(batch[done], programmes.proven_gains(done))
            rising = optimal & ~done
            if rising.any():
                nudge = np.minimum(programmes.gains[rising, None] / 16, 1e-6)
                winners = self.keep_best_at(programmes.beliefs[rising], nudge)
                programmes.add_rivals(self.vectors[winners])
                done |= ~self.undecided[batch]
                patience = _patience(rivals)
            if done.any():
                batch = batch[~done]
                programmes.retain(~done)

    def _keep(self, winners: Ints, witnesses: Floats) -> None:
        self.undecided[winners] = False
        self.kept = np.concatenate((self.kept, winners))
        self.witnesses = np.concatenate((self.witnesses, witnesses))

    def _drop(self, batch: Ints, gains: Floats) -> Bools:
        dominated = gains <= self.precision
        self.undecided[batch[dominated]] = False
        self.loss = float(gains.max(where=dominated, initial=self.loss))
        return dominated


def _prune_lines(lines: Floats, precision: float) -> Pruned:
    """Two states need no programmes: the envelope is the convex hull of the points (α_0, α_1)."""
    # From best to worst in the first state, a line matters only if it sets a record in the second.
    order = np.lexsort(-lines.T[::-1])
    record = np.maximum.accumulate(lines[order, 1])
    order = order[np.concatenate(([True], record[1:] > record[:-1]))]
    first, second = lines[order].T.tolist()

    def gain(line: int, left: int, right: int) -> float:
        """How far a line rises above the point where two others cross."""
        fall, rise = first[left] - first[right], second[right] - second[left]
        above = (first[line] - first[left]) * rise + (second[line] - second[left]) * fall
        return float(above / (fall + rise))

    hull: list[int] = []
    for line in range(len(order)):
        while len(hull) > 1 and gain(hull[-1], hull[-2], line) <= 0:
            hull.pop()
        hull.append(line)

    # Thin the hull. What the dropped lines gained adds up until the next line is kept.
    middle = max(hull, key=lambda line: first[line] + second[line])
    sizes = abs(first[middle]), abs(second[middle])
    tolerance = precision * min(max(abs(first[0]), sizes[0]), max(abs(second[-1]), sizes[1]))
    kept: list[int] = []
    loss = lost = 0.0
    for line, following in zip(hull, [*hull[1:], None], strict=True):
        if following is None:
            gained = second[line] - second[kept[-1]] if kept else np.inf
        else:
            gained = gain(line, kept[-1], following) if kept else first[line] - first[following]
        if lost + gained > tolerance:
            kept.append(line)
            lost = 0.0
        else:
            lost += gained
            loss = max(loss, lost)
    centres = belief_intervals(lines[order[kept]]).sum(axis=1) / 2
    return Pruned(order[kept], np.column_stack((1 - centres, centres)), loss)


def _scale(vectors: Floats, top: Floats) -> Floats:
    """The size of each state's values along the envelope. A ruinous plan does not inflate it."""
    size = np.maximum(np.abs(top), np.abs(vectors[vectors.sum(axis=1).argmax()]))
    largest = size.max() or np.abs(vectors).max() or 1.0
    return np.asarray(np.maximum(size, 1e-4 * largest))


@cache
def _irregular_belief(n_states: int) -> Floats:
    """A fixed belief with no symmetry that a model is likely to share."""
    weights = 2 + np.sin(np.arange(1, n_states + 1) ** 2)
    return np.asarray(weights / weights.sum())


def _programme_size(rivals: Floats) -> int:
    return int((rivals.shape[1] + 2) ** 2 + len(rivals))


def _patience(rivals: Floats) -> int:
    """Pivots allowed without progress, so that a programme that cycles is given up."""
    return int(50 + 10 * rivals.shape[1])


def _blocks(count: int, numbers_each: int) -> list[slice]:
    step = max(1, BLOCK // numbers_each)
    return [slice(start, start + step) for start in range(0, count, step)]
