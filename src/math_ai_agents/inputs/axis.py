"""The states, actions or observations of a problem: how many, and what they are called."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from math_ai_agents.inputs.errors import (
    Fault,
    InputError,
    Path,
    path_text,
    quote,
    suggest,
    value_fault,
)
from math_ai_agents.inputs.limits import MAX_FAULTS_OF_A_KIND, MAX_ITEMS
from math_ai_agents.inputs.validation import is_list
from math_ai_agents.models.arrays import Bools

UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(eq=False)
class Axis:
    """Without names, `size` is 0 until the first list along this axis settles it."""

    field: str  # the input that holds the names, such as "states"
    names: Sequence[str] | None = None
    size: int = 0
    sized_by: str = ""  # the path of whatever settled the size, for messages
    spoilt: bool = False  # the names have a fault, so nothing can be checked against them

    def __post_init__(self) -> None:
        self.noun = self.field.removesuffix("s")
        if self.names is not None:
            self.size, self.sized_by = len(self.names), self.field

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.names or (), range(self.size), strict=False))

    @cached_property
    def _names_look_like_indices(self) -> bool:
        return any(name.strip().lstrip("+-").isdecimal() for name in self.names or ())

    def label(self, index: int | np.integer[Any]) -> str:
        """What prose and figures call an item."""
        return f"{self.noun} {index}" if self.names is None else self.names[int(index)]

    def labels(self, indices: Iterable[int | np.integer[Any]]) -> list[str]:
        return [self.label(index) for index in indices]

    def item(self, index: int | np.integer[Any]) -> str | int:
        """What metrics and paths call an item: its name, or else its index."""
        return int(index) if self.names is None else self.names[int(index)]

    def chosen(self, mask: Bools) -> list[Any]:
        """The items that a mask marks; for a mask with rows, one such list per row."""
        marked = np.nonzero(mask)[-1].tolist()
        items = marked if self.names is None else list(map(self.names.__getitem__, marked))
        if mask.ndim == 1:
            return items
        ends = np.cumsum(mask.sum(axis=1)).tolist()
        return [items[start:end] for start, end in pairwise([0, *ends])]

    def find(self, value: object, path: Path) -> int:
        """The index that a name or an integer refers to."""
        if isinstance(value, str):
            if value in self.index:
                return self.index[value]
            remedy = self.remedy_for_unknown(value)
        elif isinstance(value, bool) or not (
            isinstance(value, int | np.integer) or (isinstance(value, float) and value.is_integer())
        ):
            remedy = f"Give one {self.noun}, by its name or by its index counted from 0."
        elif self._names_look_like_indices:
            remedy = f"The {self.field} have names that look like indices, so that is ambiguous. "
            remedy += "Write the name in double quotes."
        elif 0 <= value < self.size:
            return int(value)
        else:
            remedy = f"Indices of {self.field} run from 0 to {self.size - 1}."
        raise InputError(value_fault(path, value, remedy))

    def remedy_for_unknown(self, name: object) -> str:
        if self.names is None:
            return f'List the names in "{self.field}", or give an index without quotes.'
        return f"No {self.noun} has that name. {suggest(name, self.names)}"


def read_names(value: Any, path: Path) -> list[str]:
    """A list of distinct, printable names."""
    if not is_list(value) or not 0 < len(value) <= MAX_ITEMS:
        remedy = f'Give a list of 1 to {MAX_ITEMS} names, such as ["good", "bad"].'
        raise InputError(value_fault(path, value, remedy))
    names = value.tolist() if isinstance(value, np.ndarray) else list(value)
    if set(map(type, names)) != {str} or not all(names) or UNPRINTABLE.search("".join(names)):
        remedy = "Write a name as one line of text in double quotes."
        faults = [
            value_fault((*path, position), name, remedy)
            for position, name in enumerate(names)
            if not isinstance(name, str) or not name or UNPRINTABLE.search(name)
        ]
        if faults:
            raise InputError(*faults[:MAX_FAULTS_OF_A_KIND])
        names = list(map(str, names))
    if len(set(names)) < len(names):
        twice = [name for name, count in Counter(names).items() if count > 1]
        remedy = "Give each one a name of its own."
        faults = [Fault(path_text(path), f"has {quote(name)} twice", remedy) for name in twice]
        raise InputError(*faults[:MAX_FAULTS_OF_A_KIND])
    return names
