"""The key for "write this story as a model", which compares what two models mean."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations, product
from typing import Any

import numpy as np

from math_ai_agents.exercises.keys.choices import Options
from math_ai_agents.exercises.keys.key import RIGHT, Key, Verdict
from math_ai_agents.exercises.keys.meaning import Meaning, TooLarge
from math_ai_agents.inputs.errors import InputError

_FIELDS = (
    *("states", "actions", "observations", "belief", "start", "terminal", "transition"),
    *("observation", "reward", "action_rewards", "discount", "observation_cost", "objective"),
)


@dataclass(frozen=True)
class Model(Key):
    """Names may be the student's own and come in any order. A name from the story keeps its sense.

    Each table that is right earns a share of the points, and a single number half as much.

    Attributes:
        expected: The right model, in the notation of `analyze`.
        read: From that notation to the meaning.
        names: The story's names along each axis, in the order of `expected`.
    """

    expected: Mapping[str, Any]
    read: Callable[[Mapping[str, Any]], Meaning]
    names: Mapping[str, Options]
    mistakes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def expecting(self, value: Mapping[str, Any]) -> Model:
        return Model(value, self.read, self.names)

    def compare(self, answer: Any) -> Verdict:
        if isinstance(answer, dict) and isinstance(answer.get("model"), dict):
            answer = {**answer["model"], **{k: v for k, v in answer.items() if k != "model"}}
        if not isinstance(answer, dict) or "builtin" in answer:
            return Verdict("not-a-model")
        try:
            given = self.read(answer)
        except TooLarge:
            return Verdict("model-size")
        except InputError as error:
            return Verdict("invalid-model", details={"fields": _fields_at_fault(error)})
        if given.sizes != self._meaning.sizes:
            return Verdict("model-size")
        weights = {name: 2 if axes else 1 for name, (axes, _) in given.tables.items()}
        differing = min(
            (self._differences(given, order) for order in self._orders(given)),
            key=lambda names: sum(weights[name] for name in names),
        )
        if not differing:
            return RIGHT
        credit = 1 - sum(weights[name] for name in differing) / sum(weights.values())
        return Verdict("model-differs", credit, details={"fields": ", ".join(differing)})

    @cached_property
    def _meaning(self) -> Meaning:
        return self.read(self.expected)

    def _orders(self, given: Meaning) -> Iterator[dict[str, Sequence[int]]]:
        """Every way to line up the student's items with ours."""
        each_axis = []
        for axis, theirs in given.names.items():
            ours = self._meaning.names[axis]
            meant = [self.names[axis].find(name) for name in theirs]
            pinned = {n: ours.index(name) for n, name in enumerate(meant) if name in ours}
            orders = list(permutations(range(len(ours))))
            kept = [order for order in orders if all(order[at] == n for n, at in pinned.items())]
            each_axis.append(kept or orders)
        return (dict(zip(given.names, each, strict=True)) for each in product(*each_axis))

    def _differences(self, given: Meaning, order: Mapping[str, Sequence[int]]) -> list[str]:
        return [
            name
            for name, (axes, table) in given.tables.items()
            if not np.allclose(
                table[np.ix_(*(order[axis] for axis in axes))],
                self._meaning.tables[name][1],
                rtol=1e-4,
                atol=1e-5,
            )
        ]


def _fields_at_fault(error: InputError) -> str:
    """Only the notation's own words, so that feedback never repeats a student's text."""
    heads = {
        fault.path.removeprefix("model.").split(".")[0].split("[")[0] for fault in error.faults
    }
    return ", ".join([name for name in _FIELDS if name in heads] or ["{...}"])
