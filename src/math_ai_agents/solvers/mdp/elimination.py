"""Direct solution of V = R + PV, with any discount already multiplied into P.

I − P is diagonally dominant, so elimination needs no row exchanges. Without them, a huge value
cannot leak into states that never reach it.
"""

import numpy as np
from scipy.linalg import lapack, solve_banded
from scipy.sparse import csr_array, eye_array
lazy from scipy.sparse.csgraph import reverse_cuthill_mckee
lazy from scipy.sparse.linalg import splu

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.solvers.mdp.kernels import Sparse, per_entry

# Up to this many states, a full matrix costs less than the bookkeeping of a sparse one.
MOST_DENSE_STATES = 160


def dense_values(chain: Sparse, reward: Floats) -> Floats:
    """Gaussian elimination on the full matrix; NaN if it is singular."""
    n_states = len(reward)
    cells = per_entry(chain, np.arange(0, n_states**2, n_states)) + chain.indices
    system = np.bincount(cells, -chain.data, minlength=n_states**2).astype(float, copy=False)
    system[:: n_states + 1] += 1
    # LAPACK finds its pivots on the diagonal if it is given the transpose.
    factors, pivots, singular = lapack.dgetrf(system.reshape(n_states, -1).T, overwrite_a=True)
    if singular:
        return np.full(n_states, np.nan)
    return np.asarray(lapack.dgetrs(factors, pivots, reward, trans=1)[0])


def sparse_values(chain: csr_array, reward: Floats, *, narrow: bool) -> Floats:
    """Sparse LU; NaN if it is singular. The order that suits a `narrow` chain stalls on a hub."""
    system = (eye_array(len(reward), format="csr") - chain).tocsc()
    try:
        factors = splu(
            system,
            permc_spec="MMD_AT_PLUS_A" if narrow else "COLAMD",
            diag_pivot_thresh=0,
            panel_size=4,
            options={"SymmetricMode": narrow},
        )
    except RuntimeError:
        return np.full(len(reward), np.nan)
    return np.asarray(factors.solve(reward), dtype=float)


def banded_values(chain: Sparse, reward: Floats, position: Ints) -> Floats:
    """Elimination within the band, once state s is moved to `position[s]`. The discount is < 1."""
    column = position[chain.indices]
    offset = per_entry(chain, position) - column
    width, n_states = int(np.abs(offset).max(initial=0)), len(reward)
    cells = (offset + width) * n_states + column
    flat = np.bincount(cells, -chain.data, minlength=(2 * width + 1) * n_states)
    band = flat.astype(float, copy=False).reshape(-1, n_states)
    band[width] += 1
    moved = np.empty(n_states)
    moved[position] = reward
    values = solve_banded((width, width), band, moved, overwrite_ab=True, check_finite=False)
    return np.asarray(values[position], dtype=float)


def narrow_positions(graph: csr_array, widest: float) -> Ints | None:
    """A place for each state such that no neighbours are over `widest` apart, if one is found.

    The gap that Cuthill and McKee's order leaves is about 1 on a line, √n on a grid and n on a
    random graph.
    """
    graph = graph + graph.T
    # A hub rules out a narrow band, and SciPy sorts its neighbours in quadratic time.
    if np.diff(graph.indptr).max() > 2 * widest + 1:
        return None
    position = np.empty(graph.shape[0], dtype=np.intp)
    position[reverse_cuthill_mckee(graph, symmetric_mode=True)] = np.arange(len(position))
    gaps = per_entry(graph, position) - position.take(graph.indices)
    return position if np.abs(gaps).max(initial=0) <= widest else None
