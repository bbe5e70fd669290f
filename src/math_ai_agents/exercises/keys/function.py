"""The key for "write this function"."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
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
        self.inputs = [pack(arguments) for arguments in self._calls]

    @cached_property
    def _keys(self) -> dict[str | None, list[Key]]:
        functions: dict[str | None, Callable[..., Any]] = {None: self._task.reference}
        functions.update(self._task.mistakes.items())
        return {
            label: [_key(function(*call)) for call in self._calls]
            for label, function in functions.items()
        }

    def judge(self, data: object) -> Verdict:
        match data:
            case {"forwarded": True}:
                return Verdict("forwarded")
            case {"raised": str(error)} if error in ERRORS:
                unwritten = error == "NotImplementedError"
                return BLANK if unwritten else Verdict("raised", details={"error": error})
            case {"results": list(results)} if len(results) == CALLS:
                return self._compare([decode(result) for result in results])
        return BLANK

    def _compare(self, results: list[Any]) -> Verdict:
        if all(result is None for result in results):
            return Verdict("returns-nothing")
        for label, keys in self._keys.items():
            if all(key.compare(each).credit for key, each in zip(keys, results, strict=True)):
                return RIGHT if label is None else Verdict("mistake", mistake=label)
        return Verdict("wrong-results")


def _key(result: Any) -> Key:
    return Vector(np.asarray(result).tolist()) if np.ndim(result) else Number(float(result))
