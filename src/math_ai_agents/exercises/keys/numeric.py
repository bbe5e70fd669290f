"""Keys for a number, and for a vector or a table of numbers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import floor, isclose, isfinite, isnan, log10, trunc
from typing import Any

import numpy as np

from math_ai_agents.exercises.keys.key import BLANK, RIGHT, WRONG, Key, Verdict, combine, in_order
from math_ai_agents.inputs.numbers import readings

_UNITS = re.compile(
    r"(?i)^czk|(,-)?\s*((czk|kč|kc|korun|min|minut[aey]?|minutes|points?|(bod|bit)[suůy]?)\.?)?$"
)
_DOTTED = re.compile(r"\s*[-−+]?[1-9]\d{0,2}\.\d{3}(?![\deE/])")
_INFINITY = re.compile(r"(?i)\s*([-−+]?)\s*(inf|infinity|∞|nekone[cč]no)\s*")


@dataclass(frozen=True)
class Number(Key):
    """Accepts the number to three significant digits, or to two decimals if that is within 5 %.

    `carried` lists what the working gives when its steps are rounded to two decimals, and `slack`
    is how far finer rounding can stray. `exact` allows no rounding at all. A `probability` above 1
    is probably a percentage without its sign, which the self-check can point out.
    """

    expected: float
    mistakes: Mapping[str, float] = field(default_factory=dict)
    slack: float = 0.0
    exact: bool = False
    carried: Sequence[float] = ()
    probability: bool = False

    def expecting(self, value: float) -> Number:
        shifted = [each - self.expected + value for each in self.carried]
        return replace(self, expected=value, mistakes={}, carried=shifted)

    def accepts(self, value: float) -> bool:
        if isclose(value, self.expected, rel_tol=1e-9, abs_tol=1e-12):
            return True
        if self.exact or not (isfinite(value) and isfinite(self.expected)):
            return False
        # A carried value has had its coarse rounding, so less is left to come.
        targets = [(self.expected, self.slack), *((each, self.slack / 3) for each in self.carried)]
        return any(
            abs(value - target) <= slack + 1.000001e-3 * abs(target) or _is_rounding(value, target)
            for target, slack in targets
        )

    def compare(self, answer: Any) -> Verdict:
        while isinstance(answer, list | tuple) and len(answer) == 1:
            answer = answer[0]
        if answer is None:
            return BLANK
        if isinstance(answer, bool):
            return Verdict("boolean")
        if isinstance(answer, tuple) and (meant := _split_by_comma(answer)):
            return Verdict("bare-comma", held=any(map(self.accepts, meant)))
        values = _values(answer)
        if not values:
            return Verdict("one-number" if isinstance(answer, list | tuple) else "not-a-number")
        if isnan(values[0]):
            return Verdict("nan")
        if isinstance(answer, str) and abs(self.expected) >= 1000 and _DOTTED.match(answer):
            values.append(1000 * values[0])  # much of Europe writes 5800 as 5.800
        accepted = [self.accepts(value) for value in values]
        if len(values) > 1:
            details = {"first": f"{values[0]:.12g}", "second": f"{values[1]:.12g}"}
            return Verdict("two-readings", held=any(accepted), details=details)
        if accepted[0]:
            return RIGHT
        return Verdict("not-a-probability") if self.probability and values[0] > 1 else WRONG

    @property
    def clear(self) -> bool:
        """A mistake gives the right answer exactly, or stays outside it even when rounded."""
        return all(map(self.tells_apart, self.mistakes.values()))

    def tells_apart(self, value: float) -> bool:
        if isclose(value, self.expected, rel_tol=1e-9, abs_tol=1e-9):
            return True
        if self.exact or not isfinite(value - self.expected):
            return True
        reach = max(abs(each - self.expected) for each in (self.expected, *self.carried))
        reach += self.slack + 0.0061803 * abs(self.expected)  # not round, so that none sits on it
        return abs(value - self.expected) > 2 * reach and not self.accepts(round(value + 1e-9, 2))


@dataclass(frozen=True)
class Vector(Key):
    """A list of numbers or of rows, in order or keyed by `names`."""

    expected: Sequence[Any]
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    names: Sequence[str] = ()
    slack: float = 0.0
    exact: bool = False
    carried: Sequence[Sequence[float]] = ()
    probability: bool = False

    def expecting(self, value: Sequence[Any]) -> Vector:
        return replace(self, expected=value, mistakes={}, carried=())

    @cached_property
    def entries(self) -> list[Number | Vector]:
        return [
            Vector(entry, slack=self.slack, exact=self.exact)
            if isinstance(entry, list)
            else Number(
                float(entry),
                slack=self.slack,
                exact=self.exact,
                carried=[row[n] for row in self.carried],
                probability=self.probability,
            )
            for n, entry in enumerate(self.expected)
        ]

    def compare(self, answer: Any) -> Verdict:
        length = len(self.entries)
        given = in_order(_flattened(_split(answer, length), length), self.names, length)
        if given is None:
            return Verdict("length", details={"count": length})
        return combine([key.compare(each) for key, each in zip(self.entries, given, strict=True)])

    @property
    def clear(self) -> bool:
        return all(map(self.tells_apart, self.mistakes.values()))

    def tells_apart(self, values: Sequence[Any]) -> bool:
        """Whether a mistake gives the right answer exactly, or some entry that is plainly off."""
        differing = [
            key.tells_apart(value)
            for key, value in zip(self.entries, values, strict=True)
            if not np.allclose(value, key.expected, rtol=1e-9, atol=1e-9)
        ]
        return not differing or any(differing)


def roundings(probability: float) -> list[float]:
    """The probability itself and to two decimals, where a half may go either way."""
    p = float(probability)
    return list({p, round(p + 1e-9, 2), round(p - 1e-9, 2)})


def third_digit(*values: float) -> float:
    """One unit in the largest value's third digit: what rounded values can pass on to the next."""
    return 10.0 ** (floor(log10(max(map(abs, values)) or 1) + 1e-9) - 2)


