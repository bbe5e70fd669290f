"""The shape of a Markov chain: which states communicate, which are left for good, and rhythms.

All of it depends only on which transitions are possible, so rounding plays no part.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from math_ai_agents.models.arrays import Bools, Ints, Matrix
from math_ai_agents.solvers.mdp.reachability import for_csgraph, steps_to


@dataclass(frozen=True, eq=False)
class Classes:
    """The communicating classes of a chain, numbered in the order of their first states.

    Attributes:
        label: The class of each state.
        closed: For each class, whether no transition leaves it. Its states are then recurrent.
        period: For each class, the greatest common divisor of the lengths of its cycles, or 0 for
            a lone state that is never seen twice.
        phase: For each state, a number that goes up by 1 (modulo the period) with each step
            inside its class.
    """

    label: Ints
    closed: Bools
    period: Ints
    phase: Ints

    @cached_property
    def recurrent(self) -> Bools:
        return self.closed[self.label]

    @cached_property
    def absorbing(self) -> Bools:
        return np.asarray(self.recurrent & (self.size == 1)[self.label])

    @cached_property
    def size(self) -> Ints:
        return np.bincount(self.label)

    @cached_property
    def _by_class(self) -> tuple[Ints, Ints]:
        return np.argsort(self.label, kind="stable"), np.cumsum(self.size)

    def members(self, label: int) -> Ints:
        """The states of one class."""
        states, ends = self._by_class
        return states[ends[label] - self.size[label] : ends[label]]


def possible_steps(transition: Matrix) -> csr_array:
    """State by next state: 1 where the step has some chance, however small."""
    possible = csr_array(transition).sign()
    possible.eliminate_zeros()
    return for_csgraph(possible)


def communicating_classes(transition: Matrix) -> Classes:
    """Group the states that can reach each other, and find each group's period.

    Give each state its distance d from the first state of its class. The period is the greatest
    common divisor of d(s) + 1 − d(s') over the transitions s → s' inside the class (Denardo,
    "Periods of connected networks and powers of nonnegative matrices", 1977).
    """
    possible = possible_steps(transition)
    n_classes, found = connected_components(possible, connection="strong")
    first = np.unique(found, return_index=True)[1]
    label = np.argsort(np.argsort(first))[found]

    source, target = possible.nonzero()
    inside = label[source] == label[target]
    closed = np.ones(n_classes, dtype=bool)
    closed[label[source[~inside]]] = False

    source, target = source[inside], target[inside]
    period = np.zeros(n_classes, dtype=np.intp)
    period[label[source[source == target]]] = 1
    # A state that can stay put settles the matter, and spares its class the search.
    unsettled = period[label[source]] == 0
    source, target = source[unsettled], target[unsettled]
    distance = np.zeros(len(label), dtype=np.intp)
    if len(source):
        backwards = csr_array((np.ones(len(source)), (target, source)), shape=possible.shape)
        is_first = np.bincount(first, minlength=len(label)) > 0
        distance[:] = steps_to(for_csgraph(backwards), is_first).clip(max=len(label))
        np.gcd.at(period, label[source], distance[source] + 1 - distance[target])
    return Classes(label, closed, period, distance % np.maximum(period, 1)[label])
