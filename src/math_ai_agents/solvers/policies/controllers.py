"""A policy as a graph: each node takes an action, and the observation picks the next node.

A policy graph and a rule that counts readings are such graphs already. A policy that reads the
belief becomes one when we list the beliefs that it can reach.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats, Ints, Matrix, dense
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.budget import Budget, LimitReached
from math_ai_agents.solvers.exact.alpha_vectors import NO_PLAN, ValueFunction, live_states
from math_ai_agents.solvers.exact.policy_graph import reachable_nodes
from math_ai_agents.solvers.policies.belief_batches import (
    BatchFilter,
    compact,
    fingerprints,
    stacked,
)
from math_ai_agents.solvers.policies.belief_policies import BeliefPolicy

MOST_BELIEFS = 100_000
MOST_NUMBERS = 10_000_000  # in all the beliefs and their arrows together
# Past the steps that were asked for, the list goes on this far in the hope of closing.
SPARE_BELIEFS, SPARE_STEPS = 3000, 700


@dataclass(frozen=True, eq=False)
class Controller:
    """Play starts at node 0.

    Attributes:
        actions: The action of each node.
        successors: Node by observation: the next node, or NO_PLAN if play cannot go on that way.
            Nodes past the last row lie so far from the start that they were not followed up.
        beliefs: Node by state, if each node stands for one belief.
        tied: At which nodes another action was as good, if the nodes are beliefs.
    """

    actions: Ints
    successors: Ints
    beliefs: Matrix | None = None
    tied: Bools | None = None

    def __len__(self) -> int:
        return len(self.actions)

    @property
    def closed(self) -> bool:
        return len(self.successors) == len(self)


def follow_beliefs(
    pomdp: POMDP,
    policy: BeliefPolicy,
    belief: Floats,
    steps: int,
    budget: Budget | None = None,
    most: int = MOST_BELIEFS,
) -> Controller:
    """Every belief at which the policy can act in its first `steps` steps, nearest first.

    Raises LimitReached if there are more than `most`.
    """
    budget, live = budget or Budget(), live_states(pomdp).astype(float)
    bayes, newest = BatchFilter(pomdp), compact(belief[None, :])
    known = {fingerprints(newest)[0]: 0}
    levels: list[Matrix] = []
    best: list[Bools] = []
    successors = [np.empty((0, pomdp.n_observations), np.intp)]
    numbers, halfway = 0, budget.seconds_left / 2
    while newest.shape[0]:
        levels.append(newest)
        best.append(policy.best_actions(newest, budget))
        numbers += newest.size + newest.shape[0] * pomdp.n_observations
        spare = len(levels) >= steps
        room = (MOST_NUMBERS // (20 if spare else 1)) - numbers
        limit = min(most, SPARE_BELIEFS) if spare else most
        if len(levels) >= steps + SPARE_STEPS or (spare and budget.seconds_left < halfway):
            break
        children = _children(bayes, newest, best[-1].argmax(axis=1), live, room)
        if children is None or (spare and len(known) + len(children[0]) > limit):
            if spare:
                break
            raise LimitReached("memory")
        parents, observations, beliefs = children
        arrows = np.full((newest.shape[0], pomdp.n_observations), NO_PLAN)
        nodes, fresh = _look_up(known, fingerprints(beliefs))
        arrows[parents, observations] = nodes
        successors.append(arrows)
        if len(known) > limit:
            raise LimitReached("memory")
        newest = compact(beliefs[fresh])
    chosen = np.concatenate(best)
    return Controller(
        chosen.argmax(axis=1), np.concatenate(successors), stacked(levels), chosen.sum(axis=1) > 1
    )


def _children(
    bayes: BatchFilter, beliefs: Matrix, actions: Ints, live: Floats, room: int
) -> tuple[Ints, Ints, Matrix] | None:
    """The parent, observation and belief of each way to play on; None if they would not fit."""
    predicted: Any = bayes.predict(beliefs, actions)
    if len(actions) * bayes.observation.matrices[0].shape[1] > room:
        return None
    chances: Any = bayes.observation.apply(_going_on(predicted, live), actions)
    parents, seen = chances.nonzero()
    if len(parents) * predicted.size > room * len(actions):
        return None
    return parents, seen, bayes.update(predicted[parents], actions[parents], seen)


def _going_on(beliefs: Any, live: Floats) -> Any:
    """Without the states in which play has ended."""
    return beliefs * live if isinstance(beliefs, np.ndarray) else (beliefs * live).tocsr()


def _look_up(known: dict[bytes, int], keys: list[bytes]) -> tuple[list[int], Ints]:
    """The node of each key, and which of the keys had to be given a new one."""
    nodes, fresh = [], []
    for position, key in enumerate(keys):
        if key not in known:
            known[key] = len(known)
            fresh.append(position)
        nodes.append(known[key])
    return nodes, np.array(fresh, np.intp)


def follow_graph(graph: ValueFunction, belief: Floats) -> Controller:
    """The part of a policy graph that is reached from its best node for this belief."""
    nodes = np.array(reachable_nodes(graph.successors, int(graph.best_plan(belief))))
    renamed = np.full(len(graph) + 1, NO_PLAN)  # the spare last entry keeps NO_PLAN as it is
    renamed[nodes] = np.arange(len(nodes))
    return Controller(graph.actions[nodes], renamed[graph.successors[nodes]])


def node_leads(lead: int) -> Ints:
    """How far observation 0 is ahead at each node of `lead_of`: 0, 1, −1, 2, −2 and so on."""
    nodes = np.arange(2 * lead + 1)
    return np.where(nodes % 2, (nodes + 1) // 2, -nodes // 2)


def lead_of(pomdp: POMDP, lead: int, listen: int) -> Controller:
    """Listen until one of two observations is `lead` ahead, act on it, and count afresh.

    To act on an observation is to take the best other action for the state most likely to give it.
    """
    live = np.flatnonzero(live_states(pomdp))
    order = live[dense(pomdp.observation[listen])[live, 1].argsort(kind="stable")]
    rewards = pomdp.reward[:, order[[0, -1]]].copy()
    rewards[listen] = -np.inf
    actions = np.full(2 * lead + 1, listen)
    actions[-2:] = rewards.argmax(axis=0)
    after = node_leads(lead)[:, None] + np.array([1, -1])
    successors = np.where(after > 0, 2 * after - 1, -2 * after)
    successors[-2:] = 0
    return Controller(actions, successors)


def opening_lead(controller: Controller, listening: Bools) -> tuple[int, list[int]] | None:
    """The shortest run of one observation that ends the listening: which, and the listens made."""
    actions, arrows = controller.actions.tolist(), controller.successors
    runs = []
    for seen in range(arrows.shape[1]):
        node, path = 0, dict[int, int]()
        while 0 <= node < len(arrows) and listening[actions[node]] and node not in path:
            path[node] = actions[node]
            node = int(arrows[node, seen])
        if node >= 0 and not listening[actions[node]]:
            runs.append((seen, list(path.values())))
    return min(runs, key=lambda run: len(run[1]), default=None)
