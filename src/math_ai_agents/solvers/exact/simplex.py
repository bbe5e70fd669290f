"""Many small linear programmes that share their constraints, pivoting together.

By how much can a candidate c rise above the envelope of the rival vectors α_k? By duality,

    gain = max over beliefs b of (c·b − max_k α_k·b)
         = min over mixtures λ of max over states s of (c_s − Σ_k λ_k α_ks).

We run the simplex method on the second form: minimise t subject to Σ_k λ_k α_k + t − slack = c and
Σ_k λ_k = 1, with λ and slack not negative. (Seen from the first form, that is the dual simplex
method.) It suits pruning for three reasons:

- Candidates differ only in the right-hand side, so one matrix product prices them all.
- t is an upper bound on the gain at every pivot, so a dominated candidate can leave early.
- A new rival is a new column, so every programme carries on from where it stands.
"""

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats, Ints

# Smaller pivots are taken for rounding noise. The vectors are scaled to about 1.
SMALLEST_PIVOT = 1e-9
# Added to each numerator of the ratio test, so that a degenerate tie goes to the largest pivot.
TIE_BREAK = 1e-14


class GainProgrammes:
    """One programme for each candidate, each with its own basis.

    Attributes:
        columns: One row for each variable but t: first a slack for each state, then the rivals.
        basis: The variable that each row solves for, programme by row. The last row, always t's,
            is left out.
        tableau: The inverse of the basis with the basic solution as a last column, programme by
            row by column.
    """

    def __init__(self, candidates: Floats, rivals: Floats, first_rival: Ints) -> None:
        """Start each programme from the mixture that is all its `first_rival`."""
        count, n = candidates.shape
        each = np.arange(count)
        self.candidates = candidates
        self.columns = -np.eye(n, n + 1)
        self.add_rivals(rivals)

        rival = rivals[first_rival]
        excess = candidates - rival
        tight = excess.argmax(axis=1)
        gain_row = np.zeros((count, n + 2))
        gain_row[each, tight] = 1
        gain_row[:, n] = -rival[each, tight]
        gain_row[:, n + 1] = excess[each, tight]

        self.tableau = np.repeat(gain_row[:, None, :], n + 1, axis=1)
        self.tableau[:, :n, :n] -= np.eye(n)
        self.tableau[:, :n, n] += rival
        self.tableau[:, :n, n + 1] -= excess
        # The tight state has no slack, so its row holds the rival's weight, which is 1.
        self.tableau[each, tight, n:] = 1
        self.basis = np.repeat(np.arange(n)[None, :], count, axis=0)
        self.basis[each, tight] = n + first_rival

    def __len__(self) -> int:
        return len(self.basis)

    @property
    def gains(self) -> Floats:
        """Each programme's t: an upper bound on the gain, and the gain itself once optimal."""
        return self.tableau[:, -1, -1]

    @property
    def beliefs(self) -> Floats:
        """The prices of the states: once optimal, the belief where the gain is greatest."""
        return self.tableau[:, -1, :-2]

    def add_rivals(self, rivals: Floats) -> None:
        self.columns = np.concatenate(
            (self.columns, np.concatenate((rivals, np.ones((len(rivals), 1))), axis=1))
        )

    def retain(self, wanted: Bools) -> None:
        self.candidates = self.candidates[wanted]
        self.tableau = self.tableau[wanted]
        self.basis = self.basis[wanted]

    def pivot(self, tolerance: float) -> Bools:
        """Make one pivot in every programme that can improve. Return which are optimal instead."""
        tableau, each = self.tableau, np.arange(len(self))
        savings = tableau[:, -1, :-1] @ self.columns.T
        entering = savings.argmax(axis=1)
        direction = np.einsum("prc,pc->pr", tableau[:, :, :-1], self.columns[entering])

        falling = direction[:, :-1]
        room = np.maximum(tableau[:, :-1, -1], 0) + TIE_BREAK
        leaving = (falling / room * (falling > SMALLEST_PIVOT)).argmax(axis=1)
        size = direction[each, leaving]
        optimal = (direction[:, -1] <= tolerance) | (size <= SMALLEST_PIVOT)

        # An optimal programme goes through the motions with a pivot that changes nothing.
        size[optimal] = 1
        direction[optimal] = 0
        row = tableau[each, leaving] / size[:, None]
        tableau -= np.einsum("pr,pc->prc", direction, row)
        tableau[each, leaving] = row
        self.basis[each, leaving] = np.where(optimal, self.basis[each, leaving], entering)
        return np.asarray(optimal)

    def proven_gains(self, which: Bools) -> Floats:
        """Upper bounds worked out afresh from the mixtures, so that drift cannot spoil them."""
        basis = self.basis[which]
        weights = np.maximum(self.tableau[which, :-1, -1], 0) * (basis >= basis.shape[1])
        mixture = np.einsum("pr,prc->pc", weights, self.columns[basis])
        total = mixture[:, -1:]
        gains = (self.candidates[which] - mixture[:, :-1] / np.maximum(total, 0.5)).max(axis=1)
        return np.asarray(np.where(total[:, 0] > 0.5, gains, np.inf))
