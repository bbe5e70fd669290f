"""Cut a POMDP into regions: sets of states such that every reachable belief lies within one.

An agent often knows part of the state. RockSample's rover knows its square, so a belief covers 256
of the 12,545 states, and a plan needs only 256 numbers. Ong, Png, Hsu and Lee (2010) have the
modeller declare that part. Here it is found by following which states remain possible.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import dijkstra

from math_ai_agents.models.arrays import Floats, Ints, Matrix, dense
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.budget import Budget
from math_ai_agents.solvers.mdp.reachability import for_csgraph
from math_ai_agents.solvers.policies.belief_batches import stacked

# A model this small is left whole, and so is one that falls into more regions than this.
FEW_STATES, MOST_REGIONS = 100, 400
# States that a region already holds get their own only if that one is this many times too large.
_TOO_LARGE = 8


@dataclass(frozen=True, eq=False)
class Step:
    """One action's part of a link, entry by entry.

    Attributes:
        moves: T(s' | s, a), state by state of the target.
        arrivals, observations, chances: Each nonzero O(o | s', a), in the order of s'.
        counts: How many of these each s' has.
    """

    moves: coo_array
    arrivals: Ints
    observations: Ints
    chances: Floats
    counts: Ints


@dataclass(frozen=True, eq=False)
class Link:
    """The events, each an action with an observation, that lead from one region into another.

    Attributes:
        actions: Of each event, in rising order.
        moves: T(s' | s, a), state by (action, state of the target), for the actions that occur.
        slots: For each event, the place of its action among those that occur.
        likelihood: O(o | s', a), event by state of the target.
    """

    target: int
    actions: Ints
    observations: Ints
    moves: Matrix
    slots: Ints
    likelihood: Floats

    @cached_property
    def returns(self) -> Matrix:
        """`moves` transposed."""
        return self.moves.T if isinstance(self.moves, np.ndarray) else self.moves.T.tocsr()

    @cached_property
    def chances(self) -> Floats:
        """P(o | s, a), state by event."""
        events, width = self.likelihood.shape
        event, state = self.likelihood.nonzero()
        entries = self.likelihood[event, state], (self.slots[event] * width + state, event)
        chances: Any = self.moves @ csr_array(entries, (self.moves.shape[1], events))
        return dense(chances)

    @cached_property
    def steps(self) -> dict[int, Step]:
        width, steps = self.likelihood.shape[1], {}
        for slot, action in enumerate(np.unique(self.actions).tolist()):
            own = self.actions == action
            likelihood = self.likelihood[own].T
            arrivals, events = likelihood.nonzero()
            steps[action] = Step(
                coo_array(self.moves[:, slot * width : (slot + 1) * width]),
                arrivals,
                self.observations[own][events],
                likelihood[arrivals, events],
                np.bincount(arrivals, minlength=width),
            )
        return steps

    def children(self, beliefs: Floats, rows: Ints, events: Ints) -> Floats:
        """P(s', o | b, a) for each pair of a row of `beliefs` and an event: pair by next state."""
        predicted = np.ascontiguousarray((self.returns @ beliefs.T).T)
        predicted = predicted.reshape(len(beliefs), -1, self.likelihood.shape[1])
        joint: Floats = predicted[rows, self.slots[events]]
        joint *= self.likelihood[events]
        return joint


@dataclass(frozen=True, eq=False)
class Region:
    """`reward` is action by state of the region."""

    states: Ints
    reward: Floats
    links: list[Link]

    @property
    def width(self) -> int:
        return len(self.states)

    @cached_property
    def numbers(self) -> int:
        """How many numbers the children of one belief hold."""
        return sum(link.likelihood.size for link in self.links)


@dataclass(frozen=True, eq=False)
class Atlas:
    """A POMDP in regions. `start` is a belief over the states of region 0.

    Attributes:
        targets: The region that comes next, region by action by observation; -1 if none can.
    """

    pomdp: POMDP
    regions: list[Region]
    targets: Ints
    start: Floats


def find_regions(pomdp: POMDP, belief: Floats, budget: Budget) -> Atlas:
    """Raises LimitReached if the regions need too much time or memory."""
    moves, sensor = (csr_array(stacked(list(m))) for m in (pomdp.transition, pomdp.observation))
    found = None
    whole = np.arange(pomdp.n_states)
    if pomdp.n_states > FEW_STATES:
        whole = _reachable(pomdp, moves, belief)
        found = _follow_supports(pomdp, moves, sensor, np.flatnonzero(belief), len(whole), budget)
    if found is None:
        events, _ = _arrivals(pomdp, moves, sensor, whole)
        targets = np.full(pomdp.n_actions * pomdp.n_observations, -1)
        targets[events] = 0
        found = [whole], targets.reshape(1, pomdp.n_actions, -1)
    supports, targets = found
    widths = np.array([len(states) for states in supports])
    budget.check(3 * int(widths[targets[targets >= 0]].sum()))
    regions = []
    leads: Any
    for states, leads in zip(supports, targets, strict=True):
        budget.check()
        links = [
            _link(moves, sensor, states, supports[target], target, leads)
            for target in np.unique(leads[leads >= 0]).tolist()
        ]
        regions.append(Region(states, np.ascontiguousarray(pomdp.reward[:, states]), links))
    return Atlas(pomdp, regions, targets, belief[supports[0]])


def _rows(pomdp: POMDP, states: Ints) -> Ints:
    return np.add.outer(np.arange(pomdp.n_actions) * pomdp.n_states, states).ravel()


def _reachable(pomdp: POMDP, moves: csr_array, belief: Floats) -> Ints:
    rows, columns = moves.nonzero()
    graph = csr_array((np.ones(len(rows)), (rows % pomdp.n_states, columns)), (pomdp.n_states,) * 2)
    distance = dijkstra(for_csgraph(graph), indices=np.flatnonzero(belief), min_only=True)
    return np.flatnonzero(np.isfinite(distance))


def _arrivals(
    pomdp: POMDP, moves: csr_array, sensor: csr_array, states: Ints
) -> tuple[Ints, list[Ints]]:
    """Each event a·O + o that can follow these states, and the states that it leaves possible."""
    rows, columns = moves[_rows(pomdp, states)].nonzero()
    arrived = np.unique(rows.astype(np.intp) // len(states) * pomdp.n_states + columns)
    rows, seen = sensor[arrived].nonzero()
    actions, landed = np.divmod(arrived[rows], pomdp.n_states)
    events = actions * pomdp.n_observations + seen
    order = events.argsort(kind="stable")
    events, firsts = np.unique(events[order], return_index=True)
    return events, np.split(landed[order], firsts[1:])


def _follow_supports(
    pomdp: POMDP, moves: csr_array, sensor: csr_array, start: Ints, reachable: int, budget: Budget
) -> tuple[list[Ints], Ints] | None:
    """The states of each region and where each event leads, or None if cutting does not pay."""
    supports: list[Ints] = []
    members: list[frozenset[int]] = []
    holders: dict[int, list[int]] = defaultdict(list)
    known: dict[bytes, int] = {}

    def region_of(states: Ints) -> int:
        if (key := states.tobytes()) not in known:
            own = frozenset(states.tolist())
            widest = _TOO_LARGE * max(len(own), 8)
            fits = (n for n in holders[int(states[0])] if len(members[n]) <= widest)
            known[key] = next((n for n in fits if own <= members[n]), len(supports))
            if known[key] == len(supports):
                supports.append(states)
                members.append(own)
                for state in own:
                    holders[state].append(known[key])
        return known[key]

    region_of(start)
    targets = []
    for states in supports:  # which grows as it is read
        budget.check()
        events, arrivals = _arrivals(pomdp, moves, sensor, states)
        leads = np.full(pomdp.n_actions * pomdp.n_observations, -1)
        # The largest go first, so that their parts find a home.
        for n in sorted(range(len(events)), key=lambda n: -len(arrivals[n])):
            leads[events[n]] = region_of(arrivals[n])
        targets.append(leads.reshape(pomdp.n_actions, -1))
        if len(supports) > MOST_REGIONS or sum(map(len, supports)) > 4 * reachable:
            return None
    if sum(map(len, supports[1:])) > len(supports) * reachable / 4:
        return None
    return supports, np.array(targets)


def _link(
    moves: csr_array, sensor: csr_array, states: Ints, arrivals: Ints, target: int, leads: Ints
) -> Link:
    n_states = moves.shape[1]
    actions, observations = (leads == target).nonzero()
    used, slots = np.unique(actions, return_inverse=True)
    part = moves[np.add.outer(used * n_states, states).ravel()].tocoo()
    places = arrivals.searchsorted(part.col).clip(max=len(arrivals) - 1)
    inside = arrivals[places] == part.col
    slot, state = np.divmod(part.row[inside], len(states))
    shape = len(states), len(used) * len(arrivals)
    local = csr_array((part.data[inside], (state, slot * len(arrivals) + places[inside])), shape)
    readings = dense(sensor[np.add.outer(used * n_states, arrivals).ravel()])
    likelihood = readings.reshape(len(used), len(arrivals), -1)[slots, :, observations]
    full = shape[0] * shape[1] < max(50_000, 20 * local.nnz)
    return Link(target, actions, observations, dense(local) if full else local, slots, likelihood)


def labels(beliefs: Floats) -> Ints:
    """A number for each belief, which is the same for beliefs that differ only by rounding.

    Unlike beliefs may rarely share one, so no bound may rest on it.
    """
    roots = np.sqrt(np.sqrt(np.sqrt(beliefs)))  # which tell 1e-13 from 1e-20
    return np.asarray(np.rint(roots @ _scatter(beliefs.shape[1])), np.intp)


@lru_cache(maxsize=64)
def _scatter(width: int) -> Floats:
    return np.random.default_rng(width).uniform(0, 1e10, width)
