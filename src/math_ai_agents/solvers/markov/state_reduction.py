"""Solve a Markov chain by taking its states out, a few at a time.

Watch the chain only while it is outside a set E. What remains is again a Markov chain:

    P'(i, j) = P(i, j) + Σ_{e, f in E} P(i, e) N(e, f) P(f, j)

where N(e, f) is the expected number of visits to f, from e, before leaving E. Repeat until one
state of each closed class survives, then put the states back in reverse order.

The chance of leaving a state is always found by adding up its exits, never as 1 − P(i, i). As
nothing is subtracted, even a chain whose parts are joined by probabilities of 1e-20 gets nearly
every digit right (Grassmann, Taksar and Heyman, "Regenerative analysis and steady state
distributions for Markov chains", 1985).
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from math_ai_agents.models.arrays import Bools, Floats, Ints, Matrix, dense
from math_ai_agents.solvers.markov.chain_classes import Classes
from math_ai_agents.solvers.markov.chain_iteration import (
    TOO_TANGLED,
    OutOfReachError,
    SolvedVisits,
    busiest_states,
)

# Beyond this many visits, the chance of leaving is about to vanish from floating point.
MOST_VISITS = 1e290
MOST_DENSE_STATES = 4000
DENSE_BLOCK = 256

# Entries that removals may add before iteration is tried instead, and before giving up.
CHEAP_FILL = 5e5
MOST_FILL = 2e7

type Visits = Matrix | SolvedVisits


@dataclass(frozen=True, eq=False)
class Stage:
    """The removal of the states E (`removed`) from among the others, K (`kept`)."""

    removed: Ints
    kept: Ints
    into: Matrix  # P(K, E)
    visits: Visits  # N(E, E)
    out_of: Matrix  # P(E, K)


@dataclass(frozen=True, eq=False)
class Reduction:
    """A chain reduced to one surviving state for each closed class."""

    classes: Classes
    stages: list[Stage]

    @property
    def iterative(self) -> bool:
        """Whether the chain was too tangled to reduce, so that answers are within `ACCURACY`."""
        return any(isinstance(stage.visits, SolvedVisits) for stage in self.stages)

    def expected_outcome(self, outcome: Floats) -> Floats:
        """From each state, the mean of `outcome` (by state, in columns) where the chain ends up.

        Each column must be constant on each closed class. Solves x = Px on the other states.
        """
        mean = outcome.copy()
        for stage in reversed(self.stages):
            mean[stage.removed] = stage.visits @ (stage.out_of @ mean[stage.kept])
        return mean

    def expected_steps(self) -> Floats:
        """From each state, the mean time to enter a closed class. Solves t = 1 + Pt outside."""
        steps = np.where(self.classes.recurrent, 0.0, 1.0)
        with np.errstate(over="ignore", invalid="ignore"):
            for stage in self.stages:
                steps[stage.removed] = stage.visits @ steps[stage.removed]
                steps[stage.kept] += stage.into @ steps[stage.removed]
            for stage in reversed(self.stages):
                steps[stage.removed] += stage.visits @ (stage.out_of @ steps[stage.kept])
        if not np.isfinite(steps).all():
            raise OutOfReachError("an expected number of steps is finite but above 1e308")
        return steps

    def class_probabilities(self, belief: Floats) -> Floats:
        """The probability of ending up in each class, starting from `belief`."""
        mass = belief.copy()
        for stage in self.stages:
            mass[stage.kept] += (stage.visits.T @ mass[stage.removed]) @ stage.out_of
            mass[stage.removed] = 0
        return np.bincount(self.classes.label, mass).astype(float)

    def stationary(self) -> Floats:
        """Each state's share of time within its closed class: π = πP, class by class.

        The shares of each closed class add up to 1, and transient states get 0.
        """
        label = self.classes.label
        share = self.classes.recurrent.astype(float)
        for stage in reversed(self.stages):
            share[stage.removed] = stage.visits.T @ (share[stage.kept] @ stage.into)
            # Rescale at once: the likeliest state may outweigh the survivor by more than 1e308.
            back = np.concatenate((stage.removed, stage.kept))
            total = np.bincount(label[back], share[back])
            share[back] /= np.where(total > 0, total, 1)[label[back]]
        return share


def reduce_chain(transition: Matrix, classes: Classes) -> Reduction:
    """Remove states until one is left in each closed class. An empty row counts as absorbing.

    Removing a state joins its neighbours, and in a large tangled chain that fills the matrix.
    Then all states but the survivors go in one stage, whose equations are solved by iteration,
    unless the chain mixes too slowly for that to be accurate.
    """
    whole = moves = _without_diagonal(transition)
    states = np.arange(len(classes.label))
    stages: list[Stage] = []
    work, fill, has_iterated = 0, CHEAP_FILL + 1.5 * whole.size, False
    while len(states) > np.count_nonzero(classes.closed):
        moves = _cheaper_form(moves)
        if isinstance(moves, np.ndarray):
            chosen, visits = _dense_choice(moves)
        else:
            work += moves.nnz
            if not has_iterated and (moves.nnz > fill or work > 10 * fill):
                has_iterated = True
                if stage := _all_at_once(csr_array(whole), classes):
                    return Reduction(classes, [stage])
            if moves.nnz > MOST_FILL + fill or work > 20 * MOST_FILL + 10 * fill:
                raise OutOfReachError(TOO_TANGLED)
            chosen, visits = _sparse_choice(moves)
        if not chosen.any():
            raise OutOfReachError("some states are left with a probability below 1e-290 per step")
        rest = moves[~chosen]
        into, out_of = rest[:, chosen], moves[chosen][:, ~chosen]
        stages.append(Stage(states[chosen], states[~chosen], into, visits, out_of))
        moves = _without_diagonal(rest[:, ~chosen] + into @ (visits @ out_of))
        states = states[~chosen]
    return Reduction(classes, stages)


def expected_visits(moves: Floats, exits: Floats) -> Floats:
    """N = (I − P)⁻¹ for a set of states, by halves and without a subtraction.

    `moves` is P among them (its diagonal is not read), and `exits` their chance of leaving the set.
    """
    if len(exits) == 1:
        return 1 / exits[:, None]
    half = len(exits) // 2
    across, back = moves[:half, half:], moves[half:, :half]
    first = expected_visits(moves[:half, :half], exits[:half] + across.sum(axis=1))
    arrival, detour = first @ across, back @ first
    second = expected_visits(
        moves[half:, half:] + back @ arrival, exits[half:] + detour @ exits[:half]
    )
    visits = np.empty_like(moves)
    visits[half:, half:] = second
    visits[half:, :half] = second @ detour
    visits[:half, half:] = arrival @ second
    visits[:half, :half] = first + arrival @ visits[half:, :half]
    return visits


def _dense_choice(moves: Floats) -> tuple[Bools, Matrix]:
    """A block of the states that are left most readily, small enough not to trap the chain."""
    leaving = moves.sum(axis=1)
    size = min(DENSE_BLOCK, len(moves) - 1, int(np.count_nonzero(leaving)))
    while size:
        chosen = np.zeros(len(moves), dtype=bool)
        chosen[np.argsort(-leaving)[:size]] = True
        rows = moves[chosen]
        with np.errstate(all="ignore"):
            visits = expected_visits(rows[:, chosen], rows[:, ~chosen].sum(axis=1))
        if visits.max() < MOST_VISITS:
            return chosen, visits
        size //= 2
    return np.zeros(len(moves), dtype=bool), moves[:0, :0]


def _sparse_choice(moves: csr_array) -> tuple[Bools, Matrix]:
    """States that have few neighbours and are not neighbours themselves, so that N is diagonal."""
    n_states = moves.shape[0]
    leaving = moves.sum(axis=1)
    exits = np.diff(moves.indptr)
    source, target = np.repeat(np.arange(n_states), exits), moves.indices
    new_entries = exits * np.bincount(target, minlength=n_states)
    # Multiples of the golden ratio break ties with no long rising runs, so many states win.
    rank = new_entries + np.arange(n_states) * 0.6180339887498949 % 1
    free = leaving > 1 / MOST_VISITS
    chosen = np.zeros(n_states, dtype=bool)
    if free.any():
        free &= new_entries <= 2 * np.median(new_entries[free])
    for _ in range(3):
        rivals = free[source] & free[target]
        one, other = source[rivals], target[rivals]
        winners = free.copy()
        winners[np.where(rank[one] > rank[other], one, other)] = False
        chosen |= winners
        free[one[winners[other]]] = free[other[winners[one]]] = free[winners] = False
        source, target = one, other
    return chosen, csr_array(diags_array(1 / leaving[chosen]))


def _all_at_once(moves: csr_array, classes: Classes) -> Stage | None:
    kept = busiest_states(moves, classes)
    removed = np.setdiff1d(np.arange(moves.shape[0]), kept, assume_unique=True)
    rows = moves[removed]
    visits = SolvedVisits.among(rows[:, removed], rows.sum(axis=1))
    if visits is None:
        return None
    return Stage(removed, kept, moves[kept][:, removed], visits, rows[:, kept])


def _cheaper_form(moves: Matrix) -> Matrix:
    n_states = moves.shape[0]
    if n_states <= 64:
        return dense(moves)
    if isinstance(moves, np.ndarray):
        return moves if np.count_nonzero(moves) > 0.02 * n_states**2 else csr_array(moves)
    is_full = moves.nnz > (0.03 if n_states <= MOST_DENSE_STATES else 0.3) * n_states**2
    return dense(moves) if is_full else moves


def _without_diagonal(matrix: Matrix) -> Matrix:
    if isinstance(matrix, np.ndarray):
        return np.where(np.eye(len(matrix), dtype=bool), 0.0, matrix)
    return csr_array(matrix - diags_array(matrix.diagonal(), format="csr"))
