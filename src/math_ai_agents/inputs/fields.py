"""What a chapter reads its inputs through."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from math import prod
from typing import Any

import numpy as np

from math_ai_agents.inputs.axis import UNPRINTABLE, Axis, read_names
from math_ai_agents.inputs.errors import Fault, InputError, Path, path_text, quote
from math_ai_agents.inputs.limits import MAX_DENSE_CELLS, MAX_FAULTS_OF_A_KIND
from math_ai_agents.inputs.numbers import to_number
from math_ai_agents.inputs.probabilities import read_matrix
from math_ai_agents.inputs.schema import Schema, match_option, resolve
from math_ai_agents.inputs.tables import Table, flatten
from math_ai_agents.inputs.validation import is_list
from math_ai_agents.models.arrays import Floats, Matrix, dense


@dataclass(frozen=True)
class Scale:
    """What the rewards mean. Solvers maximise `sign * reward`; reports show `sign * value`."""

    units: str = ""
    minimize: bool = False

    @property
    def sign(self) -> float:
        return -1.0 if self.minimize else 1.0

    @property
    def noun(self) -> str:
        return "cost" if self.minimize else "reward"


class Fields:
    """The fields of one input object, read into checked values.

    A read that meets a fault records it and returns a stand-in, so that the user hears of every
    fault at once. Call `check()` before computing with what was read.
    """

    def __init__(
        self,
        values: dict[str, Any],
        schema: Schema,
        schema_faults: dict[Path, Fault],
        parent: Fields | None = None,
        path: Path = (),
    ) -> None:
        self.values, self.path = values, path
        self.faults: list[Fault] = parent.faults if parent else list(schema_faults.values())
        self.notes: list[str] = parent.notes if parent else []  # they join the assumptions
        self._properties = resolve(schema, values).get("properties", {})
        self._schema_faults = schema_faults
        self._as_read: dict[str, Fields | Table | float] = {}

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def error(self, key: str, found: str, remedy: str) -> InputError:
        """An error to raise, for a fault that stops the work."""
        return InputError(Fault(path_text((*self.path, key)), found, remedy))

    def refuse(self, key: str, found: str, remedy: str) -> None:
        """Record a fault and read on."""
        self.faults.extend(self.error(key, found, remedy).faults)

    def check(self) -> None:
        if self.faults:
            raise InputError(*self.faults)

    def read[T](self, key: str, reader: Callable[[Any, Path], T], stand_in: T, *axes: Axis) -> T:
        """Apply `reader(value, path)` to a field, or to its default; it may raise InputError.

        Gives `stand_in` if the field is absent, is at fault, or rests on axes that are.
        """
        path = (*self.path, key)
        if self._schema_faults and any(at[: len(path)] == path for at in self._schema_faults):
            return stand_in
        if key not in self._properties or any(axis.spoilt for axis in axes):
            return stand_in
        if key not in self.values and "default" not in self._properties[key]:
            return stand_in
        try:
            return reader(self.values.get(key, self._properties[key].get("default")), path)
        except InputError as error:
            self.faults.extend(error.faults)
            return stand_in

    def section(self, key: str) -> Fields:
        """The fields of a nested object. Its faults and notes join ours."""
        values = self.values[key] if isinstance(self.values.get(key), dict) else {}
        inner = Fields(values, self._properties[key], self._schema_faults, self, (*self.path, key))
        self._as_read[key] = inner
        return inner

    def number(self, key: str) -> float:
        number = self.read(key, lambda value, _: to_number(value), 0.0)
        self._as_read[key] = number
        return number

    def integer(self, key: str) -> int:
        return int(self.number(key))

    def flag(self, key: str) -> bool:
        return self.read(key, lambda value, _: bool(value), False)

    def text(self, key: str) -> str:
        text = self.read(key, lambda value, _: str(value), "")
        if UNPRINTABLE.search(text):
            self.refuse(key, f"found {quote(text)}", "Write one line of plain text.")
        return text

    def choice(self, key: str) -> str:
        """The option as the schema spells it."""
        return self.read(key, lambda word, _: match_option(word, self._properties[key]["enum"]), "")

    def scale(self) -> Scale:
        return Scale(self.text("units"), self.choice("objective") == "minimize")

    def axis(self, key: str) -> Axis:
        names = self.read(key, read_names, None)
        return Axis(key, names, spoilt=key in self and names is None)

    def item(self, key: str, axis: Axis) -> int | None:
        """An index along an axis. Read it after a table has settled the size of that axis."""
        return self.read(key, axis.find, None, axis) if axis.size else None

    def items(self, key: str, axis: Axis) -> list[int]:
        def find_all(value: Any, path: Path) -> list[int]:
            if not is_list(value):
                return [axis.find(value, path)]
            indices: list[int] = []
            faults: list[Fault] = []
            for position, entry in enumerate(value):
                try:
                    indices.append(axis.find(entry, (*path, position)))
                except InputError as error:
                    faults += error.faults
                    if len(faults) == MAX_FAULTS_OF_A_KIND:
                        break
            if faults:
                raise InputError(*faults)
            return indices

        return self.read(key, find_all, [], axis) if axis.size else []

    def table[T](
        self, key: str, axes: tuple[Axis, ...], finish: Callable[[Table], T], stand_in: T
    ) -> T:
        """Flatten a table and hand it, with its faults so far, to `finish`."""

        def read_table(value: Any, path: Path) -> T:
            schema = self._properties[key]
            shorthand = "_sums_to_one" not in schema
            table = flatten(value, path, axes, shorthand=shorthand, gaps=schema["_gaps"])
            self._as_read[key] = table
            return finish(table)

        return self.read(key, read_table, stand_in, *axes)

    def probabilities(self, key: str, *axes: Axis) -> Matrix:
        """A matrix whose rows sum to 1. Leading axes are merged into its rows."""
        stand_in: Matrix = np.zeros((1, 1))
        return self.table(key, axes, lambda table: read_matrix(table, self.notes), stand_in)

    def distribution(self, key: str, axis: Axis) -> Floats:
        return np.asarray(dense(self.probabilities(key, axis))[0])

    def state_or_belief(self, key: str, states: Axis) -> Floats | None:
        """A distribution over the states, where naming one state makes it certain."""
        if key not in self:
            return None
        if is_list(self.values[key]) or isinstance(self.values[key], dict):
            return self.distribution(key, states)
        return np.asarray(np.arange(states.size) == self.item(key, states), float)

    def rewards(self, key: str, *axes: Axis) -> Floats:
        """A full table of numbers."""
        return self.table(key, axes, _fill, np.zeros((1,) * len(axes)))

    def fingerprint(self) -> str:
        """A SHA-256 hash of the inputs. Tables go in as arrays, which is far quicker than text."""
        digest = sha256()
        for key in sorted(self.values):
            read = self._as_read.get(key, self.values[key])
            digest.update(f"\n{key}:".encode())
            if isinstance(read, Fields):
                digest.update(read.fingerprint().encode())
            elif isinstance(read, Table):
                for depth, (positions, values) in read.numbers.items():
                    digest.update(f"{read.shape}{depth},{len(values)}".encode())
                    digest.update(b"" if read.full else positions.data)
                    digest.update(values.data)
            else:
                digest.update(_ENCODER.encode(read).encode())
        return digest.hexdigest()


def _jsonable(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


_ENCODER = json.JSONEncoder(default=_jsonable)


def _fill(table: Table) -> Floats:
    table.check()
    for axis in table.axes:
        if not axis.size:
            found = f"does not show how many {axis.field} there are"
            raise InputError(
                Fault(path_text(table.path), found, f'Write it out, or add "{axis.field}".')
            )
    if (cells := prod(table.shape)) > MAX_DENSE_CELLS:
        remedy = f"The limit is {MAX_DENSE_CELLS}. Use fewer {table.axes[0].field}."
        raise InputError(Fault(path_text(table.path), f"stands for {cells} numbers", remedy))
    if table.full:
        return table.entries[1].reshape(table.shape)
    full = np.full(table.shape, np.nan)
    for depth, (positions, values) in table.numbers.items():
        full.reshape(prod(table.shape[:depth]), -1)[positions] = values[:, None]
    if (absent := np.isnan(full)).any():
        remedy = "Give a number. An absent reward is not taken to be 0."
        rows = absent.all(axis=-1, keepdims=True)
        depth = len(table.axes)
        table.refuse(depth - 1, np.flatnonzero(rows), lambda _: ("is missing", remedy))
        table.refuse(depth, np.flatnonzero(absent & ~rows), lambda _: ("is missing", remedy))
        table.check()
    return full
