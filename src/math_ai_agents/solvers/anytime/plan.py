"""From the lower bound to one plan that stands by itself.

The best vector is the value of a plan of plans of plans, as deep as the backups that made it. That
can be handed over as it is, but it may be huge, and it has no loops. So the plans in use are also
wired into a graph in which each observation leads to another of them, and that graph is valued
afresh. It is often both smaller and better, but it can also go round in circles.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.anytime.backups import choose
from math_ai_agents.solvers.anytime.lower_bound import LowerBound, among, reached
from math_ai_agents.solvers.anytime.plan_chain import PlanChain
from math_ai_agents.solvers.anytime.regions import Atlas
from math_ai_agents.solvers.exact.alpha_vectors import NO_PLAN

# The most arrows in a plan, and the most entries in the chain that values it.
MOST_ARROWS, MOST_ENTRIES = 100_000, 4_000_000


@dataclass(frozen=True, eq=False)
class Plan:
    """A policy graph. Start at node 0, take its action, and go where the observation says.

    Attributes:
        successors: Node by observation, or NO_PLAN where the observation cannot occur.
        supports: For each node, the states in which the agent can be there.
        values: For each node, what it is proven to earn from each of those states.
        value: What it is proven to earn from the start.
    """

    actions: Ints
    successors: Ints
    supports: list[Ints]
    values: list[Floats]
    value: float

    def alpha_vectors(self, pomdp: POMDP) -> Floats:
        """Node by state. Outside a node's support stands the least that any plan can earn.

        No vector exceeds the backup of its successors, so an agent that acts on the best vector
        at its belief also earns at least `value`.
        """
        floor = pomdp.reward.min() / (1 - pomdp.discount)
        vectors = np.full((len(self.actions), pomdp.n_states), floor)
        for vector, states, values in zip(vectors, self.supports, self.values, strict=True):
            vector[states] = values
        return vectors


def blind_plan(pomdp: POMDP, blind: Floats, belief: Floats) -> Plan:
    """One node, with the action that is best to repeat for ever."""
    action = int((blind @ belief).argmax())
    loop = np.zeros((1, pomdp.n_observations), np.intp)
    everywhere = np.arange(pomdp.n_states)
    return Plan(
        np.array([action]), loop, [everywhere], [blind[action]], float(blind[action] @ belief)
    )


def unrolled(lower: LowerBound) -> Plan | None:
    """The best plan in use, with all that follows it; None if that is too large to hand over."""
    best = (lower.vectors[0] @ lower.atlas.start).argmax()
    kept = reached(lower.archive.successors, [lower.places[0][best]])
    return (
        _plan(lower, kept) if len(kept) * lower.atlas.pomdp.n_observations <= MOST_ARROWS else None
    )


def _plan(lower: LowerBound, kept: Ints) -> Plan:
    atlas, archive, nodes = lower.atlas, lower.archive, kept.tolist()
    return Plan(
        np.array(archive.actions)[kept],
        among(archive.successors, kept),
        [atlas.regions[archive.regions[node]].states for node in nodes],
        [archive.vectors[node] for node in nodes],
        float(archive.vectors[nodes[0]] @ atlas.start),
    )


def close_loops(lower: LowerBound, tolerance: float, rewirings: int) -> Plan:
    """Wire the plans in use into a graph, value it within `tolerance`, and add its nodes to them.

    A node is first wired to suit its witness. But it is met at other beliefs too, so it is wired
    again to suit the average of those, and the nodes that play hardly reaches are dropped.
    """
    atlas = lower.atlas
    room = 1 + min(MOST_ARROWS // atlas.pomdp.n_observations, MOST_ENTRIES // _entries_each(atlas))
    # If there are far too many plans, only the newest take part.
    share = 3 * room / sum(map(len, lower.vectors))
    newest = [slice(-math.ceil(share * len(each)), None) for each in lower.vectors]
    vectors = [each[part] for each, part in zip(lower.vectors, newest, strict=True)]
    beliefs = [each[part].copy() for each, part in zip(lower.witnesses, newest, strict=True)]
    start = int((vectors[0] @ atlas.start).argmax())
    beliefs[0][start] = atlas.start
    for _ in range(rewirings):
        chain, nodes = _wire(lower, vectors, beliefs, start)
        visits = chain.visits(int(nodes[0].searchsorted(start)))
        weights = np.sort(np.concatenate([each.sum(axis=1) for each in visits]))
        least = max(weights[-room:][0], 1e-12)
        for index, (wired, seen) in enumerate(zip(nodes, visits, strict=True)):
            kept = (seen.sum(axis=1) >= least) | ((wired == start) & (index == 0))
            if index == 0:
                start = int(wired[kept].searchsorted(start))
            if kept.any():
                vectors[index] = vectors[index][wired[kept]]
                beliefs[index] = seen[kept] / seen[kept].sum(axis=1, keepdims=True)
    chain, nodes = _wire(lower, vectors, beliefs, start)
    promised = [each[wired] for each, wired in zip(vectors, nodes, strict=True)]
    values, first = chain.values(promised, tolerance), len(lower.archive)
    successors = np.where(chain.successors < 0, NO_PLAN, first + chain.successors)
    for index, (low, high) in enumerate(pairwise(chain.borders)):
        witnesses = beliefs[index][nodes[index]]
        lower.add(index, values[index], chain.actions[low:high], successors[low:high], witnesses)
    return _plan(
        lower, first + reached(chain.successors, [int((values[0] @ atlas.start).argmax())])
    )


def _entries_each(atlas: Atlas) -> int:
    """About how many entries one node adds to the chain."""
    links = [link for region in atlas.regions for link in region.links]
    entries = sum(np.count_nonzero(link.likelihood) for link in links)
    return 1 + int(entries) // (len(atlas.regions) * atlas.pomdp.n_actions)


def _wire(
    lower: LowerBound, vectors: list[Floats], beliefs: list[Floats], start: int
) -> tuple[PlanChain, list[Ints]]:
    """The graph that can be reached from `start`, and which vectors of each region are in it."""
    atlas = lower.atlas
    plans = [
        choose(atlas, region, witnesses, vectors, lower.effort)
        for region, witnesses in zip(atlas.regions, beliefs, strict=True)
    ]
    sizes = [len(each) for each in vectors]
    firsts, regions = np.cumsum([0, *sizes]), np.arange(len(sizes)).repeat(sizes)
    actions = np.concatenate([plan.actions for plan in plans])
    local = np.concatenate([plan.successors for plan in plans])
    successors = np.where(local < 0, NO_PLAN, firsts[atlas.targets[regions, actions]] + local)
    kept = np.sort(reached(successors, [start]))
    chain = PlanChain(atlas, regions[kept], actions[kept], among(successors, kept), lower.effort)
    return chain, np.split(kept - firsts[regions[kept]], chain.borders[1:-1])
