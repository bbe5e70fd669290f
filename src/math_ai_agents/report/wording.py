"""Numbers and lists as a teacher would write them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from math import floor, isfinite, log10
from typing import SupportsFloat

import numpy as np

from math_ai_agents.inputs.axis import Axis
from math_ai_agents.models.arrays import Bools, Floats

MOST_TERMS = 6
_COUNTED_UNITS = {
    "seconds",
    "minutes",
    "hours",
    "days",
    "weeks",
    "years",
    "points",
    "steps",
    "moves",
}


def number(value: SupportsFloat, digits: int = 6) -> str:
    """Six significant digits, and more where fewer would pass for a whole number."""
    return _written(float(value), digits)


@lru_cache(maxsize=256)  # a worked solution uses the same few numbers again and again
def _written(x: float, digits: int) -> str:
    if not isfinite(x) or x == 0:
        return {"inf": "∞", "-inf": "-∞", "nan": "undefined"}.get(str(x), "0")
    if 1e4 <= abs(x) < 1e15:
        digits = min(max(digits, floor(log10(abs(x))) + 3), 15)
    elif 999 < abs(x) < 1e4:  # 1030.2 reads better than 1.03e+03
        digits = max(digits, 5)
    text = f"{x:.{digits}g}"
    while "." not in text and "e" not in text and digits < 12 and float(text) != float(f"{x:.12g}"):
        digits += 1
        text = f"{x:.{digits}g}"
    return text


def bound_text(bound: float) -> str:
    """Two digits, rounded up, so that what is written is still a bound."""
    text = f"{bound:.2g}"
    if float(text) < bound * (1 - 1e-12):
        text = f"{float(text) + 10.0 ** (floor(log10(bound)) - 1):.2g}"
    return number(float(text))


def amount(value: SupportsFloat, units: str) -> str:
    """A number with its units, if there are any."""
    text = number(value)
    if text.lstrip("-") == "1" and units in _COUNTED_UNITS:
        units = units.removesuffix("s")
    return f"{text} {units}".strip()


def factor(value: SupportsFloat) -> str:
    """A number to stand after an operator: in brackets if it is negative."""
    text = number(value)
    return f"({text})" if text.startswith("-") else text


def joined(parts: Iterable[str], separator: str, count: int, most: int = MOST_TERMS) -> str:
    """The first few of `count` parts, and "..." for the rest. Only those shown are computed."""
    return separator.join([*islice(parts, most), *["..."] * (count > most)])


def weighted_sum(terms: Iterable[tuple[float, str]], count: int) -> str:
    """`0.9 × p(sunny) + p(rainy)`, from each weight with its unknown."""
    products = (f"{number(weight)} × {unknown}".removeprefix("1 × ") for weight, unknown in terms)
    return joined(products, " + ", count)


def sum_of_products(weights: Sequence[float] | Floats, values: Sequence[float] | Floats) -> str:
    """`0.4 × 60 + 0.6 × 30`. Only the first few terms are written."""
    pairs = zip(_first_few(weights), _first_few(values), strict=True)
    terms = [f"{number(weight)} × {factor(value)}" for weight, value in pairs]
    return joined(terms, " + ", len(weights))


def _first_few(values: Sequence[float] | Floats) -> Sequence[float]:
    few = values[:MOST_TERMS]
    return few.tolist() if isinstance(few, np.ndarray) else few


def listing(words: Iterable[str], last: str = "and", count: int | None = None) -> str:
    """`a, b and c`, cut short after a few. Give `count` if `words` holds only the first ones."""
    shown = list(words)
    total = len(shown) if count is None else count
    if total > MOST_TERMS:
        shown = [*shown[: MOST_TERMS - 1], f"{total - min(len(shown), MOST_TERMS - 1)} more"]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int, noun: str) -> str:
    """`1 state`, `2 states`."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def marked(axis: Axis, mask: Bools, last: str = "or") -> str:
    """The items that a mask marks, such as tied actions: `car or train`."""
    indices = mask.nonzero()[0]
    return listing(axis.labels(indices[:MOST_TERMS].tolist()), last, len(indices))


def vector(axis: Axis, values: Floats) -> str:
    """`jam: 0.4, clear: 0.6`, cut short after a few."""
    pairs = [f"{axis.label(n)}: {number(x)}" for n, x in enumerate(values[:MOST_TERMS].tolist())]
    return joined(pairs, ", ", len(values))


def with_units(label: str, units: str) -> str:
    """A label for an axis or a table: `cost (minutes)`."""
    return f"{label} ({units})" if units else label
