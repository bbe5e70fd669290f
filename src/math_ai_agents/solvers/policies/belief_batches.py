"""Many beliefs at once, one in each row. A large batch that is mostly zeros is kept sparse."""

from functools import cached_property
from typing import Any, cast

import numpy as np
lazy from scipy.sparse import csr_array, vstack

from math_ai_agents.models.arrays import Floats, Ints, Matrix, dense
from math_ai_agents.models.pomdp import POMDP

# Beliefs over more states than this are stored sparse while they rule out most of them.
FEW_STATES = 200
_SPARSE_SHARE = 0.15
# Of a float's 52 binary digits, the last 12 are left out of a comparison: about 1 part in 10¹².
_NOISY_BITS = 12
# An observation whose chance has underflowed leaves a row of zeros, not of NaN.
_TINY = 5e-324


def compact(beliefs: Matrix) -> Matrix:
    """The same beliefs, dense or sparse, whichever is quicker to work with."""
    n_rows, n_states = beliefs.shape
    if n_states <= FEW_STATES:
        return dense(beliefs)
    nonzero = np.count_nonzero(beliefs) if isinstance(beliefs, np.ndarray) else beliefs.nnz
    return dense(beliefs) if nonzero > _SPARSE_SHARE * n_rows * n_states else csr_array(beliefs)


def stacked(batches: list[Matrix]) -> Matrix:
    if len(batches) == 1:
        return batches[0]
    if all(isinstance(batch, np.ndarray) for batch in batches):
        return np.concatenate(cast(list[Floats], batches))
    return csr_array(vstack([csr_array(batch) for batch in batches], format="csr"))


class ByAction:
    """One matrix for each action, to multiply beliefs that each have an action of their own."""

    def __init__(self, matrices: tuple[Matrix, ...]) -> None:
        self.matrices = matrices

    @cached_property
    def whole(self) -> Matrix:
        """The matrices one below another, so that row a·S + s is action a in state s."""
        return stacked(list(self.matrices))

    def apply(self, beliefs: Matrix, actions: Ints) -> Matrix:
        if isinstance(beliefs, np.ndarray):
            taken = set(actions.tolist())
            if len(taken) == 1:
                return np.asarray(beliefs @ self.matrices[taken.pop()])
            product = np.empty((len(beliefs), self.matrices[0].shape[1]))
            for action in taken:
                rows = actions == action
                product[rows] = beliefs[rows] @ self.matrices[action]
            return product
        # Slide each row over to its action's part of the whole, and one product serves all.
        columns = beliefs.indices + (actions * beliefs.shape[1]).repeat(np.diff(beliefs.indptr))
        shape = len(actions), self.whole.shape[0]
        slid = csr_array((beliefs.data, columns, beliefs.indptr), shape)
        return cast(Matrix, slid @ self.whole)


class BatchFilter:
    """Bayes' rule for a batch, in which each row has its own action and observation."""

    def __init__(self, pomdp: POMDP) -> None:
        self.transition, self.observation = ByAction(pomdp.transition), ByAction(pomdp.observation)
        self._n_observations = pomdp.n_observations

    @cached_property
    def _likelihoods(self) -> Any:
        """Row a·O + o is the chance of observation o after action a, in each state."""
        matrices = self.observation.matrices
        return stacked([m.T if isinstance(m, np.ndarray) else m.T.tocsr() for m in matrices])

    def predict(self, beliefs: Matrix, actions: Ints) -> Matrix:
        """b⁻(s') = Σ_s b(s) T(s' | s, a)"""
        return self.transition.apply(beliefs, actions)

    def update(self, predicted: Matrix, actions: Ints, observations: Ints) -> Matrix:
        """b(s') is in proportion to b⁻(s') O(o | s', a). `predicted` is overwritten."""
        events = actions * self._n_observations + observations
        if isinstance(predicted, np.ndarray):
            predicted *= dense(self._likelihoods[events])
            predicted /= np.maximum(predicted.sum(axis=1, keepdims=True), _TINY)
        elif predicted.nnz:
            rows = np.arange(len(events)).repeat(np.diff(predicted.indptr))
            predicted.data *= np.ravel(self._likelihoods[events[rows], predicted.indices])
            predicted.data /= np.maximum(np.bincount(rows, predicted.data), _TINY)[rows]
            predicted.eliminate_zeros()
        return predicted


def fingerprints(beliefs: Matrix) -> list[bytes]:
    """Equal for beliefs in which every probability, however tiny, has the same 12 leading digits.

    That is the sound way to merge beliefs. Bayes' rule and a transition never widen the largest
    ratio between two beliefs' entries (Birkhoff, 1957), so the pair stays this close for ever. A
    grid has no such promise: it joins 1e-13 with 1e-20, which later evidence can pull far apart.
    """
    if beliefs.shape[1] <= FEW_STATES:
        return [row.tobytes() for row in _leading_digits(dense(beliefs))]
    rows = csr_array(beliefs)
    rows.sort_indices()
    entries = np.column_stack((rows.indices, _leading_digits(rows.data)))
    return [row.tobytes() for row in np.split(entries, rows.indptr[1:])[:-1]]


def _leading_digits(probabilities: Floats) -> Ints:
    return np.asarray((probabilities.view(np.int64) + (1 << _NOISY_BITS - 1)) >> _NOISY_BITS)
