"""The array types that models and solvers share."""

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array

type Floats = NDArray[np.float64]
type Ints = NDArray[np.intp]
type Bools = NDArray[np.bool_]

# Small or full tables are NumPy arrays, so that hand-sized problems never import SciPy.
type Matrix = Floats | csr_array


def dense(matrix: Matrix) -> Floats:
    """The matrix as a NumPy array. The caller knows that it is small enough."""
    return matrix if isinstance(matrix, np.ndarray) else np.asarray(matrix.toarray(), dtype=float)


def column(matrix: Matrix, index: int) -> Floats:
    return dense(matrix[:, index : index + 1])[:, 0]
