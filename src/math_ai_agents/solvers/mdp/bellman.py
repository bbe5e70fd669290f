"""The Bellman backup that every MDP method shares, and the result that they all return.

    Q(s, a) = R(s, a) + γ Σ_s' P(s' | s, a) V(s')        (TV)(s) = max_a Q(s, a)

`values` has one entry for each state and `q` one for each choice (see `MDP`). A `policy` gives
each state the index of its choice, or `NO_CHOICE` if the state is terminal.
"""

from dataclasses import dataclass

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats, Ints
from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.mdp.kernels import multiply_add

NO_CHOICE = -1

# Rounding may move a Q-value by this share of the terms that were added up to make it.
TIE_TOLERANCE = 5e-14


@dataclass(frozen=True, eq=False)
class Solution:
    """What a solver found, and how far it can be trusted.

    Attributes:
        values: The value of each state.
        policy: The choice made in each state (`mdp.action[choice]` is its action), or `NO_CHOICE`.
        error_bound: No value is further than this from the optimum; infinite if nothing is proven.
        converged: Whether the solver reached the accuracy that was asked for.
        iterations: The number of sweeps or rounds.
    """

    values: Floats
    policy: Ints
    error_bound: float
    converged: bool
    iterations: int


def q_values(mdp: MDP, values: Floats) -> Floats:
    """The worth of making each choice once and then collecting `values`."""
    if mdp.transition.shape != (len(mdp.reward), len(values)):
        raise ValueError("Expected one value for each state and one reward for each choice.")
    return multiply_add(mdp.transition, mdp.discount * values, mdp.reward)


def best_values(mdp: MDP, q: Floats) -> Floats:
    """The largest Q-value of each state; 0 for a terminal state."""
    width = mdp.choices_per_state
    if mdp.n_states < 400 or len(q) > 12 * mdp.n_states:
        best = np.maximum.reduceat(q, mdp.active_starts)
    elif width is not None and (width <= 4 or len(q) < 2_000_000):
        # NumPy is slow along many short rows, so take the maximum a column at a time.
        best = q[::width].copy()
        for column in range(1, width):
            np.maximum(best, q[column::width], out=best)
    else:
        best = np.where(mdp.terminal, 0.0, -np.inf)
        with np.errstate(invalid="ignore"):  # An undefined Q-value passes through, as above.
            np.maximum.at(best, mdp.state, q)
    if len(best) == mdp.n_states:
        return best
    values = np.zeros(mdp.n_states)
    values[mdp.active] = best
    return values


def greedy_policy(mdp: MDP, q: Floats) -> Ints:
    """The first choice with the largest Q-value in each state."""
    width = mdp.choices_per_state
    if width is None:
        return first_choices(mdp, q == best_values(mdp, q)[mdp.state])
    best: Ints = q.reshape(-1, width).argmax(axis=1) + np.arange(0, len(q), width)
    if len(best) == mdp.n_states:
        return best
    policy = np.full(mdp.n_states, NO_CHOICE)
    policy[mdp.active] = best
    return policy


def improve_policy(mdp: MDP, policy: Ints, q: Floats, best: Floats) -> Ints:
    """Switch to the greedy choice wherever `best` beats the policy's own, and only there."""
    behind = np.flatnonzero(best > q.take(policy))
    behind = behind[policy[behind] != NO_CHOICE]
    improved, width = policy.copy(), mdp.choices_per_state
    if width is None:
        improved[behind] = greedy_policy(mdp, q)[behind]
    else:
        rows = policy[behind] // width
        improved[behind] = rows * width + q.reshape(-1, width).take(rows, axis=0).argmax(axis=1)
    return improved


def first_choices(mdp: MDP, allowed: Bools) -> Ints:
    """The first allowed choice of each state, or `NO_CHOICE` where none is allowed."""
    choices = np.flatnonzero(allowed)
    states = mdp.state[choices]
    is_first = np.diff(states, prepend=-1) > 0
    policy = np.full(mdp.n_states, NO_CHOICE)
    policy[states[is_first]] = choices[is_first]
    return policy


def rounding(mdp: MDP, values: Floats) -> Floats:
    """The most that floating point can add to each Q-value, or take from it."""
    size = _term_sizes(mdp, values)
    return np.asarray((np.diff(mdp.transition.indptr) + 3) * np.finfo(float).eps / 2 * size)


def tied_choices(mdp: MDP, values: Floats, error_bound: Floats | float = 0.0) -> Bools:
    """Mark each choice that may be the best in its state, if `values` are within `error_bound`.

    Each Q-value gets a margin in proportion to its own terms, so ties and orderings survive any
    change of units, and one huge penalty does not blur the other choices.
    """
    q = q_values(mdp, values)
    size = _term_sizes(mdp, values)
    doubt = mdp.transition @ error_bound if isinstance(error_bound, np.ndarray) else error_bound
    margin = TIE_TOLERANCE * size + mdp.discount * doubt
    return np.asarray(q + margin >= best_values(mdp, q - margin)[mdp.state])


def backup(mdp: MDP, values: Floats) -> Floats:
    """One sweep of value iteration: TV."""
    return best_values(mdp, q_values(mdp, values))


def _term_sizes(mdp: MDP, values: Floats) -> Floats:
    """Each Q-value with every term taken as positive, which is what its rounding grows with."""
    return np.asarray(np.abs(mdp.reward) + mdp.discount * (mdp.transition @ np.abs(values)))
