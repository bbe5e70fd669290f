"""Keys for one option, for an option in each state, and for a set of options."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from math_ai_agents.exercises.keys.key import (
    BLANK,
    RIGHT,
    WRONG,
    Key,
    Verdict,
    combine,
    fold,
    in_order,
)


class Options:
    """The options on offer, each with its other spellings. `closed` is False if more may exist."""

    def __init__(
        self, names: Iterable[str] | Mapping[str, Sequence[str]], closed: bool = True
    ) -> None:
        self.names = list(names)
        self.closed = closed
        others = names if isinstance(names, Mapping) else {}
        self._by_spelling = {
            fold(spelling): name
            for name in self.names
            for spelling in (name, *others.get(name, ()))
        }

    def find(self, answer: Any) -> str | None:
        if isinstance(answer, tuple | list) and all(isinstance(x, str | int) for x in answer):
            answer = " ".join(map(str, answer))  # a position (1, 4), or a plan
        if isinstance(answer, float) and answer.is_integer():
            answer = int(answer)
        if isinstance(answer, bool) or not isinstance(answer, str | int):
            return None
        return answer if answer in self.names else self._by_spelling.get(fold(answer))

    def refuse(self, answer: Any) -> Verdict:
        if isinstance(answer, bool):
            return Verdict("boolean")
        return Verdict("not-an-option") if self.closed else WRONG


@dataclass(frozen=True)
class Choice(Key):
    """`expected` lists the tied options. Any of them is right, and so is any list of them."""

    expected: Sequence[str]
    options: Options
    mistakes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    close_call: bool = False

    def expecting(self, value: Sequence[str]) -> Choice:
        return replace(self, expected=value, mistakes={})

    def compare(self, answer: Any) -> Verdict:
        several = isinstance(answer, list | tuple) and self.options.find(answer) is None
        given = list(answer) if several else [answer]
        if not given or answer is None:
            return BLANK
        chosen = [self.options.find(each) for each in given]
        if None in chosen:
            return self.options.refuse(given[chosen.index(None)])
        if set(chosen) <= set(self.expected):
            return RIGHT
        return Verdict("several-options") if len(set(chosen)) > 1 else WRONG

    @property
    def clear(self) -> bool:
        return not self.close_call


@dataclass(frozen=True)
class Policy(Key):
    """A choice for each of `names`. Without `known_length`, a sequence of unstated length."""

    expected: Sequence[Sequence[str]]
    options: Options
    mistakes: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    names: Sequence[str] = ()
    close_call: bool = False
    known_length: bool = True

    def expecting(self, value: Sequence[Sequence[str]]) -> Policy:
        return replace(self, expected=value, mistakes={})

    def compare(self, answer: Any) -> Verdict:
        if isinstance(answer, str):
            words = re.split(r"\s*[,;]\s*|\s+", answer.strip(" ()[]"))
            letters = len(words) == 1 and self.options.find(answer) is None
            bracketed = re.findall(r"\([^()]*\)", answer)
            answer = bracketed if len(bracketed) > 1 else list(words[0]) if letters else words
        if type(answer) in (list, tuple) and len(answer) > len(self.expected):
            answer = [each for each in answer if each not in ([], None)]  # terminal states
        if not self.known_length:
            found = (
                [[self.options.find(x)] for x in answer] if type(answer) in (list, tuple) else []
            )
            if not found or [None] in found:
                return Verdict("not-a-sequence")
            return RIGHT if found == [list(best) for best in self.expected] else WRONG
        given = in_order(answer, self.names, len(self.expected))
        if given is None:
            return Verdict("length", details={"count": len(self.expected)})
        pairs = zip(self.expected, given, strict=True)
        return combine([Choice(best, self.options).compare(each) for best, each in pairs])

    @property
    def clear(self) -> bool:
        return not self.close_call


@dataclass(frozen=True)
class Selection(Key):
    """Exactly the options in `expected`, in any order."""

    expected: Sequence[str]
    options: Options
    mistakes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    close_call: bool = False

    def expecting(self, value: Sequence[str]) -> Selection:
        return replace(self, expected=value, mistakes={})

    def compare(self, answer: Any) -> Verdict:
        if isinstance(answer, str) and self.options.find(answer) is None:
            answer = re.findall(r"\([^()]*\)", answer) or re.split("[,;]", answer)
        several = isinstance(answer, list | tuple) and self.options.find(answer) is None
        given = list(answer) if several else [answer]
        chosen = [self.options.find(each) for each in given]
        if None in chosen:
            return self.options.refuse(given[chosen.index(None)])
        return RIGHT if set(chosen) == set(self.expected) else WRONG

    @property
    def clear(self) -> bool:
        return not self.close_call


def close_call(values: Iterable[float], gap: float) -> bool:
    """Whether any two of the values lie within `gap`. Rounding keeps machines in agreement."""
    ordered = sorted(values)
    return any(round(b - a - gap, 9) < 0 for a, b in pairwise(ordered))
