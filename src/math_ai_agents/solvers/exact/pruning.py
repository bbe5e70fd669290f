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
from math_ai_agents.solvers.budget import BLOCK, Budget, blocks
from math_ai_agents.solvers.exact.alpha_vectors import envelope_corners
from math_ai_agents.solvers.exact.simplex import GainProgrammes

# A vector that gains less than this share of the values' size is dropped, and the loss recorded.
PRECISION = 1e-10
# One round of bookkeeping between pivots takes as long as pivoting on this many numbers.
ATTENTION = 60_000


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
    scale: Floats | None = None,
) -> Pruned:
    """The vectors (plan by state) that form the upper envelope; with two states, sorted by slope.

    `hints` are beliefs worth trying first, such as the witnesses of the horizon before. `precision`
    is a share of `scale`, the size of each state's values, by default read off the vectors.
    """
    budget = budget or Budget()
    n_states = vectors.shape[1]
    if n_states == 2:
        return _prune_lines(vectors, precision, scale)
    # Shifting or stretching one state's values changes no dominance, and a state in which all
    # vectors agree plays no part.
    top = vectors.max(axis=0)
    matter = np.flatnonzero(top > vectors.min(axis=0))
    if not len(matter):
        return Pruned(np.zeros(1, np.intp), np.full((1, n_states), 1 / n_states), 0.0)
    scale = (value_scale(vectors) if scale is None else scale)[matter]
    trials = np.eye(min(len(matter), 1 + BLOCK // len(matter)), len(matter))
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
    if vectors.shape[1] == 2:
        # Between the corners of the rivals' envelope the difference is convex, so it peaks at one.
        corners = envelope_corners(rivals[_prune_lines(rivals, 0.0).kept])
        return float((heights(vectors, corners, budget) - heights(rivals, corners, budget)).max())
    # The last digits of a ruinous value are rounding, though they may exceed a typical value.
    scale = float(value_scale(rivals).max())
    vectors = vectors - 1e-14 * np.maximum(np.abs(vectors) - 100 * scale, 0)
    vectors, rivals = vectors / scale, rivals / scale
    largest = -np.inf
    for block in blocks(len(vectors), _programme_size(rivals)):
        budget.check(3 * _programme_size(rivals))
        first_rival, gaps = nearest(vectors[block], rivals, budget)
        programmes = GainProgrammes(vectors[block], rivals, first_rival)
        for pivots_left in reversed(range(_patience(rivals))):
            budget.check()
            done = (programmes.gains <= largest) | programmes.pivot(1e-14) | (pivots_left == 0)
            if done.any():
                largest = max(largest, np.minimum(programmes.proven_gains(done), gaps[done]).max())
                programmes.retain(~done)
                gaps = gaps[~done]
            if not len(programmes):
                break
    return float(largest * scale)


def heights(vectors: Floats, beliefs: Floats, budget: Budget) -> Floats:
    """The envelope at each belief."""
    values = np.empty(len(beliefs))
    for block in blocks(len(beliefs), len(vectors)):
        budget.check()
        values[block] = (vectors @ beliefs[block].T).max(axis=0)
    return values


def nearest(vectors: Floats, rivals: Floats, budget: Budget) -> tuple[Ints, Floats]:
    """For each vector, the rival that comes closest to beating it in every state, and the gap."""
    index, gap = np.empty(len(vectors), np.intp), np.empty(len(vectors))
    by_state = np.ascontiguousarray(rivals.T)[:, None, :]
    for block in blocks(len(vectors), rivals.size):
        budget.check()
        excess = (np.ascontiguousarray(vectors[block].T)[:, :, None] - by_state).max(axis=0)
        index[block], gap[block] = excess.argmin(axis=1), excess.min(axis=1)
    return index, gap


def nudged(beliefs: Floats, nudge: float | Floats) -> Floats:
    """Beliefs moved off faces and ridges, where a vector that only touches could win a tie."""
    beliefs = np.maximum(beliefs, 0) + nudge * _irregular_belief(beliefs.shape[1])
    return np.asarray(beliefs / beliefs.sum(axis=1, keepdims=True))


def distinct_winners(winners: Floats, beliefs: Floats, precision: float, budget: Budget) -> Ints:
    """Of the best vectors at some beliefs, those whose belief no earlier one serves as well."""
    rows = np.unique(winners @ _irregular_belief(winners.shape[1]), return_index=True)[1]
    winners, beliefs = winners[rows], beliefs[rows]
    own = np.einsum("ps,ps->p", winners, beliefs) - precision / 4
    first = np.empty(len(rows), np.intp)
    for block in blocks(len(rows), len(rows)):
        budget.check()
        as_good = beliefs[block] @ winners[: block.stop].T >= own[block, None]
        first[block] = as_good.argmax(axis=1)
    return rows[first >= np.arange(len(rows))]


class _Sieve:
    """Lark's filter in progress: every vector is kept, dropped or still `undecided`."""

    def __init__(self, vectors: Floats, precision: float, budget: Budget) -> None:
        self.vectors, self.precision, self.budget = vectors, precision, budget
        self.undecided = np.ones(len(vectors), bool)
        self.kept: Ints = np.empty(0, np.intp)
        self.witnesses: Floats = np.empty((0, vectors.shape[1]))
        self.steepness = max(1.0, -vectors.min())
        self.loss = 0.0

    def keep_best_at(self, beliefs: Floats, nudge: float | Floats) -> Ints:
        """Keep the best undecided vector at each belief, unless one as good there is kept."""
        beliefs = nudged(beliefs, nudge / self.steepness)
        running = self.undecided.nonzero()[0]
        by_state = self.vectors[running].T
        best = np.empty(len(beliefs), np.intp)
        for block in blocks(len(beliefs), len(running)):
            self.budget.check()
            best[block] = (beliefs[block] @ by_state).argmax(axis=1)
        winners = running[best]
        distinct = distinct_winners(self.vectors[winners], beliefs, self.precision, self.budget)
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
        closest, _ = nearest(self.vectors[doubtful], self.vectors[self.kept], self.budget)
        self._keep(doubtful, self.witnesses[closest])

    def _settle(self, batch: Ints) -> None:
        rivals = self.vectors[self.kept]
        self.budget.check(3 * _programme_size(rivals))
        first_rival, gaps = nearest(self.vectors[batch], rivals, self.budget)
        open_ = ~self._drop(batch, gaps)
        batch = batch[open_]
        if not len(batch):
            return
        programmes = GainProgrammes(self.vectors[batch], rivals, first_rival[open_])
        while len(batch):
            optimal, done = self._pivot_until_many_wait(programmes)
            if not (optimal.any() or done.any()):
                return
            if done.any():
                self._drop(batch[done], programmes.proven_gains(done))
            rising = optimal & ~done
            if rising.any():
                nudge = np.minimum(programmes.gains[rising, None] / 16, 1e-6)
                winners = self.keep_best_at(programmes.beliefs[rising], nudge)
                programmes.add_rivals(self.vectors[winners])
                done |= ~self.undecided[batch]
            batch = batch[~done]
            programmes.retain(~done)

    def _pivot_until_many_wait(self, programmes: GainProgrammes) -> tuple[Bools, Bools]:
        """Which programmes are optimal, and which show their candidate to be dominated."""
        # Attending to them has a fixed cost, worth paying only when the idle ones cost as much.
        idle, enough = 0, ATTENTION // _programme_size(self.witnesses)
        for _ in range(_patience(self.witnesses)):
            self.budget.check()
            optimal = programmes.pivot(self.precision / 8)
            done = programmes.gains <= self.precision * 0.99
            waiting = int(np.count_nonzero(optimal | done))
            idle += waiting
            if idle > enough or 4 * waiting > 3 * len(programmes):
                break
        return optimal, done

    def _keep(self, winners: Ints, witnesses: Floats) -> None:
        self.undecided[winners] = False
        self.kept = np.concatenate((self.kept, winners))
        self.witnesses = np.concatenate((self.witnesses, witnesses))

    def _drop(self, batch: Ints, gains: Floats) -> Bools:
        dominated = gains <= self.precision
        self.undecided[batch[dominated]] = False
        self.loss = float(gains.max(where=dominated, initial=self.loss))
        return dominated


def _prune_lines(lines: Floats, precision: float, scale: Floats | None = None) -> Pruned:
    """Two states need no programmes: the envelope is the convex hull of the points (α_0, α_1)."""
    # From best to worst in the first state, a line matters only if it sets a record in the second.
    order = np.lexsort(-lines.T[::-1])
    record = np.maximum.accumulate(lines[order, 1])
    order = order[np.concatenate(([True], record[1:] > record[:-1]))]
    first, second = lines[order].T.tolist()

    def gain(line: int, left: int, right: int) -> float:
        """How far a line rises above the point where two others cross."""
        fall, rise = first[left] - first[right], second[right] - second[left]
        # Measured from the nearer neighbour, so that a ruinous value does not swamp the rest.
        base = left if second[line] - second[left] < first[line] - first[right] else right
        above = (first[line] - first[base]) * rise + (second[line] - second[base]) * fall
        return float(above / (fall + rise))

    hull: list[int] = []
    for line in range(len(order)):
        while len(hull) > 1 and gain(hull[-1], hull[-2], line) <= 0:
            hull.pop()
        hull.append(line)

    # Thin the hull. What the dropped lines gained adds up until the next line is kept.
    if scale is None:
        middle = max(hull, key=lambda line: first[line] + second[line])
        scale = np.maximum(np.abs((first[0], second[-1])), np.abs((first[middle], second[middle])))
    tolerance = precision * float(scale.min())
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
    corners = envelope_corners(lines[order[kept]])
    return Pruned(order[kept], (corners[1:] + corners[:-1]) / 2, loss)


def value_scale(vectors: Floats) -> Floats:
    """The size of each state's values along the envelope. A ruinous plan does not inflate it."""
    size = np.maximum(np.abs(vectors.max(axis=0)), np.abs(vectors[vectors.sum(axis=1).argmax()]))
    # A state whose values happen to be near 0 borrows its size from the others.
    sizes = sorted(filter(None, size.tolist())) or [np.abs(vectors).max() or 1.0]
    return np.asarray(np.maximum(size, max(1e-4 * sizes[(len(sizes) - 1) // 2], 1e-14 * sizes[-1])))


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