def as_written(*values: float) -> set[float]:
    """Each value itself, to three digits and to one decimal, where a half may go either way."""
    return {*values} | {
        round(unit * round(value / unit + nudge), 12)
        for value in values
        for unit in (third_digit(value), 0.1)
        for nudge in (1e-6, -1e-6)
    }


def _is_rounding(value: float, target: float) -> bool:
    if abs(value - target) > 0.05 * abs(target) or not 1e-300 < abs(target) < 1e300:
        return False
    places = 2 - floor(log10(abs(target)))
    if isclose(value, trunc(target * 10.0**places) / 10.0**places, rel_tol=1e-9):
        return True  # cut off, as in 0.666
    return any(
        isclose(value, round(value, decimals), rel_tol=1e-7)
        and abs(value - target) <= 0.500001 * 10.0**-decimals
        for decimals in range(min(2, places), places + 1)
    )


def _values(answer: Any) -> list[float]:
    if isinstance(answer, int | float):
        return [float(answer)]
    if not isinstance(answer, str):
        return []
    if infinite := _INFINITY.fullmatch(answer):
        return [-np.inf if infinite[1] in ("-", "−") else np.inf]
    return readings(_UNITS.sub("", answer.strip().replace("–", "-")))


def _split_by_comma(pair: tuple[Any, ...]) -> list[float]:
    """What `0,842` or `5,800` may have meant, which Python reads as a pair."""
    if len(pair) != 2 or type(pair[0]) is not int or type(pair[1]) not in (int, float):
        return []
    whole, rest = pair
    spellings = [f"{whole},{rest}", f"{whole},{rest:03}"] + [f"-0,{rest}"] * (whole == 0)
    return [value for spelling in spellings for value in readings(spelling)]


def _flattened(answer: Any, length: int) -> Any:
    """A table, such as Q-values with a row for each state, read row by row if that fits."""
    if type(answer) in (list, tuple) and 1 < len(answer) < length:
        rows = [in_order(row, (), length // len(answer)) for row in answer]
        return [entry for row in rows for entry in row or ()]
    return answer


def _split(answer: Any, length: int) -> Any:
    """Text such as "(0.9, 0.1)" or "0,9; 0,1" as a list of that length, if it is one."""
    if isinstance(answer, str):
        for separator in (";", r",\s", r"\s+", ","):
            if len(pieces := re.split(separator, answer.strip(" ()[]"))) == length:
                return pieces
    return answer
