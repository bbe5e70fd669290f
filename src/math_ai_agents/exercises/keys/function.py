"""The key for "write this function"."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from math_ai_agents.exercises.answers import ERRORS, pack
from math_ai_agents.exercises.data import decode
from math_ai_agents.exercises.dice import Dice
from math_ai_agents.exercises.keys.key import BLANK, RIGHT, Key, Verdict
from math_ai_agents.exercises.keys.numeric import Number, Vector

CALLS = 8


@dataclass(frozen=True)
class Task:
    """`arguments` draws one call, `reference` answers it, and each of `mistakes` gets it wrong."""

    arguments: Callable[[Dice], Sequence[Any]]
    reference: Callable[..., Any]
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)


class Trial:
    """A task on inputs of its own. No verdict says anything about them."""

    def __init__(self, task: Task, dice: Dice) -> None:
        self._task = task
        self._calls = [task.arguments(dice) for _ in range(CALLS)]
        self._keys: dict[str | None, list[Key]] = {}
        self.inputs = [pack(arguments) for arguments in self._calls]

    def judge(self, data: object, form_only: bool = False) -> Verdict:
        match data:
            case {"forwarded": True}:
                return Verdict("forwarded")
            case {"raised": str(error)} if error in ERRORS:
                unwritten = error == "NotImplementedError"
                return BLANK if unwritten else Verdict("raised", details={"error": error})
            case {"results": list(results)} if len(results) == CALLS:
                values = [decode(result) for result in results]
                if all(value is None for value in values):
                    return Verdict("returns-nothing")
                return Verdict("received") if form_only else self._compare(values)
        return BLANK

    def _compare(self, results: list[Any]) -> Verdict:
        for label, function in [(None, self._task.reference), *self._task.mistakes.items()]:
            if label not in self._keys:
                self._keys[label] = [_key(function(*call)) for call in self._calls]
            pairs = zip(self._keys[label], results, strict=True)
            if all(key.compare(result).credit for key, result in pairs):
                return RIGHT if label is None else Verdict("mistake", mistake=label)
        return Verdict("wrong-results")


def _key(result: Any) -> Key:
    """An iterative method may be a little off, even in an entry that happens to be near 0."""
    slack = 1e-3 * float(np.abs(result).max())
    if np.ndim(result):
        return Vector(np.asarray(result).tolist(), slack=slack)
    return Number(float(result), slack=slack)
