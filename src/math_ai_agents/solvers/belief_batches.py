"""Many beliefs at once, one in each row. A large batch that is mostly zeros is kept sparse."""

from typing import Any

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints, Matrix, dense
from math_ai_agents.models.pomdp import POMDP

# Beliefs over more states than this are stored sparse while they rule out most of them.
FEW_STATES = 200
_SPARSE_SHARE = 0.15
# Of a float's 52 binary digits, the last 12 are left out of a comparison: about 1 part in 10¹².
_NOISY_BITS = 12


def compact(beliefs: Matrix) -> Matrix:
    """The same beliefs, dense or sparse, whichever is quicker to work with."""
    n_rows, n_states = beliefs.shape
    if n_states <= FEW_STATES:
        return dense(beliefs)
    from scipy.sparse import csr_array

    nonzero = np.count_nonzero(beliefs) if isinstance(beliefs, np.ndarray) else beliefs.nnz
    return dense(beliefs) if nonzero > _SPARSE_SHARE * n_rows * n_states else csr_array(beliefs)


def stacked(batches: list[Matrix]) -> Matrix:
    if len(batches) == 1:
        return batches[0]
    if all(isinstance(batch, np.ndarray) for batch in batches):
        return np.concatenate([dense(batch) for batch in batches])
    from scipy.sparse import csr_array, vstack

    return csr_array(vstack([csr_array(batch) for batch in batches], format="csr"))


def predictions(pomdp: POMDP, beliefs: Matrix, action: int) -> Matrix:
    """b⁻(s') = Σ_s b(s) T(s' | s, a), for each row."""
    moved: Matrix = beliefs @ pomdp.transition[action]
    return moved


def posteriors(pomdp: POMDP, predicted: Matrix, action: int, observations: Ints) -> Matrix:
    """Bayes' rule for each row, with an observation of its own. `predicted` is overwritten."""
    sensor: Any = pomdp.observation[action]
    if isinstance(predicted, np.ndarray):
        predicted *= dense(sensor.T[observations])
        predicted /= _nonzero(predicted.sum(axis=1))[:, None]
        return predicted
    rows = np.repeat(np.arange(len(observations)), np.diff(predicted.indptr))
    predicted.data *= np.ravel(sensor[predicted.indices, observations[rows]])
    predicted.data /= _nonzero(np.bincount(rows, predicted.data))[rows]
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
    from scipy.sparse import csr_array

    rows = csr_array(beliefs)
    rows.sort_indices()
    entries = np.column_stack((rows.indices, _leading_digits(rows.data)))
    return [row.tobytes() for row in np.split(entries, rows.indptr[1:-1])]


def _leading_digits(probabilities: Floats) -> Ints:
    return np.asarray((probabilities.view(np.int64) + (1 << _NOISY_BITS - 1)) >> _NOISY_BITS)


def _nonzero(totals: Any) -> Floats:
    """An observation whose chance has underflowed leaves a row of zeros, not of NaN."""
    return np.where(totals > 0, totals, 1.0)
