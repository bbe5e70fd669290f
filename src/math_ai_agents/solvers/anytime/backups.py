"""Point-based backups of many beliefs at once.

A backup at belief b builds the best plan that starts with one action and goes on with known plans:

    α(s) = r(s, a) + γ Σ_o Σ_s' T(s' | s, a) O(o | s', a) α_(a,o)(s')

where α_(a,o) is the known vector that is best after a and o (Pineau, Gordon and Thrun, 2003).
Choosing these for a batch of beliefs is one matrix product.
"""

from dataclasses import dataclass

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.solvers.anytime.effort import Effort, pieces
from math_ai_agents.solvers.anytime.regions import Atlas, Region
from math_ai_agents.solvers.exact.alpha_vectors import NO_PLAN


@dataclass(frozen=True, eq=False)
class Backup:
    """For each belief an action and, by observation, a vector of the region that comes next."""

    actions: Ints
    successors: Ints


def choose(
    atlas: Atlas, region: Region, beliefs: Floats, vectors: list[Floats], effort: Effort
) -> Backup:
    """The best action at each belief, and the best of `vectors` after each observation."""
    most = max(len(vectors[link.target]) * len(link.actions) for link in region.links)
    found = [
        _choose(atlas, region, beliefs[piece], vectors, effort)
        for piece in pieces(len(beliefs), region.numbers + most // 4)
    ]
    return Backup(*map(np.concatenate, zip(*found, strict=True)))


def _choose(
    atlas: Atlas, region: Region, beliefs: Floats, vectors: list[Floats], effort: Effort
) -> tuple[Ints, Ints]:
    pomdp, count = atlas.pomdp, len(beliefs)
    # An observation that a belief rules out still needs a successor: the uniform belief's.
    beliefs = np.vstack((beliefs, np.full(region.width, 1 / region.width)))
    q = beliefs @ region.reward.T
    choices = []
    for link in region.links:
        known = vectors[link.target]
        rows, events = (beliefs @ link.chances).nonzero()
        children = link.children(beliefs, rows, events)
        scores = children @ known.T
        best = scores.argmax(axis=1)
        later = scores[np.arange(len(best)), best]
        cells = rows * pomdp.n_actions + link.actions[events]
        q += pomdp.discount * np.bincount(cells, later, q.size).reshape(q.shape)
        choice = np.zeros((count + 1, len(link.actions)), np.intp)
        choice[:, events[rows == count]] = best[rows == count]
        choice[rows, events] = best
        choices.append(choice)
        effort.spend(25, 4 * children.size + scores.size / 2, children.size * len(known))
    actions = q[:count].argmax(axis=1)
    successors = np.full((count, pomdp.n_observations), NO_PLAN)
    for link, choice in zip(region.links, choices, strict=True):
        rows, events = (actions[:, None] == link.actions).nonzero()
        successors[rows, link.observations[events]] = choice[rows, events]
    return actions, successors


def compose(
    atlas: Atlas, region: Region, plans: Backup, vectors: list[Floats], effort: Effort
) -> Floats:
    """The alpha vector of each plan, plan by state of the region."""
    composed = region.reward[plans.actions]
    for link in region.links:
        width = link.likelihood.shape[1]
        for piece in pieces(len(composed), link.likelihood.size):
            rows, events = (plans.actions[piece, None] == link.actions).nonzero()
            if not len(rows):
                continue
            following = vectors[link.target][
                plans.successors[piece][rows, link.observations[events]]
            ]
            following *= link.likelihood[events]
            users, firsts = np.unique(rows, return_index=True)
            arriving = np.zeros((link.moves.shape[1] // width, width, len(users)))
            sums = np.add.reduceat(following, firsts)
            arriving[link.slots[events[firsts]], :, np.arange(len(users))] = sums
            later = link.moves @ arriving.reshape(-1, len(users))
            composed[piece][users] += atlas.pomdp.discount * later.T
            effort.spend(20, 4 * following.size + 2 * arriving.size)
    return composed
