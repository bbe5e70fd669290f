"""The sparse loops in which the MDP solvers spend their time.

They call the compiled routines behind SciPy's `matrix @ vector` and `matrix[rows]`. SciPy keeps
those private, so no other module touches them. Going direct saves checks that outweigh the
arithmetic on a small model, lets threads share one product, and gives a Gauss-Seidel sweep.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import _sparsetools, csr_array

from math_ai_agents.models.arrays import Floats, Ints

# A thread repays its start only on this many entries, and memory cannot feed more than a few.
ENTRIES_PER_THREAD = 400_000
MOST_THREADS = min(os.cpu_count() or 1, 4)


class CsrArrays(NamedTuple):
    """The three arrays of a `csr_array`, without the cost of building one."""

    data: Floats
    indices: NDArray[np.int32 | np.int64]
    indptr: NDArray[np.int32 | np.int64]


type Sparse = CsrArrays | csr_array


def take_rows(matrix: Sparse, rows: Ints) -> CsrArrays:
    """`matrix[rows]`, except that -1 stands for an empty row."""
    indptr = np.zeros(len(rows) + 1, dtype=matrix.indptr.dtype)
    lengths = matrix.indptr.take(rows + 1) - matrix.indptr.take(rows)
    if rows.min(initial=0) < 0:
        lengths[rows < 0] = 0
        rows = rows[rows >= 0]
    lengths.cumsum(out=indptr[1:])
    data, indices = np.empty(indptr[-1]), np.empty(indptr[-1], indptr.dtype)
    source = matrix.indptr, matrix.indices, matrix.data
    _sparsetools.csr_row_index(len(rows), rows.astype(indptr.dtype), *source, indices, data)
    return CsrArrays(data, indices, indptr)


def per_entry(matrix: Sparse, per_row: Ints) -> Ints:
    """Repeat each row's number once for every entry of that row."""
    return per_row.repeat(matrix.indptr[1:] - matrix.indptr[:-1])


def multiply_add(matrix: Sparse, vector: Floats, offset: Floats) -> Floats:
    """`matrix @ vector + offset`. Nothing checks the shapes: the caller vouches for them."""
    result = offset.astype(float)
    n_threads = min(len(matrix.data) // ENTRIES_PER_THREAD, MOST_THREADS)
    if n_threads < 2:
        accumulate(matrix, vector, result)
        return result
    edges = [len(result) * part // n_threads for part in range(n_threads + 1)]

    def work(part: int) -> None:
        start, stop = edges[part : part + 2]
        block = CsrArrays(matrix.data, matrix.indices, matrix.indptr[start : stop + 1])
        accumulate(block, vector, result[start:stop])

    with ThreadPoolExecutor(n_threads - 1) as pool:
        others = pool.map(work, range(1, n_threads))
        work(0)
        list(others)
    return result


def accumulate(matrix: Sparse, vector: Floats, result: Floats) -> None:
    """`result += matrix @ vector`, one row after another.

    If `result` is a part of `vector`, each row sees what the rows before it have just written.
    """
    _sparsetools.csr_matvec(
        len(result), len(vector), matrix.indptr, matrix.indices, matrix.data, vector, result
    )
