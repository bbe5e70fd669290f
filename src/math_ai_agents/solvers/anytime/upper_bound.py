"""An upper bound from a finite MDP whose states are beliefs, called points.

After a point, an action and an observation comes a belief that is seldom a point itself. It is
written as a mixture of points (see `interpolation`), as if a friend told the agent which of them
applied. Being told can only help, so the MDP's values are upper bounds (Lovejoy, 1991; Poupart,
Kim and Kim, 2011):

    Q(b, a) ≤ b·r_a + γ Σ_o P(o | b, a) [Σ_i w_i V(b_i) + the bound on the rest]

The mixtures are costly to find and are kept, so that sweeps over all the points are cheap. New
points go where the optimistic policy often arrives, the bounds are far apart, and the mixture is
poor.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from math_ai_agents.models.arrays import Bools, Floats, Ints
from math_ai_agents.solvers.anytime.effort import Effort
from math_ai_agents.solvers.anytime.interpolation import decompose, point_keys, take_out
from math_ai_agents.solvers.anytime.lower_bound import LowerBound
from math_ai_agents.solvers.anytime.regions import Atlas, labels

# The beliefs that are sure of one state are all made points, if they are no more than this.
MOST_CORNERS, WIDEST_WITH_CORNERS = 2000, 300
# No more points are added once they and their mixtures hold this many numbers.
_MOST_NUMBERS = 30_000_000
# The most numbers in the beliefs that follow the points of one step.
_MOST_CHILDREN = 8_000_000
# An action counts as nearly the best within this share of the gap at the start.
_NEARLY = 0.01


@dataclass(eq=False)
class Points:
    """The points of one region. If it has corners they come first.

    Attributes:
        numbers: The number of each among all the points.
        informed: An upper bound on Q, action by state.
    """

    informed: Floats
    beliefs: Floats
    keys: Floats
    numbers: Ints
    has_corners: bool = False
    by_label: dict[int, int] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Children:
    """Beliefs that follow some choices, each a point's number × the actions + an action."""

    choices: Ints
    observations: Ints
    joint: Floats


