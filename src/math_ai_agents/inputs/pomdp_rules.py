"""Tables given by rules with wildcards, where a later rule replaces an earlier one.

A rule is an address and a value. Rules are looked up, never written into a full table, so
`T: * : * : * 0` costs one rule however many states there are.
"""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array

from math_ai_agents.inputs.pomdp_text import EVERY, Mistake
from math_ai_agents.models.arrays import Floats, Ints

MAX_ROWS = 2_000_000  # actions times states
MAX_ENTRIES = 5_000_000  # nonzero, in T or in O
MAX_OUTCOMES = 100_000_000
_BATCH = 250_000

# One row for each axis and one column for each address; EVERY is a wildcard.
type Addresses = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Entries:
    """The nonzero entries of a table, action by state by column, in that order.

    The row of action a and state s has the entries from `starts[a * n_states + s]` to the next.
    """

    shape: tuple[int, ...]
    starts: Ints
    columns: NDArray[np.int32]
    values: Floats

    @cached_property
    def row(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    @cached_property
    def sums(self) -> Floats:
        return np.bincount(self.row, self.values, len(self.starts) - 1).astype(float)

    @property
    def rescaled(self) -> Floats:
        """The values, with each row summing to 1."""
        return self.values / self.sums[self.row]

    def sparse(self) -> csr_array:
        """The rescaled rows of all the actions, one below another."""
        shape = len(self.starts) - 1, self.shape[2]
        return csr_array((self.rescaled, self.columns, self.starts), shape)


class Rules:
    """Add all the rules of one table, each with its statement's number, then look entries up."""

    def __init__(self, *shape: int) -> None:
        self.shape = shape
        self._addresses = array("i")
        self._values = array("d")
        self._statements = array("i")

    def add(self, statement: int, address: Sequence[int], value: float) -> None:
        self._addresses.extend(address)
        self._values.append(value)
        self._statements.append(statement)

    def replace(self, statement: int, prefix: list[int], places: Ints, values: Floats) -> None:
        """Set all under `prefix` to 0, but for `values` at `places` (further axes by value)."""
        self.add(statement, prefix + [EVERY] * len(places), 0.0)
        addresses = np.empty((len(values), len(self.shape)), dtype=np.int32)
        addresses[:, : len(prefix)] = prefix
        addresses[:, len(prefix) :] = places.T
        self.extend(np.full(len(values), statement), addresses.T, values)

    def extend(self, statements: Ints, addresses: Addresses, values: Floats) -> None:
        self._addresses.frombytes(addresses.T.tobytes())
        self._values.frombytes(values.tobytes())
        self._statements.frombytes(statements.astype(np.int32).tobytes())
        if len(self._values) > 4 * MAX_ENTRIES:
            raise _too_many(len(self._values))

    @cached_property
    def _file_order(self) -> Ints:
        return np.argsort(np.asarray(self._statements), kind="stable")

    @cached_property
    def addresses(self) -> Addresses:
        rules: Addresses = np.asarray(self._addresses).reshape(-1, len(self.shape))
        return rules[self._file_order].T

    @cached_property
    def values(self) -> Floats:
        """The value of each rule, and then the 0 of "no rule", which has the index -1."""
        return np.append(np.asarray(self._values)[self._file_order], 0.0)

    def latest(self, addresses: Addresses) -> Ints:
        """The last rule that covers the whole of each address, or -1."""
        found = np.full(addresses.shape[1], -1)
        for first in range(0, len(found), _BATCH):
            batch = slice(first, first + _BATCH)
            for axes, keys, rules in self._patterns:
                wanted = self._keys(addresses[:, batch], axes)
                # Equal keys stand in the file's order, so the rightmost is the latest.
                place = np.searchsorted(keys, wanted, side="right") - 1
                match = np.where(keys[place] == wanted, rules[place], -1)
                np.maximum(found[batch], match, out=found[batch])
        return found

    def last_statement(self, action: int, state: int) -> int | None:
        """The last statement that wrote to a row."""
        actions, states = self.addresses[:2]
        rules = np.flatnonzero(np.isin(actions, (action, EVERY)) & np.isin(states, (state, EVERY)))
        return self._statements[self._file_order[rules[-1]]] if len(rules) else None

    def rows(self) -> Entries:
        """Spell out the nonzero entries of a table with three axes.

        Wildcards are opened one axis at a time, and whatever a later rule covers is dropped
        before it can multiply.
        """
        rules = np.flatnonzero(self.values).astype(np.int32)
        entries = self._surviving(np.vstack((self.addresses[:, rules], rules)))
        for axis, size in enumerate(self.shape):
            wild = entries[axis] == EVERY
            if n_wild := int(wild.sum()):
                if (total := n_wild * (size - 1) + len(wild)) > MAX_ENTRIES:
                    raise _too_many(total)
                opened = np.repeat(entries[:, wild], size, axis=1)
                opened[axis].reshape(n_wild, size)[:] = np.arange(size)
                opened = self._surviving(opened)
                entries = np.hstack((entries[:, ~wild], opened))
                del opened
        order = np.argsort(self._keys(entries, range(3)), kind="stable")
        n_actions, n_states, _ = self.shape
        lengths = np.bincount(entries[0] * n_states + entries[1], minlength=n_actions * n_states)
        starts = np.concatenate(([0], np.cumsum(lengths)))
        return Entries(self.shape, starts, entries[2, order], self.values[entries[3, order]])

    def _surviving(self, entries: Addresses) -> Addresses:
        """Keep the addresses whose own rule, given in a last row, is the latest to cover them."""
        return np.compress(self.latest(entries[:-1]) == entries[-1], entries, axis=1)

    def _keys(self, addresses: Addresses, axes: Sequence[int]) -> Ints:
        """One sortable number for each address, from its indices on `axes`."""
        keys = np.zeros(addresses.shape[1], dtype=np.int64)
        for axis in axes:
            keys *= self.shape[axis] + 1
            keys += addresses[axis] - EVERY
        return keys

    @cached_property
    def _patterns(self) -> list[tuple[list[int], Ints, Ints]]:
        """Rules grouped by the axes that they name: those axes, sorted keys, and their rules."""
        n_axes = len(self.shape)
        pattern = (1 << np.arange(n_axes)) @ (self.addresses != EVERY)
        groups = []
        for bits in np.flatnonzero(np.bincount(pattern)):
            axes = [axis for axis in range(n_axes) if bits >> axis & 1]
            rules = np.flatnonzero(pattern == bits)
            keys = self._keys(self.addresses[:, rules], axes)
            order = np.argsort(keys, kind="stable")
            groups.append((axes, keys[order], rules[order]))
        return groups


def expected_rewards(reward: Rules, transition: Entries, observation: Entries | None) -> Floats:
    """R(a, s) = Σ_s' T(a, s, s') Σ_o O(a, s', o) R(a, s, s', o), action by state.

    Only outcomes that can happen are visited, and only along axes that some rule names.
    """
    n_actions, n_states, _ = transition.shape
    named = (reward.addresses != EVERY).any(axis=1)

    def look_up(rows: Ints, *further: NDArray[np.int32]) -> Floats:
        addresses = np.full((len(reward.shape), len(rows)), EVERY, dtype=np.int32)
        addresses[: 2 + len(further)] = np.stack((*np.divmod(rows, n_states), *further))
        return reward.values[reward.latest(addresses)]

    if not named[2:].any():
        return look_up(np.arange(n_actions * n_states)).reshape(n_actions, n_states)
    by_arrival = np.empty(len(transition.row))
    if observation is not None and named[3]:
        arrival = transition.row - transition.row % n_states + transition.columns
        lengths = np.diff(observation.starts)[arrival]
        if (total := int(lengths.sum())) > MAX_OUTCOMES:
            raise Mistake(
                f"the rewards depend on {total:,} outcomes",
                f"The limit is {MAX_OUTCOMES:,}. Give rewards by action and state instead.",
            )
        chances = observation.rescaled
        for batch in _batches(lengths):
            counts = lengths[batch]
            firsts = np.cumsum(counts) - counts
            seen = np.repeat(observation.starts[arrival[batch]] - firsts, counts)
            seen += np.arange(len(seen))
            outcomes = look_up(
                np.repeat(transition.row[batch], counts),
                np.repeat(transition.columns[batch], counts),
                observation.columns[seen],
            )
            by_arrival[batch] = _means(outcomes, chances[seen], firsts)
    else:
        for first in range(0, len(by_arrival), _BATCH):
            batch = slice(first, first + _BATCH)
            by_arrival[batch] = look_up(transition.row[batch], transition.columns[batch])
    means = _means(by_arrival, transition.rescaled, transition.starts[:-1])
    return means.reshape(n_actions, n_states)


def _batches(lengths: Ints) -> Iterator[slice]:
    """Runs of consecutive items whose lengths add up to about one batch."""
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths) // _BATCH)) + 1
    return map(slice, [0, *cuts], [*cuts, len(lengths)], strict=True)


def _means(values: Floats, chances: Floats, firsts: Ints) -> Floats:
    """The mean of each run of values. Clipping keeps a sure reward exact, and so its ties."""
    with np.errstate(over="ignore"):
        means = np.add.reduceat(values * chances, firsts)
    return np.clip(means, np.minimum.reduceat(values, firsts), np.maximum.reduceat(values, firsts))


def _too_many(count: int) -> Mistake:
    return Mistake(
        f"the table would have {count:,} nonzero entries",
        f"The limit is {MAX_ENTRIES:,}. Check each `uniform` and `*`, which fill whole rows.",
    )
