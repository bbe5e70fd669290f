"""Point-based backups of many beliefs at once, and the alpha vectors that they leave.

A backup at belief b builds the best plan that starts with one action and goes on with known plans:

    α(s) = r(s, a) + γ Σ_o Σ_s' T(s' | s, a) O(o | s', a) α_(a,o)(s')

where α_(a,o) is the known vector that is best after a and o (Pineau, Gordon and Thrun, 2003).
Choosing these for a batch of beliefs is one matrix product.
"""

from dataclasses import dataclass

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.solvers.alpha_vectors import NO_PLAN
from math_ai_agents.solvers.anytime.effort import Effort, pieces
from math_ai_agents.solvers.anytime.regions import Atlas, Region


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


class LowerBound:
    """Alpha vectors for each region. Each is no more than the value of some plan.

    Attributes:
        actions: For each vector, its plan's first action.
        witnesses: For each vector, the belief that it was made for.
        idle: For each vector, the rounds since it was last of use.
    """

    def __init__(self, atlas: Atlas, blind: Floats, effort: Effort) -> None:
        self.atlas, self.effort, self.backups = atlas, effort, 0
        self.vectors = [blind[:, region.states] for region in atlas.regions]
        self.witnesses = [np.full(each.shape, 1 / each.shape[1]) for each in self.vectors]
        self.actions = [np.arange(len(blind)) for _ in self.vectors]
        self.idle = [np.zeros(len(each), np.intp) for each in self.vectors]

    def best(self, index: int, beliefs: Floats) -> tuple[Ints, Floats]:
        """The best vector at each belief of one region, and its value there."""
        known = self.vectors[index]
        self.effort.spend(5, len(beliefs) * len(known) / 2, beliefs.size * len(known))
        best = np.empty(len(beliefs), np.intp)
        for piece in pieces(len(beliefs), len(known) // 4):
            best[piece] = (beliefs[piece] @ known.T).argmax(axis=1)
        return best, np.einsum("bs,bs->b", beliefs, known[best])

    def back_up(self, index: int, beliefs: Floats, least_gain: float) -> None:
        """Add a vector for each belief of one region at which that gains anything."""
        atlas, region = self.atlas, self.atlas.regions[index]
        plans = choose(atlas, region, beliefs, self.vectors, self.effort)
        composed = compose(atlas, region, plans, self.vectors, self.effort)
        targets = atlas.targets[index, plans.actions]
        for link in region.links:
            self.idle[link.target][plans.successors[targets == link.target]] = 0
        holders, before = self.best(index, beliefs)
        gains = np.einsum("bs,bs->b", beliefs, composed) - before > least_gain
        self.idle[index][holders[~gains]] = 0
        if gains.any():
            winners = np.unique((beliefs[gains] @ composed[gains].T).argmax(axis=1))
            kept = np.flatnonzero(gains)[winners]
            self.add(index, composed[kept], plans.actions[kept], beliefs[kept])
        self.backups += len(beliefs)

    def add(self, index: int, vectors: Floats, actions: Ints, witnesses: Floats) -> None:
        self.actions[index] = np.concatenate((self.actions[index], actions))
        self.vectors[index] = np.concatenate((self.vectors[index], vectors))
        self.witnesses[index] = np.concatenate((self.witnesses[index], witnesses))
        self.idle[index] = np.concatenate((self.idle[index], np.zeros(len(vectors), np.intp)))

    def prune(self, most_idle: int) -> None:
        """Keep the vectors that are best at the witness of one that was recently of use."""
        for index, witnesses in enumerate(self.witnesses):
            idle = self.idle[index]
            recent = np.flatnonzero(idle <= max(most_idle, idle.min()))
            recent = recent[np.argsort(idle[recent], kind="stable")]
            kept, firsts = np.unique(self.best(index, witnesses[recent])[0], return_index=True)
            self.vectors[index] = self.vectors[index][kept]
            self.actions[index] = self.actions[index][kept]
            self.witnesses[index] = witnesses[recent[firsts]]
            self.idle[index] = idle[recent[firsts]] + 1
