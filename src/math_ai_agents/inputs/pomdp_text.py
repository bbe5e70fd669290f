"""The text of a .pomdp file: its statements, the words in them, and the lines they stand on."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from math_ai_agents.inputs.errors import Fault, quote, suggest
from math_ai_agents.inputs.limits import ROW_TOLERANCE

# Line ends mean nothing in this format. A statement ends where a word is followed by a second
# word and a colon: the second word is the next statement's keyword.
_SUBSET = r"(?i:include|exclude)\s*+:"
_GAP = re.compile(rf"\s(?<=[^\s:]\s)\s*+(?=[^\s:]++\s*+(?::|{_SUBSET}))(?!{_SUBSET})")
_COMMENT = re.compile(r"#.*")
_LONE_SIGN = re.compile(r"(?<!\S)([-+])\s+(?=[\d.])")
_LARGEST = 1 + ROW_TOLERANCE  # probability

EVERY = -1
"""The index that the wildcard `*` stands for."""


class Mistake(Exception):
    """A fault in one statement, raised by code that need not know which statement it is."""

    def __init__(self, found: str, remedy: str, word: str = "") -> None:
        super().__init__(found, remedy, word)
        self.found, self.remedy, self.word = found, remedy, word


class Source:
    """A file cut into statements. Lines are counted only when a fault needs them."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self._text = _COMMENT.sub("", text).rstrip()
        self.statements = _GAP.split(self._text) if self._text else []

    def fault(self, statement: int, mistake: Mistake) -> Fault:
        return Fault(
            f"{self.name}, line {self.line(statement, mistake.word)}", mistake.found, mistake.remedy
        )

    def line(self, statement: int, word: str = "") -> int:
        """The line on which a statement begins, or on which `word` first stands in it."""
        place = rf"(?<![^\s:]){re.escape(word)}(?![^\s:])" if word else r"\S"
        match = re.search(place, self.statements[statement])
        offset = self._offsets[statement] + (match.start() if match else 0)
        return self._text.count("\n", 0, offset) + 1

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *(gap.end() for gap in _GAP.finditer(self._text))]


@dataclass(frozen=True)
class Items:
    """The states, the actions or the observations: how many, and their names if they have any."""

    kind: str
    count: int
    names: tuple[str, ...] | None = None

    @cached_property
    def _known(self) -> dict[str, int]:
        return {"*": EVERY} | {name: index for index, name in enumerate(self.names or ())}

    @cached_property
    def _takes_indices(self) -> bool:
        # Among states named 1, 2 and 3, the word 0 is a slip, not the index of the first.
        return not any(name.isdecimal() for name in self.names or ())

    def index(self, word: str) -> int:
        """The index that a name, a number or `*` refers to."""
        if (index := self._known.get(word)) is not None:
            return index
        if is_count(word) and self._takes_indices and int(word) < self.count:
            self._known[word] = int(word)
            return int(word)
        if self.names and not (word.isdecimal() and self._takes_indices):
            remedy = suggest(word, self.names)
        else:
            remedy = f"The {self.kind}s are numbered from 0 to {self.count - 1}."
        raise Mistake(f"there is no {self.kind} {quote(word)}", remedy, word)

    def indices(self, words: list[str]) -> list[int]:
        for word in set(words).difference(self._known):
            self.index(word)
        return list(map(self._known.__getitem__, words))

    def label(self, index: int) -> str:
        return f"{self.kind} {quote(self.names[index] if self.names else index)}"


def is_count(word: str) -> bool:
    return word.isdecimal() and len(word) < 100


def numbers(text: str) -> list[float]:
    """The numbers in `text`, which may be written as 5, .5, 5e-1 or - 5."""
    try:
        values = list(map(float, text.split()))
        if "_" not in text and math.isfinite(sum(values)):
            return values
    except ValueError:
        pass
    return [_number(word) for word in _LONE_SIGN.sub(r"\1", text).split()]


def _number(word: str) -> float:
    try:
        if "_" not in word and math.isfinite(value := float(word.replace("\N{MINUS SIGN}", "-"))):
            return value
    except ValueError:
        pass
    if "," in word:
        remedy = "Write decimals with a point, and separate numbers with spaces."
    elif word[0].isalpha():
        remedy = "A keyword needs a colon after it, and a comment needs a # before it."
    else:
        remedy = "Write a number such as -2, 0.25 or 1e-3."
    raise Mistake(f"{quote(word)} is not a finite number", remedy, word)


def probabilities(text: str) -> list[float]:
    values = numbers(text)
    if values and (min(values) < 0 or max(values) > _LARGEST):
        place = next(place for place, value in enumerate(values) if not 0 <= value <= _LARGEST)
        word = next(islice(text.split(), place, None))
        raise Mistake(f"{values[place]:g} is not a probability", "Use 0 to 1.", word)
    return values
