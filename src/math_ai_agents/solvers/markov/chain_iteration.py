"""Expected visits in a chain too large and tangled to reduce, with every answer checked."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, diags_array

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.solvers.markov.chain_classes import Classes
from math_ai_agents.solvers.mdp.evaluation import chain_values

# The proven error of a solve, as a share of its largest entry or of a distribution's total.
ACCURACY = 1e-6
TOO_TANGLED = "the chain is large, tangled and so slow to mix that six digits cannot be proven"


class OutOfReachError(ArithmeticError):
    """The answer exists, but cannot be computed to a useful accuracy in a useful time."""


@dataclass(frozen=True, eq=False)
class SolvedVisits:
    """Stands in for the matrix N = (I − P)⁻¹ of a set of states: `visits @ b` solves for Nb.

    Written with the jump chain J (P without staying put), N = (I − J)⁻¹ / leaving. A solution
    with residual r is off by (I − J)⁻¹ r, and the rows of that inverse add up to `jumps`.

    Attributes:
        jump: J, the next state given that the state changes.
        leaving: The chance that each state changes.
        jumps: An upper bound on the expected number of jumps before leaving the set.
    """

    jump: csr_array
    leaving: Floats
    jumps: Floats
    transposed: bool = False

    @classmethod
    def among(cls, moves: csr_array, leaving: Floats) -> SolvedVisits | None:
        """None if the set takes so long to leave that rounding alone would break the accuracy."""
        jump = csr_array(diags_array(1 / leaving) @ moves)
        jumps, residual = _solve(jump, np.ones(len(leaving)))
        if not residual.max() < ACCURACY / 4:
            return None
        return cls(jump, leaving, jumps / (1 - residual.max()))

    @property
    def T(self) -> SolvedVisits:
        return replace(self, transposed=not self.transposed)

    def __matmul__(self, weights: Floats) -> Floats:
        if weights.ndim == 2:
            return np.column_stack([self @ column for column in weights.T])
        if not weights.any():
            return weights
        if self.transposed:
            solution, residual = _solve(csr_array(self.jump.T), weights)
            _require(residual @ self.jumps <= ACCURACY * solution.sum())
            return solution / self.leaving
        solution, residual = _solve(self.jump, weights / self.leaving)
        _require(residual.max() * self.jumps.max() <= ACCURACY * solution.max())
        return solution


def busiest_states(moves: csr_array, classes: Classes) -> Ints:
    """A much visited state in each closed class: the sooner it is reached, the better the bound."""
    leaving = moves.sum(axis=1)
    leaving[leaving == 0] = 1
    mass = classes.recurrent.astype(float)
    for _ in range(100):
        mass = (mass + (mass / leaving) @ moves) / 2
    busiest_first = np.argsort(-mass, kind="stable")
    first = np.unique(classes.label[busiest_first], return_index=True)[1]
    return np.sort(busiest_first[first[classes.closed]])


def _solve(jump: csr_array, weights: Floats) -> tuple[Floats, Floats]:
    """Solve x = b + Jx for b ≥ 0. Return x and the size of its residual, rounding included."""
    # A system that is singular to rounding gives NaN here, and NaN fails every later check.
    with warnings.catch_warnings(action="ignore"):
        solution = chain_values(jump, weights).clip(min=0)
        residual = np.abs(weights + jump @ solution - solution)
    return solution, residual + 4 * np.finfo(float).eps * solution


def _require(proven: bool | np.bool_) -> None:
    if not proven:
        raise OutOfReachError(TOO_TANGLED)
