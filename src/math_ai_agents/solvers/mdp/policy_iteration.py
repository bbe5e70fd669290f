"""Policy iteration as the textbooks give it: evaluate a policy, improve it, and repeat."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.mdp.bellman import greedy_policy, q_values, tied_choices
from math_ai_agents.solvers.mdp.evaluation import evaluate_policy
from math_ai_agents.solvers.mdp.reachability import chosen, owners


@dataclass(frozen=True, eq=False)
class Round:
    """A policy, its values and the policy that follows it.

    `move` says how that one was found. "repair" and "rest" occur only with discount 1.
    """

    policy: Ints
    values: Floats
    improved: Ints
    move: Literal["improve", "repair", "rest"] = "improve"

    @property
    def stable(self) -> bool:
        return bool(np.array_equal(self.policy, self.improved))


def improve(mdp: MDP, policy: Ints, values: Floats) -> Ints:
    """Switch to the best choice under `values`, but keep a choice that ties with the best."""
    keep = owners(mdp, chosen(mdp, policy) & tied_choices(mdp, values))
    return np.where(keep, policy, greedy_policy(mdp, q_values(mdp, values)))


def policy_iteration(mdp: MDP, policy: Ints) -> Iterator[Round]:
    """Yield each round, for a discount below 1, until the policy no longer changes.

        Evaluate:  V(s) = R(s, π(s)) + γ Σ_s' P(s' | s, π(s)) V(s')
        Improve:   π(s) ← argmax_a [R(s, a) + γ Σ_s' P(s' | s, a) V(s')]

    Each policy is better than the last and there are finitely many, so the last is optimal
    (Howard, 1960; Puterman, *Markov Decision Processes*, section 6.4).
    """
    seen = set()
    while True:
        seen.add(hash(policy.tobytes()))
        values = evaluate_policy(mdp, policy)
        improved = improve(mdp, policy, values)
        # Only rounding can lead back to an earlier policy, and then the two are equally good.
        if hash(improved.tobytes()) in seen:
            yield Round(policy, values, policy)
            return
        yield Round(policy, values, improved)
        policy = improved
