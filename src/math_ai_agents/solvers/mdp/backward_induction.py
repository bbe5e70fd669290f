"""Backward induction: the best values and choices for each number of steps left."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats
from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.mdp.bellman import best_values, q_values, rounding, tied_choices


@dataclass(frozen=True, eq=False)
class Stage:
    """`q` and `best` have an entry for each choice, and `values` one for each state."""

    steps_left: int
    q: Floats
    values: Floats
    best: Bools


def backward_induction(
    mdp: MDP, horizon: int, final_values: Floats | None = None
) -> Iterator[Stage]:
    """Yield the stages with 1, 2, ..., `horizon` steps left.

        V_n(s) = max_a [R(s, a) + γ Σ_s' P(s' | s, a) V_(n−1)(s')]

    V_0 is `final_values`, or zero. The result is exact but for rounding, for any discount
    (Puterman, *Markov Decision Processes*, section 4.5).
    """
    values = np.zeros(mdp.n_states) if final_values is None else final_values
    # Rounding is carried along, so that 0.1 + 0.2 − 0.3 over three steps still ties with 0.
    error = np.zeros(mdp.n_states)
    for steps_left in range(1, horizon + 1):
        q = q_values(mdp, values)
        best = tied_choices(mdp, values, error)
        carried = rounding(mdp, values) + mdp.discount * (mdp.transition @ error)
        values, error = best_values(mdp, q), best_values(mdp, carried * best)
        yield Stage(steps_left, q, values, best)