class UpperBound:
    """Points are numbered as they come, and `start` is the number of the starting belief.

    Attributes:
        homes, places: Each point's region, and its place among the points there.
        q: The best bound so far, point by action.
        fixed, mixtures: Q = fixed + mixtures · V, with a row for each choice.
        promise: Choice by observation: how much a point at that belief might lower Q.
        visits: The discounted time that the optimistic policy spends at each point.
        ages: For each choice, how many points there were when its mixtures were found.
    """

    def __init__(self, atlas: Atlas, informed: Floats, lower: LowerBound, effort: Effort) -> None:
        self.atlas, self.lower, self.effort = atlas, lower, effort
        self.n_actions = atlas.pomdp.n_actions
        self.points = [
            Points(
                informed[:, r.states],
                np.empty((0, r.width)),
                np.empty((0, r.width)),
                np.empty(0, np.intp),
            )
            for r in atlas.regions
        ]
        self.q, self.fixed = np.empty((0, self.n_actions)), np.empty(0)
        self.homes, self.places, self.ages = np.empty((3, 0), np.intp)
        self.visits, self.numbers_held = np.empty(0), 0
        self.mixtures, self.promise = csr_array((0, 0)), csr_array((0, atlas.pomdp.n_observations))
        entered = np.unique(atlas.targets[atlas.targets >= 0]).tolist()
        narrow = [n for n in entered if atlas.regions[n].width <= WIDEST_WITH_CORNERS]
        corners = sum(atlas.regions[n].width for n in narrow)
        children = sum(atlas.regions[n].width * atlas.regions[n].numbers for n in narrow)
        if corners <= MOST_CORNERS and children <= 2 * _MOST_CHILDREN:
            for index in narrow:
                self._add(index, np.eye(atlas.regions[index].width))
                self.points[index].has_corners = True
        self._add(0, atlas.start[None])
        self.start = int(
            self.points[0].numbers[self.points[0].by_label[labels(atlas.start[None])[0]]]
        )
        self._mixed = 0

    @property
    def value(self) -> float:
        return float(self.q[self.start].max())

    def tighten(self, gap: float) -> None:
        """Add some points, renew about as many stale mixtures, and solve the MDP again."""
        widest = max(region.numbers for region in self.atlas.regions[1:] or self.atlas.regions)
        count = max(1, min(10 + len(self.q) // 25, _MOST_CHILDREN // widest))
        stale = np.empty(0, np.intp)
        if self._mixed:
            traffic = self._traffic(gap)
            staleness = traffic * (1.01 - self.ages / len(self.q))
            stale = _largest(staleness, count)
            if self.numbers_held + 2 * (self.mixtures.nnz + self.promise.nnz) < _MOST_NUMBERS:
                stale = np.union1d(stale, self._grow(traffic, count))
        fresh = np.arange(self._mixed * self.n_actions, self.q.size)
        self._mix(np.concatenate((stale, fresh)))
        self._sweep(gap)

    def most_visited(self, count: int) -> dict[int, Floats]:
        """By region, the beliefs at which the optimistic policy spends the most time."""
        chosen = _largest(self.visits, count)
        homes, places = self.homes[chosen], self.places[chosen]
        return {n: self.points[n].beliefs[places[homes == n]] for n in np.unique(homes).tolist()}

    def _add(self, index: int, beliefs: Floats) -> None:
        points, new = self.points[index], []
        for row, label in enumerate(labels(beliefs).tolist()):
            if label not in points.by_label:
                points.by_label[label] = len(points.by_label)
                new.append(row)
        beliefs, count = beliefs[new], len(new)
        self.homes = np.append(self.homes, np.full(count, index))
        self.places = np.append(self.places, len(points.numbers) + np.arange(count))
        points.numbers = np.append(points.numbers, len(self.q) + np.arange(count))
        points.beliefs = np.concatenate((points.beliefs, beliefs))
        points.keys = np.concatenate((points.keys, point_keys(beliefs)))
        self.q = np.concatenate((self.q, beliefs @ points.informed.T))
        self.numbers_held += 2 * beliefs.size
        self.effort.spend(20, self.q.size + 2 * points.beliefs.size)

    def _traffic(self, gap: float) -> Floats:
        """How often each choice is made. Actions that are nearly the best get a share."""
        q = (self.fixed + self.mixtures @ self.q.max(axis=1)).reshape(self.q.shape)
        behind = (q.max(axis=1, keepdims=True) - q) / (_NEARLY * gap)
        shares: Floats = np.maximum(1 - behind, 0) ** 2
        shares /= shares.sum(axis=1, keepdims=True)
        made = np.flatnonzero(shares)
        arrivals, owners = self.mixtures[made].T, made // self.n_actions
        shares = shares.ravel()
        self.visits = _padded(self.visits, len(self.q))
        for _ in range(15):
            self.visits = arrivals @ (self.visits[owners] * shares[made])
            self.visits[self.start] += 1
        self.effort.spend(120, 20 * arrivals.nnz + 10 * q.size)
        return np.asarray(self.visits.repeat(self.n_actions) * shares)

    def _grow(self, traffic: Floats, count: int) -> Ints:
        """Make points of the most promising beliefs, and return the choices that lead to them."""
        made = np.flatnonzero(traffic)
        leaves = self.promise[made].tocoo()
        best = _largest(leaves.data * traffic[made][leaves.row], count)
        choices, observations = made[leaves.row[best]], leaves.col[best].astype(np.intp)
        for target, children in self._children(choices, observations):
            self._add(target, children.joint / children.joint.sum(axis=1, keepdims=True))
        return np.asarray(choices)

    def _children(self, choices: Ints, only: Ints | None = None) -> Iterator[tuple[int, Children]]:
        """What can follow these choices, by region; or just what follows `only` these readings."""
        found: dict[int, list[tuple[Ints, Ints, Floats]]] = defaultdict(list)
        points, actions = np.divmod(choices, self.n_actions)
        homes = self.homes[points]
        for index in np.unique(homes).tolist():
            own = np.flatnonzero(homes == index)
            places, parents = np.unique(self.places[points[own]], return_inverse=True)
            beliefs = self.points[index].beliefs[places]
            for link in self.atlas.regions[index].links:
                wanted = actions[own, None] == link.actions
                if only is not None:
                    wanted &= only[own, None] == link.observations
                if wanted.any():
                    rows, events = (wanted & (beliefs @ link.chances > 0)[parents]).nonzero()
                    joint = link.children(beliefs, parents[rows], events)
                    found[link.target].append(
                        (choices[own[rows]], link.observations[events], joint)
                    )
                    self.effort.spend(15, 5 * joint.size)
        for target, parts in found.items():
            children = Children(*map(np.concatenate, zip(*parts, strict=True)))
            if len(children.choices):
                yield target, children

    def _mix(self, choices: Ints) -> None:
        """Find the mixtures of these choices afresh."""
        size, discount, values = self.q.size, self.atlas.pomdp.discount, self.q.max(axis=1)
        fixed, direct = np.zeros((2, size))
        weights: list[tuple[Floats, Ints, Ints]] = []
        promise: list[tuple[Floats, Ints, Ints]] = []
        for target, children in self._children(choices):
            points, owners = self.points[target], children.choices
            chance = children.joint.sum(axis=1)
            possible = chance > 1e-300
            rest = children.joint / np.where(possible, chance, 1)[:, None]
            chance *= discount
            known = np.array([points.by_label.get(k, -1) for k in labels(rest).tolist()])
            old, new = np.flatnonzero(known >= 0), np.flatnonzero((known < 0) & possible)
            unknown, matched = rest[new], rest[old]
            floor = self.lower.best(target, unknown)[1]
            own_values = values[points.numbers]
            savings = points.beliefs @ points.informed.max(axis=0) - own_values
            parts, shares = decompose(unknown, points.beliefs, points.keys, savings, self.effort)
            exact = take_out(matched, points.beliefs[known[old]])
            rest[new], rest[old] = unknown, matched
            beyond = (points.informed @ rest.T).max(axis=0)
            bound = beyond.copy()
            bound[old] += exact * own_values[known[old]]
            weights.append((chance[old] * exact, owners[old], points.numbers[known[old]]))
            if len(points.numbers):
                bound[new] += (shares * own_values[parts]).sum(axis=1)
                used = shares.nonzero()
                rows = new[used[0]]
                weights.append(
                    (chance[rows] * shares[used], owners[rows], points.numbers[parts[used]])
                )
            direct += np.bincount(owners, chance * bound, size)
            if points.has_corners:
                distinct, groups = np.unique(owners, return_inverse=True)
                pooled = csr_array((chance, (groups, np.arange(len(groups))))) @ rest
                rows, states = pooled.nonzero()
                weights.append((pooled[rows, states], distinct[rows], points.numbers[states]))
            else:
                fixed += np.bincount(owners, chance * beyond, size)
            doubt = chance[new] * (bound[new] - floor) * (1.02 - shares.max(axis=1))
            promise.append((doubt, owners[new], children.observations[new]))
            self.effort.spend(60, 15 * rest.size + 3 * size + 100 * len(rest))
        now = self._rewards(choices)
        renewed = np.zeros(size, bool)
        renewed[choices] = True
        self.mixtures = _with_rows(self.mixtures, renewed, weights, len(self.q))
        self.promise = _with_rows(self.promise, renewed, promise, self.promise.shape[1])
        self.fixed, self.ages = _padded(self.fixed, size), _padded(self.ages, size)
        self.fixed[choices], self.ages[choices] = now + fixed[choices], len(self.q)
        self.q.flat[choices] = np.minimum(self.q.flat[choices], now + direct[choices])
        self._mixed = len(self.q)
        self.effort.spend(200, 6 * (self.mixtures.nnz + self.promise.nnz) + 20 * size)

    def _rewards(self, choices: Ints) -> Floats:
        points, actions = np.divmod(choices, self.n_actions)
        rewards, homes = np.empty(len(choices)), self.homes[points]
        for index in np.unique(homes).tolist():
            own = homes == index
            beliefs = self.points[index].beliefs[self.places[points[own]]]
            rewards[own] = np.einsum(
                "bs,bs->b", beliefs, self.atlas.regions[index].reward[actions[own]]
            )
        return rewards

    def _sweep(self, gap: float) -> None:
        """Value iteration from above, in which every sweep is a bound."""
        discount = self.atlas.pomdp.discount
        values = self.q.max(axis=1)
        for _ in range(int(np.clip(1e6 / (self.mixtures.nnz + 1000), 6, 1000))):
            swept = (self.fixed + self.mixtures @ values).reshape(self.q.shape)
            np.minimum(self.q, swept, out=self.q)
            before, values = values, np.ascontiguousarray(self.q.T).max(axis=0)
            self.effort.spend(8, self.mixtures.nnz + 4 * self.q.size)
            if (before - values).max() <= 0.01 * (1 - discount) * gap:
                break
        for points in self.points:
            if points.has_corners:
                points.informed = self.q[points.numbers[: points.informed.shape[1]]].T


def _largest(scores: Floats, count: int) -> Ints:
    """Where the largest positive scores are."""
    positive = np.flatnonzero(scores > 0)
    if len(positive) <= count:
        return positive
    return np.sort(positive[np.argpartition(-scores[positive], count)[:count]])


def _padded[Numbers: (Floats, Ints)](numbers: Numbers, size: int) -> Numbers:
    return np.concatenate((numbers, np.zeros(size - len(numbers), numbers.dtype)))


def _with_rows(
    matrix: csr_array, renewed: Bools, entries: list[tuple[Floats, Ints, Ints]], width: int
) -> csr_array:
    """The matrix, enlarged, with these entries in place of the rows that are `renewed`."""
    shape = len(renewed), width
    matrix.resize(shape)  # type: ignore[arg-type]  # the stubs lack this call
    matrix.data[renewed.repeat(np.diff(matrix.indptr))] = 0
    data, rows, columns = map(np.concatenate, zip(*entries, strict=True))
    return csr_array(matrix + csr_array((data, (rows, columns)), shape))
