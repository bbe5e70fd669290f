"""Iterative solution of V = R + PV, with any discount already multiplied into P."""

import numpy as np
from scipy.sparse import csr_array
lazy from scipy.sparse.linalg import LinearOperator, bicgstab

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.solvers.budget import UNLIMITED, Budget
from math_ai_agents.solvers.mdp.kernels import CsrArrays, Sparse, accumulate, per_entry

MOST_RESTARTS = 10
STEPS_PER_RESTART = 250


def close_loops(transition: csr_array, state: Ints, reward: Floats) -> tuple[CsrArrays, Floats]:
    """Sum each self-loop in closed form: V = R + pV + rest becomes V = (R + rest) / (1 − p).

    `state` says whose row each is. The loops stay behind as stored zeros.
    """
    lengths = np.diff(transition.indptr)
    loops = np.flatnonzero(transition.indices == _owners(transition, state))
    rows = np.searchsorted(transition.indptr, loops, side="right") - 1
    scale = 1 / (1 - np.bincount(rows, transition.data[loops], minlength=len(state)))
    data = np.repeat(scale, lengths)
    data *= transition.data
    data[loops] = 0
    return CsrArrays(data, transition.indices, transition.indptr), reward * scale


def split(transition: Sparse, state: Ints, n_states: int) -> CsrArrays:
    """Lay rows out for `sweep`: column j reads the new V(j), and column n + j the old one."""
    not_yet_swept = transition.indices >= _owners(transition, state)
    shift = not_yet_swept.astype(transition.indices.dtype) * n_states
    return CsrArrays(transition.data, transition.indices + shift, transition.indptr)


def sweep(chain: CsrArrays, reward: Floats | float, values: Floats, times: int = 1) -> Floats:
    """Set V(s) ← R(s) + Σ_s' P(s' | s) V(s') for s = 0, 1, ..., always from the newest values.

    One sweep carries news of a reward along a whole path, if the path's states are in order.
    `chain` comes from `split`.
    """
    both = np.concatenate((values, values))
    new, old = both[: len(values)], both[len(values) :]
    for _ in range(times):
        old[:] = new
        new[:] = reward
        accumulate(chain, both, new)
    return new


def krylov(
    chain: CsrArrays, reward: Floats, values: Floats, reduction: float, budget: Budget = UNLIMITED
) -> Floats | None:
    """Shrink the residual of `values` by the factor `reduction`, or until only rounding is left.

    Sweeps leave behind a few errors that fade only as fast as the discount. BiCGSTAB (van der
    Vorst, 1992) combines successive sweeps so that these cancel. It may break down or drift from
    the true residual, so it is checked and restarted. None means that it kept failing.
    """
    system = LinearOperator((len(values),) * 2, lambda x: x - sweep(chain, 0.0, x), dtype=float)
    residual = sweep(chain, reward, values) - values
    size = np.abs(residual).max()
    goal = reduction * size
    with np.errstate(all="ignore"):
        for _ in range(MOST_RESTARTS):
            rounding = np.finfo(float).eps * np.abs(values).max()
            if size <= max(goal, 2 * rounding):
                return values + residual
            rtol = max(max(goal, rounding) / size, 1e-10)
            step, _ = bicgstab(
                system,
                residual / size,
                rtol=rtol,
                maxiter=STEPS_PER_RESTART,
                callback=lambda _: budget.check(),
            )
            values = sweep(chain, reward, values + size * step)
            residual = sweep(chain, reward, values) - values
            before, size = size, np.abs(residual).max()
            if not np.isfinite(size):
                break
            # Long rows round more, but settle for that only when progress has stopped.
            if before / 2 < size <= (np.diff(chain.indptr).max() + 2) * rounding:
                return values
    return None


def _owners(transition: Sparse, state: Ints) -> Ints:
    """The state to whose row each entry belongs."""
    return per_entry(transition, state.astype(transition.indices.dtype))
