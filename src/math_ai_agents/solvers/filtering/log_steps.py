"""Carry weights on states through many steps, as logarithms, so that none rounds to zero.

One step moves the weights and then weighs them by a likelihood:

    w'(s') = L(s') ⊕_s w(s) M(s, s')

where ⊕ is a sum (to add up all paths) or a maximum (to follow the best path). After each step
the weights are rescaled so that their ⊕ is 1, and the factor's logarithm is the step's *gain*.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints, Matrix, dense
from math_ai_agents.solvers.belief import predict, update

# Up to this many states, multiplying whole matrices in bulk beats a Python loop over the steps.
FEW_STATES = 12
_SHORT = 64
_BLOCK = 256
_TRIAL_STEPS = 512
LOG_SMALLEST = -700.0  # e^-700 is about the smallest number that a float holds in full.
_FLOOR = -1e300


def log(values: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(values)


def total(log_weights: Floats, best: bool = False) -> Floats:
    """⊕ along the first axis, in logarithms: the sum, or with `best` the maximum."""
    top: Floats = log_weights.max(axis=0)
    if best:
        return top
    return top + log(np.exp(log_weights - np.maximum(top, _FLOOR)).sum(axis=0))


def rescaled(log_weights: Floats, best: bool = False) -> tuple[Floats, Floats]:
    """Weights whose ⊕ along the first axis is 1, and the gain. Weights of 0 stay 0."""
    gain = total(log_weights, best)
    return log_weights - np.maximum(gain, _FLOOR), gain


@dataclass(frozen=True, eq=False)
class Move:
    """A matrix M(s, s'), with the forms of it that the steps need."""

    matrix: Matrix

    def reversed(self) -> Move:
        """The same arrows, pointing the other way."""
        matrix = self.matrix
        return Move(matrix.T if isinstance(matrix, np.ndarray) else matrix.T.tocsr())

    @cached_property
    def arrivals(self) -> tuple[Ints, Floats, Ints]:
        """The ways into each state: their sources, their logarithms, and where each state's begin.

        The diagonal is always listed, so that no state has an empty list.
        """
        size = self.matrix.shape[0]
        if isinstance(self.matrix, np.ndarray):
            targets, sources = np.nonzero((self.matrix.T > 0) | np.eye(size, dtype=bool))
            chances = self.matrix[sources, targets]
            return sources, log(chances), np.searchsorted(targets, np.arange(size + 1))
        columns = self.matrix.tocsc()
        empty = np.flatnonzero(np.diff(columns.indptr) == 0)
        sources = np.insert(columns.indices.astype(np.intp), columns.indptr[empty], empty)
        chances = np.insert(columns.data, columns.indptr[empty], 0.0)
        starts = np.concatenate(([0], np.cumsum(np.maximum(np.diff(columns.indptr), 1))))
        return sources, log(chances), starts

    @cached_property
    def log_smallest(self) -> float:
        return _smallest(self.arrivals[1])

    def apply(self, log_weights: Floats, best: bool) -> Floats:
        sources, log_chances, starts = self.arrivals
        terms = log_weights[sources]
        terms += log_chances
        top = np.maximum.reduceat(terms, starts[:-1])
        if best:
            return top
        terms -= np.repeat(np.maximum(top, _FLOOR), starts[1:] - starts[:-1])
        return top + log(np.add.reduceat(np.exp(terms), starts[:-1]))


@dataclass(frozen=True, eq=False)
class Steps:
    """A run of steps. Step t is of kind k = `kinds[t]`, with `moves[k]` and `likelihoods[k]`."""

    kinds: Ints
    moves: Sequence[Move]
    likelihoods: Floats

    @cached_property
    def log_likelihoods(self) -> Floats:
        return log(self.likelihoods)

    @cached_property
    def log_safe(self) -> float:
        """No weight above this can underflow in one step, so a loss always leaves one below it."""
        smallest_move = min(move.log_smallest for move in self.moves)
        return LOG_SMALLEST - smallest_move - _smallest(self.log_likelihoods)

    @cached_property
    def log_matrices(self) -> Floats:
        """log M(s, s') L(s'): state by next state by kind."""
        moves = np.stack([dense(move.matrix) for move in self.moves], axis=-1)
        return log(moves) + self.log_likelihoods.T


def carry(log_weights: Floats, steps: Steps, best: bool = False) -> tuple[Floats, Floats]:
    """The log weights after each step (step by state), and each step's gain.

    `_in_logarithms` is the plain method. The others give the same result sooner, where they apply.
    """
    if found := _side_by_side(log_weights, steps, best):
        return found
    if len(log_weights) <= FEW_STATES and len(steps.kinds) > _SHORT:
        weights, gains = _in_pairs(log_weights, steps.log_matrices, steps.kinds, best)
        return weights.T, gains
    weights, gains = np.empty((len(steps.kinds), len(log_weights))), np.empty(len(steps.kinds))
    for first in range(0, len(gains), _TRIAL_STEPS):
        run = slice(first, first + _TRIAL_STEPS)
        kinds = steps.kinds[run].tolist()
        found = None if best else _in_plain_numbers(log_weights, steps, kinds)
        weights[run], gains[run] = found or _in_logarithms(log_weights, steps, kinds, best)
        log_weights = weights[run][-1]
    return weights, gains


def _in_plain_numbers(
    log_weights: Floats, steps: Steps, kinds: list[int]
) -> tuple[Floats, Floats] | None:
    """The textbook filter, which is quicker; or None if any product might have underflowed."""
    if _smallest(log_weights) < steps.log_safe:
        return None
    belief = np.exp(log_weights)
    beliefs, chances = np.empty((len(kinds), len(belief))), np.empty(len(kinds))
    for step, kind in enumerate(kinds):
        predicted = predict(belief, steps.moves[kind].matrix)
        belief, chances[step] = update(predicted, steps.likelihoods[kind])
        beliefs[step] = belief
    log_beliefs = log(beliefs)
    return None if _smallest(log_beliefs) < steps.log_safe else (log_beliefs, log(chances))


def _side_by_side(log_weights: Floats, steps: Steps, best: bool) -> tuple[Floats, Floats] | None:
    """Cut a long run into blocks and filter them all at once, each from a guess at its start.

    Most chains soon forget where they started, so the end of one block is a good guess for the
    next. The result stands only if every block did start where the one before it ended.
    """
    n_steps, n_states, moves = len(steps.kinds), len(log_weights), list(dict.fromkeys(steps.moves))
    n_blocks = -(-n_steps // _BLOCK)
    if n_blocks < 4 * len(moves) or n_states > (40 if best else 200):
        return None
    if _smallest(log_weights) < steps.log_safe:
        return None
    kinds = np.resize(steps.kinds, (n_blocks, _BLOCK)).T  # the last block is padded
    moved_by = np.array([moves.index(move) for move in steps.moves])[kinds]
    matrices, likelihoods = [dense(move.matrix) for move in moves], steps.likelihoods.T.copy()
    weights, gains = np.empty((_BLOCK, n_states, n_blocks)), np.empty(kinds.shape)
    starts = np.ones((n_states, n_blocks))
    for first in (_BLOCK * 3 // 4, 0, 0):  # a short run for a first guess, then two real tries
        starts[:, 0] = np.exp(log_weights)
        now = starts.copy()
        for step in range(first, _BLOCK):
            for number, matrix in enumerate(matrices):
                blocks = moved_by[step] == number if len(moves) > 1 else slice(None)
                before = np.ascontiguousarray(now[:, blocks])
                now[:, blocks] = (
                    (matrix[:, :, None] * before[:, None]).max(axis=0)
                    if best
                    else matrix.T @ before
                )
            now *= likelihoods.take(kinds[step], axis=1)
            gains[step] = now.max(axis=0) if best else now.sum(axis=0)
            now /= np.where(gains[step] > 0, gains[step], 1.0)
            weights[step] = now
        if not first and np.allclose(now[:, :-1], starts[:, 1:], rtol=1e-13, atol=0):
            in_order = log(weights.transpose(1, 2, 0).reshape(n_states, -1)[:, :n_steps]).T
            safe = _smallest(in_order) >= steps.log_safe
            return (in_order, log(gains.T.ravel()[:n_steps])) if safe else None
        # If a block's guess was ruled out altogether, the next one starts from no knowledge.
        starts[:, 1:] = np.where(gains[-1] > 0, now, 1.0)[:, :-1]
    return None


def _in_logarithms(
    log_weights: Floats, steps: Steps, kinds: list[int], best: bool
) -> tuple[Floats, Floats]:
    weights = np.empty((len(kinds), len(log_weights)))
    for step, kind in enumerate(kinds):
        moved = steps.moves[kind].apply(log_weights, best)
        log_weights = np.add(moved, steps.log_likelihoods[kind], out=weights[step])
    # Logarithms need no rescaling on the way, so one run is rescaled all at once.
    scaled, totals = rescaled(weights.T, best)
    return scaled.T, totals - np.maximum(np.append(0.0, totals[:-1]), _FLOOR)


def _in_pairs(start: Floats, matrices: Floats, kinds: Ints, best: bool) -> tuple[Floats, Floats]:
    """Halve the run by merging its steps in pairs, solve that, then fill in the steps between.

    Each distinct pair is multiplied once. The weights are returned state by step.
    """
    n_states, _, n_kinds = matrices.shape
    weights, gains = np.empty((n_states, len(kinds) + 1)), np.empty(len(kinds))
    weights[:, 0] = start
    pair_gains = np.empty(0)
    if n_pairs := len(kinds) // 2:
        pairs, pair_kinds = np.unique(kinds[:-1:2] * n_kinds + kinds[1::2], return_inverse=True)
        first, second = (matrices.take(half, axis=2) for half in np.divmod(pairs, n_kinds))
        merged = np.array([total(row[:, None] + second, best) for row in first])
        weights[:, 2::2], pair_gains = _in_pairs(start, merged, pair_kinds, best)
    terms = matrices.take(kinds[::2], axis=2)
    terms += np.ascontiguousarray(weights[:, :-1:2])[:, None]
    weights[:, 1::2], gains[::2] = rescaled(total(terms, best), best)
    gains[1::2] = pair_gains - np.maximum(gains[::2][:n_pairs], _FLOOR)
    return weights[:, 1:], gains


def _smallest(log_values: Floats) -> float:
    """The logarithm of the smallest value that is not 0."""
    return float(log_values.min(initial=0.0, where=log_values > -np.inf))
