"""A policy graph in its model is a Markov chain over the pairs of a node and a state.

v(n, s) = r(s, a_n) + γ Σ_s' T(s' | s, a_n) Σ_o O(o | s', a_n) v(successor of n after o, s')
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.solvers.anytime.effort import Effort
from math_ai_agents.solvers.anytime.regions import Atlas, Step

_MOST_SWEEPS = 1000
# Up to this many pairs the equations are solved directly; more where sweeps would crawl.
_FEW_PAIRS = 300
# The visits only guide the wiring, so this share of them may go uncounted.
_UNCOUNTED = 0.01


class PlanChain:
    """Nodes are sorted by region. A step is a move of the state, then a reading that picks a node.

    The two are kept apart because their product has many more entries. Where a move has many
    outcomes, the nodes that make it share one matrix.
    """

    def __init__(
        self, atlas: Atlas, regions: Ints, actions: Ints, successors: Ints, effort: Effort
    ) -> None:
        self.atlas, self.effort = atlas, effort
        self.regions, self.actions, self.successors = regions, actions, successors
        widths = np.array([region.width for region in atlas.regions])[regions]
        self.firsts = np.concatenate(([0], widths.cumsum()))
        self.borders = regions.searchsorted(np.arange(len(atlas.regions) + 1))
        self.reward = np.empty(self.firsts[-1])
        self._shared: list[tuple[Ints, slice, Floats]] = []
        readings: list[tuple[Floats, Ints, Ints]] = []
        moves = [(np.empty(0), np.empty(0, np.intp), np.empty(0, np.intp))]
        done = 0
        for nodes, pairs, step in self._groups():
            count, width = len(nodes), len(step.counts)
            following = self.firsts[successors[nodes][:, step.observations]] + step.arrivals
            readings.append(
                (np.tile(step.chances, count), following.ravel(), np.tile(step.counts, count))
            )
            if step.moves.nnz > max(10 * width, pairs.shape[1] * width / 30) and width > 20:
                self._shared.append(
                    (pairs, slice(done, done + count * width), step.moves.toarray())
                )
            else:
                arrivals = np.add.outer(done + width * np.arange(count), step.moves.col).ravel()
                moves.append(
                    (np.tile(step.moves.data, count), pairs[:, step.moves.row].ravel(), arrivals)
                )
            done += count * width
            effort.spend(20, 15 * following.size)
        chances, columns, counts = map(np.concatenate, zip(*readings, strict=True))
        starts = np.concatenate(([0], counts.cumsum()))
        self._readings = csr_array((chances, columns, starts), (done, len(self.reward)))
        chances, rows, columns = map(np.concatenate, zip(*moves, strict=True))
        self._moves = csr_array((chances, (rows, columns)), (len(self.reward), done))

    def _groups(self) -> Iterator[tuple[Ints, Ints, Step]]:
        """The nodes that share a region and an action, their pairs, and each step they can take."""
        for region, (low, high) in zip(self.atlas.regions, pairwise(self.borders), strict=True):
            for action in np.unique(self.actions[low:high]).tolist():
                nodes = low + np.flatnonzero(self.actions[low:high] == action)
                pairs = np.add.outer(self.firsts[nodes], np.arange(region.width))
                self.reward[pairs] = region.reward[action]
                yield from (
                    (nodes, pairs, k.steps[action]) for k in region.links if action in k.steps
                )

    def values(self, guess: list[Floats], tolerance: float) -> list[Floats]:
        """A lower bound on v, node by state for each region. Sweeps stop within `tolerance` of v.

        If a sweep changes no value by less than m, all later ones add at least γm / (1 − γ)
        (MacQueen, 1966). So the result is a bound, however poor the guess.
        """
        discount = self.atlas.pomdp.discount
        if self._small:
            values = np.linalg.solve(self._equations(), self.reward).astype(float)
        else:
            values = np.concatenate([table.ravel() for table in guess])
        for _ in range(2 if self._small else _MOST_SWEEPS):
            before, values = values, self.reward + discount * self._backward(values)
            change = (values - before) * (discount / (1 - discount))
            if np.ptp(change) <= tolerance:
                break
        return self._by_region(values + change.min())

    def visits(self, start: int) -> list[Floats]:
        """The discounted time spent in each pair, node by state for each region."""
        discount, now = self.atlas.pomdp.discount, np.zeros(len(self.reward))
        now[self.firsts[start] : self.firsts[start + 1]] = self.atlas.start
        if self._small:
            return self._by_region(np.linalg.solve(self._equations().T, now).clip(0))
        total, readings, moves = now.copy(), self._readings.T, self._moves.T
        for _ in range(_MOST_SWEEPS):
            moved = moves @ now
            for pairs, arrivals, matrix in self._shared:
                moved[arrivals] = (now[pairs] @ matrix).ravel()
            now = discount * (readings @ moved)
            total += now
            self._count_sweep()
            if now.sum() < _UNCOUNTED:
                break
        return self._by_region(total)

    @property
    def _small(self) -> bool:
        most = _FEW_PAIRS * (5 if self.atlas.pomdp.discount > 0.99 else 1)
        return len(self.reward) <= most and not self._shared

    def _equations(self) -> Floats:
        """I − γP"""
        chain = (self._moves @ self._readings).toarray()
        self.effort.spend(50, products=len(chain) ** 3)
        return np.asarray(np.eye(len(chain)) - self.atlas.pomdp.discount * chain)

    def _backward(self, values: Floats) -> Floats:
        """The expected value one step later."""
        read = self._readings @ values
        expected: Floats = self._moves @ read
        for pairs, arrivals, matrix in self._shared:
            expected[pairs] += read[arrivals].reshape(len(pairs), -1) @ matrix.T
        self._count_sweep()
        return expected

    def _count_sweep(self) -> None:
        products = sum(len(pairs) * matrix.size for pairs, _, matrix in self._shared)
        numbers = self._readings.nnz + self._moves.nnz + 3 * len(self.reward)
        self.effort.spend(8 + 4 * len(self._shared), numbers, products)

    def _by_region(self, pairs: Floats) -> list[Floats]:
        parts = np.split(pairs, self.firsts[self.borders[1:-1]])
        return [
            part.reshape(-1, r.width) for part, r in zip(parts, self.atlas.regions, strict=True)
        ]
