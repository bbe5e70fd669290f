"""What is wrong with an input, where it is, and what to do about it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
lazy from difflib import get_close_matches

import numpy as np

type Path = tuple[str | int, ...]


@dataclass(frozen=True)
class Fault:
    """One mistake: `path` is where, `found` is what stands there, `remedy` is a sentence."""

    path: str
    found: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.path}: {self.found}. {self.remedy}"


class InputError(ValueError):
    """The inputs cannot be analysed. `faults` holds every mistake that was found."""

    def __init__(self, *faults: Fault) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        if len(self.faults) == 1:
            return str(self.faults[0])
        return "\n- ".join([f"{len(self.faults)} things to fix:", *map(str, self.faults)])


def value_fault(path: Path, value: object, remedy: str) -> Fault:
    """The commonest fault: this value cannot stand at this path."""
    return Fault(path_text(path), f"found {quote(value)}", remedy)


def path_text(path: Path) -> str:
    """Write a path as `--set` and `sweep` read it: `model.reward.listen[0]`."""
    parts = (
        f".{key}"
        if isinstance(key, str) and key.replace("-", "_").isidentifier()
        else f"[{quote(key)}]"
        for key in path
    )
    return "".join(parts).removeprefix(".") or "inputs"


def quote(value: object, depth: int = 2) -> str:
    """A value as the user would have typed it in JSON, cut short if it is long."""
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
        value = value.item()
    if isinstance(value, dict):
        pairs = (f"{quote(key)}: {quote(item, depth - 1)}" for key, item in value.items())
        return "{" + (_first_few(pairs, len(value)) if depth else "...") + "}"
    if isinstance(value, list | tuple | np.ndarray):
        items = (quote(item, depth - 1) for item in value)
        return "[" + (_first_few(items, len(value)) if depth else "...") + "]"
    if isinstance(value, int) and value.bit_length() > 200:
        return "a number of more than 60 digits"
    if isinstance(value, str) and len(value) > 60:
        value = value[:57] + "..."
    if value is None or isinstance(value, str | int | float):
        return json.dumps(value, ensure_ascii=False)
    return f"a Python {type(value).__name__}"


def suggest(word: object, known: Sequence[str]) -> str:
    """The remedy for a name that is not known: the nearest one, or else the choice."""
    by_spelling = {name.casefold(): name for name in islice(known, 2000)}
    if close := get_close_matches(str(word).strip().casefold()[:100], by_spelling, n=1):
        return f"Did you mean {quote(by_spelling[close[0]])}?"
    return f"Use one of {_first_few(map(quote, known), len(known), most=16)}."


def _first_few(items: Iterable[str], count: int, most: int = 6) -> str:
    return ", ".join(islice(items, most)) + (", ..." if count > most else "")
