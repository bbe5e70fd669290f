"""From alpha vectors to a plan that stands by itself, and that plan's value.

The vectors promise what plans of plans of plans would earn, most of them long forgotten. So they
are wired into a graph in which each observation leads to another of them, and the graph is valued
afresh. That value is the lower bound that is reported.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.alpha_vectors import NO_PLAN
from math_ai_agents.solvers.anytime.backups import LowerBound, choose
from math_ai_agents.solvers.anytime.plan_chain import PlanChain
from math_ai_agents.solvers.anytime.regions import Atlas

MOST_NODES, MOST_PAIRS = 5000, 4_000_000
REWIRINGS = 3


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


def draw_up(lower: LowerBound, tolerance: float) -> Plan:
    """Wire the vectors into a graph, value it within `tolerance`, and give back what was learnt.

    A node is first wired to suit its witness. But it is met at other beliefs too, so it is wired
    again to suit the average of those, and the nodes that play hardly reaches are dropped.
    """
    atlas = lower.atlas
    vectors, beliefs = list(lower.vectors), [each.copy() for each in lower.witnesses]
    start = int((vectors[0] @ atlas.start).argmax())
    beliefs[0][start] = atlas.start
    room = min(MOST_NODES, 1 + MOST_PAIRS // _pairs_each(atlas))
    for _ in range(REWIRINGS):
        chain, nodes = _wire(lower, vectors, beliefs, start)
        visits = chain.visits(int(nodes[0].searchsorted(start)))
        weights = np.sort(np.concatenate([each.sum(axis=1) for each in visits]))
        least = max(weights[-room:][0], 1e-12)
        for index, (reached, seen) in enumerate(zip(nodes, visits, strict=True)):
            kept = (seen.sum(axis=1) >= least) | ((reached == start) & (index == 0))
            if index == 0:
                start = int(reached[kept].searchsorted(start))
            if kept.any():
                vectors[index] = vectors[index][reached[kept]]
                beliefs[index] = seen[kept] / seen[kept].sum(axis=1, keepdims=True)
    chain, nodes = _wire(lower, vectors, beliefs, start)
    promised = [each[reached] for each, reached in zip(vectors, nodes, strict=True)]
    values = chain.values(promised, tolerance)
    for index, actions in enumerate(np.split(chain.actions, chain.borders[1:-1])):
        lower.add(index, values[index], actions, beliefs[index][nodes[index]])
    return _from_best_start(atlas, chain, values)


def _pairs_each(atlas: Atlas) -> int:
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
    kept = np.sort(_reached(successors, start))
    chain = PlanChain(atlas, regions[kept], actions[kept], _among(successors, kept), lower.effort)
    return chain, np.split(kept - firsts[regions[kept]], chain.borders[1:-1])


def _reached(successors: Ints, start: int) -> Ints:
    """The nodes that can follow `start`, nearest first."""
    sources, seen = (successors >= 0).nonzero()
    arrows = np.ones(len(sources)), (sources, successors[sources, seen])
    graph = csr_array(arrows, (len(successors),) * 2)
    return np.asarray(breadth_first_order(graph, start, return_predecessors=False), np.intp)


def _among(successors: Ints, kept: Ints) -> Ints:
    """The successors of these nodes, numbered by their places in `kept`."""
    places = np.full(len(successors) + 1, NO_PLAN)
    places[kept] = np.arange(len(kept))
    return places[successors[kept]]


def _from_best_start(atlas: Atlas, chain: PlanChain, values: list[Floats]) -> Plan:
    at_start = values[0] @ atlas.start
    kept = _reached(chain.successors, int(at_start.argmax()))
    rows = [row for table in values for row in table]
    return Plan(
        chain.actions[kept],
        _among(chain.successors, kept),
        [atlas.regions[index].states for index in chain.regions[kept]],
        [rows[node] for node in kept],
        float(at_start.max()),
    )
