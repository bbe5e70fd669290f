"""What a chapter is made of, and what it hands back."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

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


@dataclass(frozen=True)
class Findings:
    """A chapter's part of the report. Metrics and panels may still hold NumPy values.

    Steps and panels may come as generators, which a brief sweep then never runs.
    """

    metrics: Mapping[str, Any]
    steps: Iterable[Step]
    interpretation: str
    assumptions: Sequence[str]
    limitations: Sequence[str]
    figure: Iterable[Panel]
    axes: Sequence[Axis]
    units: str = ""


@dataclass(frozen=True)
class Chapter:
    number: int
    method: str
    question: str
    schema: Schema
    metrics: Mapping[str, Metric]
    run: Callable[[Fields], Findings]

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
