"""Renumber an MDP so that sweeps follow the direction in which news of a reward travels.

Value flows backwards along transitions and fades by the factor γ at each step. So states near a
large reward should be swept first, and states far from any unusual reward need no sweep at all.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import dijkstra

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.mdp.bellman import NO_CHOICE, best_values
from math_ai_agents.solvers.mdp.gauss_seidel import close_loops
from math_ai_agents.solvers.mdp.kernels import take_rows


@dataclass(frozen=True, eq=False)
class Region:
    """The part of an MDP that needs solving, as an MDP of its own.

    Attributes:
        mdp: The most promising state comes first. The discount is multiplied into the rows, and
            values count from `baseline`.
        states: The original number of each state.
        baseline: The value of collecting the usual reward for ever. States outside are worth this.
        promise: A rough guess at each value: that of walking straight to the best reward in reach.
        depth: About how many steps lie between the most and the least promising state.
        breadth: About how many states each reward reaches with each step.
    """

    mdp: MDP
    states: Ints
    baseline: float
    promise: Floats
    depth: float
    breadth: float


def nearest_first(mdp: MDP, negligible: float) -> Region:
    """Order the states by promise, and drop those whose value is within `negligible` of usual."""
    best_reward = best_values(mdp, mdp.reward)
    sample = np.sort(best_reward[:: 1 + mdp.n_states // 1000])
    usual = float(sample[len(sample) // 2])
    gain = (best_reward - usual) / (1 - mdp.discount)
    predecessors = _predecessors(mdp)
    promise = _spread(predecessors, gain, mdp.discount, negligible)
    inside = promise > 0
    if not inside.all():
        inside |= _spread(predecessors, -gain, mdp.discount, negligible) > 0
        inside[0] = True  # An MDP needs a state.
    states = np.flatnonzero(inside)
    states = states[np.argsort(-promise[states], kind="stable")]
    reached = np.log(promise[promise > 0])
    depth = float(np.ptp(reached)) / -math.log(mdp.discount) if len(reached) else 0.0
    return Region(
        mdp=_renumber(mdp, states, usual),
        states=states,
        baseline=usual / (1 - mdp.discount),
        promise=promise[states],
        depth=depth,
        breadth=len(reached) / (1 + depth) / max(int(np.count_nonzero(gain > negligible)), 1),
    )


def outwards(mdp: MDP, distance: Floats) -> Region:
    """The whole MDP, in the order of each state's `distance` from the end."""
    states, depth = np.argsort(distance, kind="stable"), float(distance.max())
    renumbered = _renumber(mdp, states, usual=0.0)
    return Region(renumbered, states, 0.0, -distance[states], depth, len(states) / (1 + depth))


def _predecessors(mdp: MDP) -> csr_array:
    """Row s lists the states with a choice that may lead to s."""
    rows = mdp.transition
    moves = np.ones(rows.nnz, dtype=bool), rows.indices, rows.indptr[mdp.first_choice]
    reverse = csr_array(moves, shape=(mdp.n_states,) * 2).tocsc().T
    reverse.sum_duplicates()
    return reverse


def _spread(predecessors: csr_array, gain: Floats, discount: float, negligible: float) -> Floats:
    """The largest γ^(steps from s to t) × gain(t) for each state s, or 0 if it is negligible.

    In logarithms this is a shortest path, from an added state that leads to every gain.
    """
    n_states, top = len(gain), gain.max()
    sources = np.flatnonzero(gain > negligible)
    if not len(sources):
        return np.zeros(n_states)
    head_starts = math.log(top) - np.log(gain[sources])
    lengths = np.append(np.full(predecessors.nnz, -math.log(discount)), head_starts.clip(min=0))
    targets = np.concatenate((predecessors.indices, sources), dtype=np.int32)
    starts = np.concatenate((predecessors.indptr, [len(targets)]), dtype=np.int32)
    graph = csr_array((lengths, targets, starts), shape=(n_states + 1,) * 2)
    distance = dijkstra(graph, indices=[n_states], limit=math.log(top) - math.log(negligible))
    return np.asarray(np.exp(math.log(top) - distance[0, :-1]))


def _renumber(mdp: MDP, states: Ints, usual: float) -> MDP:
    """The MDP on `states`, in that order, with `usual` taken off the reward of every step."""
    offered = np.diff(mdp.first_choice)[states]
    # Backups are quicker if all states are equally wide, which is worth a few repeated choices.
    counts = offered.clip(min=1)
    if counts.max() * len(counts) <= 1.5 * counts.sum():
        counts[:] = counts.max()
    state = np.repeat(np.arange(len(states)), counts)
    action = np.arange(len(state)) - np.repeat(np.cumsum(counts) - counts, counts)
    choices = np.repeat(mdp.first_choice[states], counts) + action
    if (offered < counts).any():
        np.minimum(choices, np.repeat(mdp.first_choice[states + 1] - 1, counts), out=choices)
    blank = np.flatnonzero(np.repeat(offered == 0, counts))
    choices[blank] = NO_CHOICE
    reward = mdp.reward.take(choices) - usual
    reward[blank] = -usual / (1 - mdp.discount)

    data, indices, indptr = take_rows(mdp.transition, choices)
    data *= mdp.discount
    position = np.full(mdp.n_states, -1, dtype=indices.dtype)
    position[states] = np.arange(len(states))
    indices = position.take(indices)
    leaving = np.flatnonzero(indices < 0)
    data[leaving] = 0
    indices[leaving] = state[np.searchsorted(indptr, leaving, side="right") - 1]

    shape = len(state), len(states)
    rows, reward = close_loops(csr_array((data, indices, indptr), shape=shape), state, reward)
    return MDP(state, action, csr_array(rows, shape=shape), reward, discount=1.0)
