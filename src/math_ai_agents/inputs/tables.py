"""Nested lists and objects keyed by name, flattened into arrays.

A table is read one axis at a time, all its rows together, so Python's loops run at C speed and a
sparse table is never made dense. An entry is known by its flat position along the axes read so
far; its path is worked out only if it turns out to be wrong.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, repeat
from typing import Any

import numpy as np

from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.errors import Fault, InputError, Path, path_text, quote
from math_ai_agents.inputs.limits import MAX_FAULTS_OF_A_KIND, MAX_ITEMS, MAX_MAGNITUDE
from math_ai_agents.inputs.numbers import NotANumberError, to_number
from math_ai_agents.inputs.validation import is_list
from math_ai_agents.models.arrays import Floats, Ints


@dataclass
class Table:
    """The numbers in a table, and the faults met so far.

    `numbers[depth]` holds the flat positions and the values of the numbers that stand `depth`
    levels down. Those above the last level each stand for a whole row.
    """

    path: Path
    axes: tuple[Axis, ...]
    numbers: dict[int, tuple[Ints, Floats]] = field(default_factory=dict)
    full: bool = False  # every entry was written out, in order
    faults: list[Fault] = field(default_factory=list)
    spoilt_rows: list[int] = field(default_factory=list)  # their sums would only repeat the fault

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(axis.size for axis in self.axes)

    @property
    def entries(self) -> tuple[Ints, Floats]:
        """The numbers at the last level."""
        return self.numbers.get(len(self.axes)) or (np.empty(0, np.intp), np.empty(0))

    @property
    def layout(self) -> str:
        return " by ".join(axis.noun for axis in self.axes)

    def path_to(self, position: int, depth: int) -> Path:
        keys = []
        for axis in reversed(self.axes[:depth]):
            position, index = divmod(position, axis.size)
            keys.append(axis.item(index))
        return (*self.path, *reversed(keys))

    def refuse(self, depth: int, positions: Ints, why: Callable[[int], tuple[str, str]]) -> None:
        """Record a fault at each position; `why(n)` is the n-th one's finding and remedy."""
        if (below := depth - len(self.axes) + 1) >= 0 and len(positions):
            self.spoilt_rows += (positions // self.axes[-1].size ** below).tolist()
        for n, position in enumerate(positions[:MAX_FAULTS_OF_A_KIND].tolist()):
            self.faults.append(Fault(path_text(self.path_to(position, depth)), *why(n)))
        if (more := len(positions) - MAX_FAULTS_OF_A_KIND) > 0:
            found = f"has {more} more faults of that kind"
            self.faults.append(Fault(path_text(self.path), found, "Mend them in the same way."))

    def check(self) -> None:
        if self.faults:
            raise InputError(*self.faults)


def flatten(
    value: Any, path: Path, axes: tuple[Axis, ...], *, shorthand: bool, gaps: bool
) -> Table:
    """Read a table. With `shorthand` a number can stand for a row; with `gaps`, null for none."""
    table = Table(path, axes)
    if isinstance(value, np.ndarray) and value.dtype.kind in "fiu":
        depth = value.ndim
        if (depth == len(axes) or (shorthand and depth < len(axes))) and _fits(table, value.shape):
            table.numbers[depth] = _to_floats(table, depth, value.ravel(), np.arange(value.size))
            table.full = depth == len(axes)
            return table
    nodes, start = _open_full_levels(table, value)
    positions = np.arange(len(nodes))
    for depth, axis in enumerate(axes[start:], start):
        children: list[tuple[list[Any], Ints]] = []
        for kind, members, where in _by_kind(nodes, positions, gaps and depth > 0):
            if kind is list:
                children.append(_open_lists(table, depth, members, where))
            elif kind is dict:
                children.append(_open_objects(table, depth, members, where))
            elif shorthand:
                table.numbers[depth] = _to_floats(table, depth, members, where)
            else:
                _refuse_values(table, depth, members, where, axis)
        nodes, positions = children[0] if len(children) == 1 else _join(children)
    if gaps and shorthand and type(None) in map(type, nodes):
        table.full = False
        nodes, positions = _keep(nodes, positions, [node is not None for node in nodes])
    table.numbers[len(axes)] = _to_floats(table, len(axes), nodes, positions)
    return table


def _open_full_levels(table: Table, value: Any) -> tuple[list[Any], int]:
    """Go down while every node is a list of the right length. Positions then need no tracking."""
    nodes = [value]
    for depth in range(len(table.axes)):
        if set(map(type, nodes)) != {list}:
            return nodes, depth
        size = _settle(table, depth, 0, len(nodes[0]))
        if not size or set(map(len, nodes)) != {size}:
            return nodes, depth
        nodes = list(chain.from_iterable(nodes))
    table.full = True
    return nodes, len(table.axes)


def _fits(table: Table, shape: tuple[int, ...]) -> bool:
    return all(_settle(table, depth, 0, length) == length > 0 for depth, length in enumerate(shape))


def _settle(table: Table, depth: int, position: int, length: int) -> int:
    """The size of an axis, which the first list along it decides if nothing else has."""
    axis = table.axes[depth]
    if not axis.size and length <= MAX_ITEMS:
        axis.size, axis.sized_by = length, path_text(table.path_to(position, depth))
    return axis.size


def _by_kind(
    nodes: list[Any], positions: Ints, gaps: bool
) -> Iterator[tuple[type, list[Any], Ints]]:
    """Sort nodes into lists, objects and single values."""
    types = set(map(type, nodes))
    if types in ({list}, {dict}):
        yield types.pop(), nodes, positions
        return
    if nodes and types <= {float, int}:
        yield float, nodes, positions
        return
    nodes = [node.tolist() if isinstance(node, np.ndarray) else node for node in nodes]
    kinds = [
        None
        if gaps and node is None
        else dict
        if isinstance(node, dict)
        else list
        if is_list(node)
        else float
        for node in nodes
    ]
    for kind in (list, dict, float):
        if kind in kinds:
            yield kind, *_keep(nodes, positions, [other is kind for other in kinds])


def _open_lists(
    table: Table, depth: int, lists: list[Any], positions: Ints
) -> tuple[list[Any], Ints]:
    axis = table.axes[depth]
    size = _settle(table, depth, int(positions[0]), len(lists[0]))
    if set(map(len, lists)) != {size} or not size:
        fits = [len(row) == size > 0 for row in lists]
        wrong, where = _keep(lists, positions, [not fit for fit in fits])
        count = f"{axis.sized_by} has {size}" if size else f"from 1 to {MAX_ITEMS}"
        remedy = f"Give one entry for each {axis.noun} ({count})."
        if len(table.axes) > 1:
            remedy += f" The table is {table.layout}."
        table.refuse(
            depth, where, lambda n: (f"found {quote(wrong[n])}, of length {len(wrong[n])}", remedy)
        )
        lists, positions = _keep(lists, positions, fits)
    below = (positions[:, None] * size + np.arange(size)).ravel()
    return list(chain.from_iterable(lists)), below


def _open_objects(
    table: Table, depth: int, objects: list[Any], positions: Ints
) -> tuple[list[Any], Ints]:
    axis = table.axes[depth]
    if axis.names is None:
        remedy = f'List the names in "{axis.field}", or write a list in {axis.noun} order.'
        found = f"is keyed by name, but the {axis.field} have no names"
        table.refuse(depth, positions[:1], lambda _: (found, remedy))
        return [], positions[:0]
    keys = list(chain.from_iterable(objects))
    children = list(chain.from_iterable(map(dict.values, objects)))
    indices = np.fromiter(map(axis.index.get, keys, repeat(-1)), np.intp, len(keys))
    parents = positions.repeat(np.fromiter(map(len, objects), np.intp, len(objects)))
    below = parents * axis.size + indices
    if (unknown := indices < 0).any():
        wrong, where = _keep(keys, parents, unknown.tolist())
        table.refuse(
            depth,
            where,
            lambda n: (f"has the key {quote(wrong[n])}", axis.remedy_for_unknown(wrong[n])),
        )
        return _keep(children, below, (~unknown).tolist())
    return children, below


def _refuse_values(table: Table, depth: int, values: list[Any], where: Ints, axis: Axis) -> None:
    remedy = f"Write a list with one entry for each {axis.noun}, or an object keyed by name."
    table.refuse(depth, where, lambda n: (f"found {quote(values[n])}", remedy))


def _to_floats(
    table: Table, depth: int, values: list[Any] | Floats, positions: Ints
) -> tuple[Ints, Floats]:
    """The positions and values of the good numbers. The others become faults."""
    try:
        if isinstance(values, np.ndarray):
            floats = values.astype(float)
        elif set(map(type, values)) <= {float, int}:
            floats = np.fromiter(values, float, len(values))
        else:
            floats = np.fromiter(map(to_number, values), float, len(values))
        if np.abs(floats).max(initial=0) <= MAX_MAGNITUDE:
            return positions, floats
    except NotANumberError, OverflowError:
        pass
    remedies = [_remedy(table, value) for value in values]
    wrong = [n for n, remedy in enumerate(remedies) if remedy]
    table.refuse(
        depth, positions[wrong], lambda n: (f"found {quote(values[wrong[n]])}", remedies[wrong[n]])
    )
    good, positions = _keep(list(values), positions, [not remedy for remedy in remedies])
    return positions, np.fromiter(map(to_number, good), float, len(good))


def _remedy(table: Table, value: object) -> str:
    if is_list(value) or isinstance(value, dict):
        return f"Write one number here: the table is {table.layout}, and no deeper."
    try:
        to_number(value)
    except NotANumberError as error:
        return str(error)
    return ""


def _keep(nodes: list[Any], positions: Ints, keep: Sequence[bool]) -> tuple[list[Any], Ints]:
    return list(compress(nodes, keep)), positions[np.array(keep, bool)]


def _join(groups: list[tuple[list[Any], Ints]]) -> tuple[list[Any], Ints]:
    nodes = [node for members, _ in groups for node in members]
    return nodes, np.concatenate([np.empty(0, np.intp), *(where for _, where in groups)])
