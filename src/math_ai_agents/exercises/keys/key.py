"""What all kinds of answer key share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

from math_ai_agents.exercises.data import Unordered

# These depend on an answer's form alone, so showing them gives nothing away.
FORM_FAULTS = frozenset(
    {
        *("boolean", "nan", "not-a-number", "one-number", "two-readings", "bare-comma", "length"),
        *("not-an-option", "forwarded", "raised", "returns-nothing", "not-a-model"),
        *("invalid-model", "not-a-probability", "not-a-sequence"),
    }
)


@dataclass(frozen=True)
class Verdict:
    """`code` names a phrase, which `details` fill in. `credit` is the share of the points earned.

    `held` means that the answer has several readings, and that they earn different marks.
    `other_mistakes` lead to the same answer as `mistake`.
    """

    code: str
    credit: float = 0.0
    mistake: str | None = None
    held: bool = False
    details: Mapping[str, object] = field(default_factory=dict)
    other_mistakes: Sequence[str] = ()

    def of_form(self) -> Verdict:
        """What may be said before the work is handed in."""
        if self.code in FORM_FAULTS or self.code == "blank":
            return Verdict(self.code, details=self.details)
        return Verdict("received")


RIGHT = Verdict("right", 1.0)
WRONG = Verdict("wrong")
BLANK = Verdict("blank")


class Key(ABC):
    """`mistakes` maps the label of a mistake to the answer that it leads to."""

    expected: Any
    mistakes: Mapping[str, Any]

    @abstractmethod
    def compare(self, answer: Any) -> Verdict:
        """Judge a decoded answer of any shape, without looking for the mistake behind it."""

    @abstractmethod
    def expecting(self, value: Any) -> Key:
        """The key that would hold if `value` were the right answer."""

    def judge(self, answer: Any) -> Verdict:
        if answer is None or answer == "":
            return BLANK
        verdict = self.compare(answer)
        if verdict.code in ("wrong", "some-entries", "model-differs"):
            labels = [
                label
                for label, value in self.mistakes.items()
                if self.expecting(value).compare(answer).credit == 1
            ]
            if labels:
                return Verdict("mistake", verdict.credit, labels[0], other_mistakes=labels[1:])
        return verdict

    @property
    def clear(self) -> bool:
        """Whether the question is fair: no near-tie, and no mistake that almost comes out right."""
        return True


def fold(name: object) -> str:
    """A name without its letter case, accents, spaces and punctuation, but for a number's own."""
    text = normalize("NFKD", str(name).casefold()).strip().replace("−", "-")
    return "".join(re.findall(r"[^\W_]|(?<![^\W\d])[-.](?=\d)", text)) or text


def in_order(answer: Any, names: Sequence[str], length: int) -> list[Any] | None:
    """The entries of a list, or of a dict keyed by `names`; None unless there are `length`."""
    if isinstance(answer, dict):
        by_name = {fold(name): entry for name, entry in answer.items()}
        if len(answer) == length and by_name.keys() == set(map(fold, names)):
            return [by_name[fold(name)] for name in names]
    elif isinstance(answer, list | tuple) and not isinstance(answer, Unordered):
        if len(answer) == length:
            return list(answer)
        if len(answer) == 1 and isinstance(answer[0], list):  # a matrix with one row
            return in_order(answer[0], names, length)
    return None


def combine(verdicts: Sequence[Verdict]) -> Verdict:
    """The verdict on a list, from those on its entries. Only a wholly right list earns credit."""
    right = sum(verdict.credit == 1 for verdict in verdicts)
    if right == len(verdicts):
        return RIGHT
    # The fault that is named must not depend on which entries are right.
    for verdict in verdicts:
        if verdict.code in FORM_FAULTS or verdict.code == "blank":
            held = all(each.credit == 1 or each.held for each in verdicts)
            return Verdict(verdict.code, held=held, details=verdict.details)
    details = {"right": right, "count": len(verdicts)}
    return Verdict("some-entries", details=details) if right else WRONG
