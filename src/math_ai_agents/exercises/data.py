"""Any Python value as plain JSON of bounded size, and back.

JSON's own values stand for themselves. The rest are tagged: `{"float": "nan"}`, `{"tuple": [...]}`,
`{"set": [...]}`, `{"dict": [[key, value], ...]}`, and `{"other": true}` for what is no answer.
"""

from collections.abc import Iterator, Mapping
from enum import Enum
from math import inf, isfinite
from numbers import Integral
from typing import Any

import numpy as np

MOST_ITEMS = 2000
MOST_LEVELS = 8
MOST_CHARACTERS = 300


class Unreadable(Enum):
    """Stands for a value that cannot be an answer: a module, say, or a million numbers."""

    VALUE = "unreadable"


def encode(value: object) -> Any:
    """Never raises, although converting a student's object runs the student's code."""
    try:
        return _encode(value, iter(range(MOST_ITEMS)), MOST_LEVELS)
    except Exception:
        return {"other": True}


def decode(data: object) -> Any:
    """The value that `data` stands for. The keys of a dict come back as text."""
    try:
        return _decode(data, iter(range(MOST_ITEMS)), MOST_LEVELS)
    except ValueError, OverflowError:
        return Unreadable.VALUE


def plain(value: object) -> Any:
    """The value as the marker would see it."""
    return decode(encode(value))


def _spend(budget: Iterator[int], levels: int) -> None:
    if next(budget, None) is None or not levels:
        raise ValueError("too large for an answer")


def _encode(value: Any, budget: Iterator[int], levels: int) -> Any:
    _spend(budget, levels)

    def inner(item: object) -> Any:
        return _encode(item, budget, levels - 1)

    if value is None or value is ...:
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, Integral) and abs(int(value)) < 2**53:
        return int(value)
    if isinstance(value, np.ndarray) and value.size <= MOST_ITEMS:
        return _encode(value.tolist(), budget, levels)
    if isinstance(value, Mapping):
        return {"dict": [[inner(key), inner(item)] for key, item in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": [inner(item) for item in value]}
    if isinstance(value, set | frozenset):
        return {"set": [inner(item) for item in value]}
    if isinstance(value, list | range):
        return [inner(item) for item in value]
    if isinstance(value, bytes | bytearray | complex | np.complexfloating):
        raise ValueError("not a real number")
    if hasattr(value, "to_numpy"):  # a pandas column or table
        return _encode(value.to_numpy(), budget, levels - 1)
    number = float(value)  # also fractions, decimals and SymPy's numbers
    return number if isfinite(number) else {"float": str(number)}


def _decode(data: object, budget: Iterator[int], levels: int) -> Any:
    _spend(budget, levels)

    def inner(item: object) -> Any:
        return _decode(item, budget, levels - 1)

    match data:
        case None | bool():
            return data
        case int():
            return data if abs(data) < 2**53 else float(data)
        case float():
            return data
        case str():
            return _text(data)
        case list():
            return [inner(item) for item in data]
        case {"float": "nan" | "inf" | "-inf" as word}:
            return {"inf": inf, "-inf": -inf}.get(word, inf - inf)
        case {"tuple": list(items)}:
            return tuple(inner(item) for item in items)
        case {"set": list(items)}:
            return Unordered(inner(item) for item in items)
        case {"dict": list(pairs)} if all(isinstance(p, list) and len(p) == 2 for p in pairs):
            entries = {_key(inner(key)): inner(item) for key, item in pairs}
            if len(entries) == len(pairs):
                return entries
    raise ValueError("not answer data")


class Unordered(list[Any]):
    """The items of a set, whose order means nothing."""


def _key(key: object) -> str:
    return f"({','.join(map(str, key))})" if isinstance(key, tuple) else str(key)


def _text(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise ValueError("too long for an answer")
    return str(text).encode(errors="replace").decode()  # a lone surrogate cannot be saved
