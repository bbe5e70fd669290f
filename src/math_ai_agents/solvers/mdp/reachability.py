"""Where an agent can go, whatever the probabilities and rewards: the graph side of an MDP.

`allowed` marks the choices that may be used, and `targets` marks states. The definitions follow
Baier and Katoen, *Principles of Model Checking*, section 10.6.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from math_ai_agents.models.arrays import Bools, Floats, Ints
from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.mdp.bellman import best_values, first_choices


@dataclass(frozen=True, eq=False)
class Loops:
    """End components: largest sets of states in which an agent can circulate for ever.

    Attributes:
        label: Two states share a label if they lie in one loop. Any other state has its own.
        states: Which states lie in a loop.
        choices: Which choices are sure to stay in their loop.
    """

    label: Ints
    states: Bools
    choices: Bools


def chosen(mdp: MDP, policy: Ints) -> Bools:
    """Mark the choices that `policy` makes."""
    return np.asarray(policy[mdp.state] == np.arange(len(mdp.state)))


def owners(mdp: MDP, allowed: Bools) -> Bools:
    """Mark the states that have an allowed choice."""
    return np.bincount(mdp.state[allowed], minlength=mdp.n_states) > 0


def may_enter(mdp: MDP, targets: Bools) -> Bools:
    """Mark the choices that can lead straight to a target."""
    return np.asarray(mdp.transition @ targets.astype(float) > 0)


def restrict(mdp: MDP, allowed: Bools) -> MDP:
    """The MDP with only the allowed choices. A state that is left with none becomes terminal."""
    if allowed.all():
        return mdp
    kept = np.flatnonzero(allowed)
    return MDP(
        mdp.state[kept], mdp.action[kept], mdp.transition[kept], mdp.reward[kept], mdp.discount
    )


def state_graph(mdp: MDP, allowed: Bools) -> csr_array:
    """State by next state: nonzero where some allowed choice can make that step."""
    choices = np.flatnonzero(allowed)
    shape = mdp.n_states, len(allowed)
    offers = csr_array((np.ones(len(choices)), (mdp.state[choices], choices)), shape=shape)
    return for_csgraph(offers @ mdp.transition)


def steps_to(graph: csr_array, targets: Bools) -> Floats:
    """The fewest edges from each state to a target; infinite if there is no way."""
    if not targets.any():
        return np.full(len(targets), np.inf)
    sources = np.flatnonzero(targets)
    return np.asarray(dijkstra(graph.T, indices=sources, unweighted=True, min_only=True))


def can_reach(mdp: MDP, allowed: Bools, targets: Bools) -> Bools:
    """Mark the states from which the allowed choices have some chance of reaching a target."""
    if not targets.any():
        return targets.copy()
    return np.isfinite(steps_to(state_graph(mdp, allowed), targets))


def progress(mdp: MDP, allowed: Bools, targets: Bools) -> tuple[Bools, Floats]:
    """Mark the allowed choices that may step closer to a target, and give each state's distance."""
    distance = steps_to(state_graph(mdp, allowed), targets)
    nearest = np.minimum.reduceat(distance[mdp.transition.indices], mdp.transition.indptr[:-1])
    return allowed & (nearest < distance[mdp.state]), distance


def head_for(mdp: MDP, allowed: Bools, targets: Bools) -> Ints:
    """A policy that makes for the targets; `NO_CHOICE` at a target or where there is no way.

    Any choice that may step closer would arrive in the end, but one that does so only by slipping
    can take exponentially long. So take the one that ends up nearest on average.
    """
    closer, distance = progress(mdp, allowed, targets)
    nearness = np.where(closer, -(mdp.transition @ np.minimum(distance, mdp.n_states)), -np.inf)
    return first_choices(mdp, closer & (nearness == best_values(mdp, nearness)[mdp.state]))


def safe_choices(mdp: MDP, targets: Bools) -> Bools:
    """Mark the choices after which a target can still be reached with probability 1."""
    safe = np.ones(len(mdp.state), dtype=bool)
    lost = np.zeros(mdp.n_states, dtype=bool)
    while True:
        cut_off = ~can_reach(mdp, safe, targets)
        if np.array_equal(cut_off, lost):
            return safe
        safe, lost = _avoid(mdp, safe, cut_off, keep=targets), cut_off


def end_components(mdp: MDP, allowed: Bools) -> Loops:
    """Find the loops that the allowed choices make.

    Split the states into strongly connected parts, drop each choice that may leave its part, and
    repeat until none does.
    """
    label = np.arange(mdp.n_states)
    inside = allowed.copy()
    while inside.any():
        label[:] = connected_components(state_graph(mdp, inside), connection="strong")[1]
        staying = inside & _stays(mdp, label)
        if np.array_equal(staying, inside):
            break
        # A state that can only wait is a loop by itself, so a step into it leaves every other.
        waiting = _stays(mdp, np.arange(mdp.n_states))
        moving = staying & ~waiting
        inside = (staying & waiting) | _avoid(mdp, moving, ~owners(mdp, moving))
    if not inside.any():
        label = np.arange(mdp.n_states)
    return Loops(label, owners(mdp, inside), inside)


def _stays(mdp: MDP, label: Ints) -> Bools:
    """Mark the choices whose every outcome has the label of the state that offers them."""
    rows = mdp.transition.indptr
    same = label[mdp.transition.indices] == np.repeat(label[mdp.state], np.diff(rows))
    return np.asarray(np.logical_and.reduceat(same, rows[:-1]))


def _avoid(mdp: MDP, allowed: Bools, lost: Bools, keep: Bools | None = None) -> Bools:
    """Drop each choice that risks a lost state. A state is lost with its last way to move on.

    The loss can spread one state at a time down a long chain, so this is a plain work list, which
    looks at each transition once. States in `keep` are never lost.
    """
    allowed = allowed & ~lost[mdp.state] & ~may_enter(mdp, lost)
    moving = allowed & ~_stays(mdp, np.arange(mdp.n_states))
    ways_left = np.bincount(mdp.state[moving], minlength=mdp.n_states)
    if keep is not None:
        ways_left += keep
    pending = np.flatnonzero((ways_left == 0) & ~lost).tolist()
    if pending:
        arrivals = mdp.transition.tocsc()
        # Memory views hand out plain Python numbers, several times faster than arrays do.
        first, choices, state = arrivals.indptr.data, arrivals.indices.data, mdp.state.data
        is_moving, ways = moving.data, ways_left.data
        for target in pending:
            for choice in choices[first[target] : first[target + 1]]:
                if is_moving[choice]:
                    is_moving[choice] = False
                    ways[state[choice]] -= 1
                    if not ways[state[choice]]:
                        pending.append(state[choice])
    return allowed & ~may_enter(mdp, ways_left == 0)


def for_csgraph(graph: csr_array) -> csr_array:
    """SciPy's graph routines before 1.15 take only 32-bit indices."""
    indices, rows = graph.indices.astype(np.int32), graph.indptr.astype(np.int32)
    return csr_array((graph.data, indices, rows), shape=graph.shape)
