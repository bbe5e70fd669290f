"""The optimal values of a discounted MDP, quickly and within a proven error bound.

No one method suits every model, so the solver finds out which kind it has:

- A small model is solved exactly, by policy iteration.
- One that mixes well is solved by `extrapolation`.
- One that does not, such as a grid or a line, is solved by `ordered_sweeps`.

These choices affect only the speed. The bound comes from one last backup (see `error_bounds`).
"""

import sys
from dataclasses import replace

import numpy as np

from math_ai_agents.models.arrays import Floats
from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.budget import UNLIMITED, Budget
from math_ai_agents.solvers.mdp.bellman import (
    Solution,
    backup,
    best_values,
    greedy_policy,
    q_values,
)
from math_ai_agents.solvers.mdp.elimination import MOST_DENSE_STATES
from math_ai_agents.solvers.mdp.error_bounds import (
    UNIT_ROUNDOFF,
    backup_rounding,
    contraction_gap,
    error_bound,
)
from math_ai_agents.solvers.mdp.evaluation import evaluate_policy
from math_ai_agents.solvers.mdp.extrapolation import SlowMixingError, extrapolate
from math_ai_agents.solvers.mdp.ordered_sweeps import sweep_in_order

LARGEST_VALUE = 1e290
LOOKAHEAD_SWEEPS = 8


def solve_discounted(mdp: MDP, tolerance: float = 1e-6, budget: Budget = UNLIMITED) -> Solution:
    """Solve V(s) = max_a [R(s, a) + γ Σ_s' P(s' | s, a) V(s')] for 0 ≤ γ < 1.

    Every value is within `error_bound` of the optimum, rounding included. The solver stops when
    that bound is within `tolerance`, or else when floating point allows no smaller one, and then
    `converged` is false. Where all rewards are small it goes further than asked, so that the
    policy does not depend on the units.

    Raises:
        ValueError: If the discount or tolerance is out of range, or the values would overflow.
        LimitReached: If the budget runs out.
    """
    if not 0 <= mdp.discount < 1:
        raise ValueError(f"The discount must be at least 0 and below 1, not {mdp.discount}.")
    if not tolerance > 0:
        raise ValueError(f"The tolerance must be above 0, not {tolerance}.")
    scale = float(max(mdp.reward.max(initial=0), -mdp.reward.min(initial=0)))
    if not scale <= LARGEST_VALUE * (1 - mdp.discount):
        raise ValueError(f"A reward of size {scale} is too large to add up at this discount.")
    solution = _solve(mdp, tolerance * min(scale, 1.0), budget)
    while solution.error_bound > tolerance and np.isfinite(solution.error_bound):
        before, refined = solution.error_bound, _refine(mdp, solution, tolerance, budget)
        if refined.error_bound < before:
            solution = refined
        if not refined.error_bound < before / 2:
            break
    return replace(solution, converged=solution.error_bound <= tolerance)


def _solve(mdp: MDP, tolerance: float, budget: Budget) -> Solution:
    """Run the method that suits the model, and prove a bound for its result."""
    # Half of the tolerance is for the residual and half for rounding.
    goal = max(tolerance * (1 - mdp.discount) / 2, sys.float_info.min)
    if mdp.n_states <= MOST_DENSE_STATES:
        values, q, rounds = _iterate_policies(mdp)
    else:
        try:
            values, q, rounds = extrapolate(mdp, goal, budget)
        except SlowMixingError:
            values, rounds = sweep_in_order(mdp, goal, budget)
            q = q_values(mdp, values)
    best = best_values(mdp, q)
    bound = error_bound(mdp, values, best)
    return Solution(best, greedy_policy(mdp, q), bound, bound <= tolerance, rounds)


def _iterate_policies(mdp: MDP) -> tuple[Floats, Floats, int]:
    """Policy iteration that looks a few sweeps ahead. Return values, Q-values and the rounds."""
    values, seen = best_values(mdp, mdp.reward), set[bytes]()
    while True:
        for _ in range(LOOKAHEAD_SWEEPS):
            values = backup(mdp, values)
        policy = greedy_policy(mdp, q_values(mdp, values))
        repeated = policy.tobytes() in seen
        seen.add(policy.tobytes())
        evaluated = evaluate_policy(mdp, policy)
        q = q_values(mdp, evaluated)
        values = best_values(mdp, q)
        optimal = (values - evaluated <= backup_rounding(mdp, 1.0) * np.abs(values)).all()
        # Rounding can shuffle tied policies for a long time. The error bound has the last word.
        if optimal or repeated or len(seen) > MOST_DENSE_STATES:
            return evaluated, q, len(seen)


def _refine(mdp: MDP, rough: Solution, tolerance: float, budget: Budget) -> Solution:
    """Solve for the error of `rough`, which is small and so suffers little from rounding.

    For any V, the MDP with rewards R + γPV − V has the optimal values V* − V (Ng, Harada and
    Russell, 1999). Those rewards are worked out in extended precision, where the machine has it.
    """
    precise = rough.values.astype(np.longdouble)
    advantage = mdp.reward + mdp.discount * (mdp.transition @ precise) - precise[mdp.state]
    size = float(np.abs(rough.values).max()) + rough.error_bound
    extended = float(np.finfo(np.longdouble).eps / np.finfo(float).eps)
    floor = 2 * extended * backup_rounding(mdp, size) / contraction_gap(mdp) + UNIT_ROUNDOFF * size
    aim = max(tolerance - floor, floor / 4) / 2
    error = _solve(replace(mdp, reward=advantage.astype(float)), aim, budget)
    # The factor 2 covers the rounding of those rewards to ordinary precision.
    bound = floor + 2 * error.error_bound
    rounds = rough.iterations + error.iterations
    return Solution(rough.values + error.values, error.policy, bound, bound <= tolerance, rounds)
