"""A Markov decision process, stored so that memory follows the nonzero transitions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from math_ai_agents.models.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class MDP:
    """One row for each *choice*: a state together with an action that it offers.

    Choices are sorted by state, then by action. A state with no choice is terminal and worth 0.

    Attributes:
        state: The state of each choice.
        action: The action of each choice.
        transition: P(next state | choice), choice by next state, with no stored zeros.
        reward: The expected reward of each choice.
        discount: Between 0 and 1, both included.
    """

    state: Ints
    action: Ints
    transition: csr_array
    reward: Floats
    discount: float

    @cached_property
    def n_states(self) -> int:
        return int(self.transition.shape[1])

    @cached_property
    def first_choice(self) -> Ints:
        """State s has the choices from `first_choice[s]` up to `first_choice[s + 1]`."""
        return self.state.searchsorted(np.arange(self.n_states + 1))

    @cached_property
    def terminal(self) -> Bools:
        return np.asarray(np.diff(self.first_choice) == 0)

    @cached_property
    def active(self) -> Ints:
        """The states that are not terminal."""
        return np.flatnonzero(~self.terminal)

    @cached_property
    def active_starts(self) -> Ints:
        """The first choice of each active state."""
        return self.first_choice[self.active]

    @cached_property
    def choices_per_state(self) -> int | None:
        """How many choices each active state has, or None if they differ."""
        counts = np.diff(self.first_choice)[self.active]
        return int(counts[0]) if counts.size and (counts == counts[0]).all() else None

    @cached_property
    def most_outcomes(self) -> int:
        """The largest number of next states that any one choice has."""
        return int(np.diff(self.transition.indptr).max(initial=0))

    def choices(self, state: int) -> slice:
        """Where a state's choices lie in any array that has an entry for each choice."""
        return slice(int(self.first_choice[state]), int(self.first_choice[state + 1]))

    def outcomes(self, choice: int) -> tuple[list[int], Floats]:
        """The next states of a choice, and their chances."""
        row = slice(self.transition.indptr[choice], self.transition.indptr[choice + 1])
        return self.transition.indices[row].tolist(), self.transition.data[row]
