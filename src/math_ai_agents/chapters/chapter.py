"""What a chapter is made of, and what it hands back."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.schema import Schema, resolve
from math_ai_agents.inputs.validation import Validator
from math_ai_agents.report.panels import Panel
from math_ai_agents.report.steps import Step


class Metric:
    """What a metric means, and the axes that it runs along, such as "states"."""

    def __init__(self, description: str, *axes: str) -> None:
        self.description, self.axes = description, axes


class Prose[Solved](Protocol):
    """What a chapter's `prose.py` provides."""

    def interpretation(self, solved: Solved, /) -> str: ...

    def assumptions(self, solved: Solved, /) -> Sequence[str]: ...

    def limitations(self, solved: Solved, /) -> Sequence[str]: ...


@dataclass(frozen=True)
class Findings[Solved]:
    """A solved problem, and the functions that tell of it. A brief sweep calls only some of them.

    Metrics and panels may still hold NumPy values.
    """

    solved: Solved
    metrics: Callable[[Solved], Mapping[str, Any]]
    steps: Callable[[Solved], Iterable[Step]]
    prose: Prose[Solved]
    figure: Callable[[Solved], Iterable[Panel]]
    axes: Sequence[Axis]
    units: str = ""


@dataclass(frozen=True)
class Chapter:
    number: int
    method: str
    question: str
    schema: Schema
    metrics: Mapping[str, Metric]
    run: Callable[[Fields], Findings[Any]]

    @cached_property
    def validator(self) -> Validator:
        return Validator(self.schema)

    @property
    def model_kind(self) -> str | None:
        """Either "POMDP" or "MDP" if the chapter takes a `model`."""
        if (model := self.schema["properties"].get("model")) is None:
            return None
        return "POMDP" if "observation" in resolve(model, {})["properties"] else "MDP"

    @cached_property
    def cases(self) -> dict[str, dict[str, Any]]:
        """Each case's `story` and `inputs`, from the chapter's `cases.json`."""
        file = Path(__file__).parent / self.method.replace("-", "_") / "cases.json"
        return dict(json.loads(file.read_bytes()))
