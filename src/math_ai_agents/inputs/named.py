"""A checked model together with the words for its parts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields, Scale
from math_ai_agents.inputs.schema import Schema
from math_ai_agents.models.arrays import Floats


@dataclass(frozen=True, eq=False)
class Named[Model]:
    """`model` always holds rewards to maximise; `scale.sign` turns its values into the user's."""

    model: Model
    states: Axis
    actions: Axis
    observations: Axis = field(default_factory=lambda: Axis("observations"))
    start: Floats | None = None
    scale: Scale = field(default_factory=Scale)
    classic: object = None  # whatever else a built-in knows, such as a grid's layout


@dataclass(frozen=True)
class Builtin[Model]:
    """A classic problem that `{"builtin": name, ...}` stands for.

    `build` reads the parameters, calls `check()` and returns the model.
    """

    name: str
    description: str
    parameters: Mapping[str, Schema]
    build: Callable[[Fields], Named[Model]]
    required: tuple[str, ...] = ()
