"""The conditional plans found so far, whose alpha vectors bound the optimal value from below."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.solvers.anytime.backups import choose, compose
from math_ai_agents.solvers.anytime.effort import Effort, pieces
from math_ai_agents.solvers.anytime.regions import Atlas
from math_ai_agents.solvers.exact.alpha_vectors import NO_PLAN


class LowerBound:
    """The lists hold, for each region, the plans that are in use.

    Attributes:
        witnesses: The belief that each plan was made for.
        idle: The rounds since each was last of use.
        places: Where each stands in the `archive`.
    """

    def __init__(self, atlas: Atlas, blind: Floats, effort: Effort) -> None:
        self.atlas, self.effort, self.backups = atlas, effort, 0
        self.vectors = [np.empty((0, region.width)) for region in atlas.regions]
        self.witnesses = list(self.vectors)
        self.actions = [np.empty(0, np.intp) for _ in atlas.regions]
        self.idle, self.places = list(self.actions), list(self.actions)
        self.archive = Archive()
        actions = np.arange(len(blind))
        for index, (region, targets) in enumerate(zip(atlas.regions, atlas.targets, strict=True)):
            repeat = np.where(targets < 0, NO_PLAN, targets * len(blind) + actions[:, None])
            uniform = np.full((len(blind), region.width), 1 / region.width)
            self.add(index, blind[:, region.states], actions, repeat, uniform)

    def best(self, index: int, beliefs: Floats) -> tuple[Ints, Floats]:
        """The best vector at each belief of one region, and its value there."""
        known = self.vectors[index]
        self.effort.spend(5, len(beliefs) * len(known) / 2, beliefs.size * len(known))
        best = np.empty(len(beliefs), np.intp)
        for piece in pieces(len(beliefs), len(known) // 4):
            best[piece] = (beliefs[piece] @ known.T).argmax(axis=1)
        return best, np.einsum("bs,bs->b", beliefs, known[best])

    def back_up(self, index: int, beliefs: Floats, least_gain: float) -> None:
        """Add a plan for each belief of one region at which that gains anything."""
        atlas, region = self.atlas, self.atlas.regions[index]
        self.effort.budget.check_memory(4 * self.archive.numbers)
        plans = choose(atlas, region, beliefs, self.vectors, self.effort)
        composed = compose(atlas, region, plans, self.vectors, self.effort)
        targets, successors = atlas.targets[index, plans.actions], plans.successors.copy()
        for link in region.links:
            following = plans.successors[targets == link.target]
            self.idle[link.target][following] = 0
            successors[targets == link.target] = self.places[link.target][following]
        holders, before = self.best(index, beliefs)
        gains = np.einsum("bs,bs->b", beliefs, composed) - before > least_gain
        self.idle[index][holders[~gains]] = 0
        if gains.any():
            winners = np.unique((beliefs[gains] @ composed[gains].T).argmax(axis=1))
            new = np.flatnonzero(gains)[winners]
            self.add(index, composed[new], plans.actions[new], successors[new], beliefs[new])
        self.backups += len(beliefs)

    def add(
        self, index: int, vectors: Floats, actions: Ints, successors: Ints, witnesses: Floats
    ) -> None:
        """`successors` are places in the archive."""
        places = self.archive.add(index, vectors, actions, successors)
        self.vectors[index] = np.concatenate((self.vectors[index], vectors))
        self.witnesses[index] = np.concatenate((self.witnesses[index], witnesses))
        self.actions[index] = np.concatenate((self.actions[index], actions))
        self.places[index] = np.concatenate((self.places[index], places))
        self.idle[index] = np.concatenate((self.idle[index], np.zeros(len(vectors), np.intp)))

    def prune(self) -> None:
        """Keep the plans that are best at the witness of one that was recently of use."""
        for index, witnesses in enumerate(self.witnesses):
            idle = self.idle[index]
            recent = np.flatnonzero(idle <= max(1, int(idle.min())))
            recent = recent[np.argsort(idle[recent], kind="stable")]
            kept, firsts = np.unique(self.best(index, witnesses[recent])[0], return_index=True)
            self.vectors[index] = self.vectors[index][kept]
            self.actions[index] = self.actions[index][kept]
            self.places[index] = self.places[index][kept]
            self.witnesses[index] = witnesses[recent[firsts]]
            self.idle[index] = idle[recent[firsts]] + 1
        renumbered = self.archive.keep(np.concatenate(self.places))
        self.places = [renumbered[places] for places in self.places]


class Archive:
    """Every plan that is in use, or that one in use goes on to. Its vector is what it earns."""

    def __init__(self) -> None:
        self.regions: list[int] = []
        self.actions: list[int] = []
        self.vectors: list[Floats] = []
        self.numbers = 0
        self._successors: list[Ints] = []

    def __len__(self) -> int:
        return len(self.actions)

    @property
    def successors(self) -> Ints:
        return np.concatenate(self._successors)

    def add(self, region: int, vectors: Floats, actions: Ints, successors: Ints) -> Ints:
        places = len(self) + np.arange(len(actions))
        self.regions += [region] * len(actions)
        self.actions += actions.tolist()
        self.vectors += [vector.copy() for vector in vectors]  # a view would keep the batch alive
        self._successors.append(successors)
        self.numbers += vectors.size + successors.size
        return places

    def keep(self, roots: Ints) -> Ints:
        """Forget what cannot follow these plans, and return the new place of each old one."""
        kept = reached(self.successors, roots)
        places = np.full(len(self), NO_PLAN)
        places[kept] = np.arange(len(kept))
        self._successors = [among(self.successors, kept)]
        self.regions = [self.regions[n] for n in kept.tolist()]
        self.actions = [self.actions[n] for n in kept.tolist()]
        self.vectors = [self.vectors[n] for n in kept.tolist()]
        self.numbers = sum(map(len, self.vectors)) + self._successors[0].size
        return places


def reached(successors: Ints, roots: Ints | list[int]) -> Ints:
    """The roots and all the nodes that can follow them, nearest first."""
    sources, seen = (successors >= 0).nonzero()
    origin = len(successors)
    ends = (
        np.append(sources, np.full(len(roots), origin)),
        np.append(successors[sources, seen], roots),
    )
    graph = csr_array((np.ones(len(ends[0])), ends), (origin + 1,) * 2)
    return np.asarray(breadth_first_order(graph, origin, return_predecessors=False)[1:], np.intp)


def among(successors: Ints, kept: Ints) -> Ints:
    """The successors of these nodes, numbered by their places in `kept`."""
    places: Ints = np.full(len(successors) + 1, NO_PLAN)
    places[kept] = np.arange(len(kept))
    return places[successors[kept]]
