"""Every conditional plan of a short horizon, and why each useless one is useless."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.exact.alpha_vectors import (
    NO_PLAN,
    ValueFunction,
    no_steps_left,
    possible_observations,
)
from math_ai_agents.solvers.exact.policy_graph import discounted_future
from math_ai_agents.solvers.exact.pruning import prune, value_scale
from math_ai_agents.solvers.exact.simplex import GainProgrammes


@dataclass(frozen=True)
class Verdict:
    """A plan is best somewhere, or `others` make it needless.

    It may be the "same" as one, "beaten" by one in every state, "matched" by one that is never
    worse, or beaten only by a "mixture", which means that at each belief one of them is as good.
    """

    kind: Literal["best", "same", "beaten", "matched", "mixture"]
    others: tuple[int, ...] = ()


def count_plans(pomdp: POMDP, horizon: int) -> list[float]:
    """How many plans each horizon from 0 has before any pruning; infinite beyond 10^300."""
    branches = possible_observations(pomdp).sum(axis=1)
    counts = [1.0]
    with np.errstate(over="ignore"):
        for _ in range(horizon):
            counts.append(float((counts[-1] ** branches).sum()))
    return counts


def all_plans(pomdp: POMDP, horizon: int) -> list[ValueFunction]:
    """The plans of each horizon from 0, none pruned. They have no witnesses."""
    history, possible = [no_steps_left(pomdp)], possible_observations(pomdp)
    for _ in range(horizon):
        earlier = range(len(history[-1]))
        rows = [
            (action, *successors)
            for action, seen in enumerate(possible)
            for successors in product(*(earlier if occurs else [NO_PLAN] for occurs in seen))
        ]
        actions, successors = np.array(rows)[:, 0], np.array(rows)[:, 1:]
        future = discounted_future(pomdp, actions, successors, history[-1].vectors)
        vectors = pomdp.reward[actions] + future
        history.append(ValueFunction(vectors, actions, successors, vectors[:0]))
    return history


def verdicts(vectors: Floats) -> list[Verdict]:
    """The verdict on each plan (row), where the columns are the live states."""
    excess = vectors[:, None, :] - vectors[None, :, :]
    sizes = np.abs(vectors) + value_scale(vectors)
    excess[np.abs(excess) <= 1e-13 * np.maximum(sizes[:, None], sizes[None, :])] = 0
    first_twin = (~excess.any(axis=2)).argmax(axis=1)
    kept = np.unique(first_twin[prune(vectors).kept])

    def verdict(plan: int) -> Verdict:
        if plan in kept:
            return Verdict("best")
        if first_twin[plan] in kept:
            return Verdict("same", (int(first_twin[plan]),))
        gaps = excess[plan, kept].max(axis=1)
        if gaps.min() <= 0:
            return Verdict("beaten" if gaps.min() < 0 else "matched", (int(kept[gaps.argmin()]),))
        return Verdict("mixture", tuple(kept[_mixture(vectors[plan], vectors[kept])].tolist()))

    return [verdict(plan) for plan in range(len(vectors))]


def _mixture(vector: Floats, rivals: Floats) -> Ints:
    """The rivals in the mixture that beats this vector by the most."""
    scale = value_scale(rivals)
    programme = GainProgrammes(vector[None] / scale, rivals / scale, np.zeros(1, np.intp))
    for _ in range(1000):
        if programme.pivot(1e-13)[0]:
            basis = programme.basis[0][programme.tableau[0, :-1, -1] > 0]
            return np.asarray(np.sort(basis[basis >= len(vector)]) - len(vector))
    return np.arange(len(rivals))
