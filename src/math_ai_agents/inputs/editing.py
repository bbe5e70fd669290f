"""Change inputs by path, as `--set`, sliders and sweeps do."""

import json
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.errors import Fault, InputError, Path, path_text, quote
from math_ai_agents.inputs.numbers import NotANumberError, to_number
from math_ai_agents.inputs.schema import Schema, resolve
from math_ai_agents.inputs.validation import is_list

_STEP = re.compile(r'\[(\d{1,9}|"(?:[^"\\\x00-\x1f]|\\["\\])*")\]|(?:^|\.)([^.[\]]+)')


def parse_path(text: str) -> Path:
    """Read `model.reward.listen[0]`. A name that holds a dot goes in brackets: `belief["v1.2"]`."""
    steps = list(_STEP.finditer(text))
    if not steps or "".join(step[0] for step in steps) != text:
        remedy = "Write a path such as observation_cost, model.discount, belief[0] or belief.good."
        raise InputError(Fault(quote(text), "is not a path", remedy))
    return tuple(json.loads(step[1]) if step[1] else step[2] for step in steps)


def edit(inputs: dict[str, Any], schema: Schema, changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of the inputs with a new value at each path. What is not changed is shared.

    When single probabilities are set, the rest of their row is rescaled to keep its sum at 1.
    """
    editor = _Editor(inputs)
    for text, value in changes.items():
        editor.put(parse_path(text), value, schema)
    for row, pinned in editor.rows.values():
        _rebalance(row, pinned)
    return editor.result


class _Editor:
    def __init__(self, inputs: dict[str, Any]) -> None:
        self.result = dict(inputs)
        self.rows: dict[int, tuple[Any, set[str | int]]] = {}
        self._copies: dict[int, Any] = {}

    def put(self, path: Path, value: Any, schema: Schema) -> None:
        """Walk down the records to a field, then along the axes of the table that it may hold."""
        node: Any = self.result
        axes: list[Axis] = []
        for depth, step in enumerate(path):
            axis = axes.pop(0) if axes else None
            key = _key(node, step, axis, path[: depth + 1])
            if axis is None:
                fields = resolve(schema, node).get("properties", {})
                schema = fields.get(key, {}) if isinstance(node, dict) else schema.get("items", {})
                axes = [self._axis(name, node) for name in schema.get("_axes", ())]
            if depth < len(path) - 1:
                node = self._open(node, key, axes, schema, path[: depth + 1])
        node[key] = value
        if axis is not None and not axes and schema.get("_sums_to_one"):
            if isinstance(node, dict) and axis.size == 2:  # the other entry is the only way to 1
                node.update({name: 0 for name in axis.index if name not in node})
            self.rows.setdefault(id(node), (node, set()))[1].add(key)

    def _axis(self, field: str, record: dict[str, Any]) -> Axis:
        for holder in (record, self.result, self.result.get("model")):
            if isinstance(holder, dict) and is_list(holder.get(field)):
                return Axis(field, [str(name) for name in holder[field]])
        return Axis(field)

    def _open(self, node: Any, key: str | int, axes: list[Axis], schema: Schema, path: Path) -> Any:
        """Replace a child by a copy that is ours to change, and return the copy."""
        child: Any = node.get(key) if isinstance(node, dict) else node[key]
        if id(child) in self._copies:
            return child
        if isinstance(child, dict):
            copy: Any = dict(child)
        elif is_list(child):
            copy = list(child)
        elif child is not None and axes and axes[0].size and not schema.get("_sums_to_one"):
            copy = [child] * axes[0].size  # one number stood for the whole row
        else:
            found = "is absent" if child is None else f"is {quote(child)}, which has no parts"
            raise InputError(Fault(path_text(path), found, "Set the whole of it instead."))
        node[key] = self._copies[id(copy)] = copy
        return copy


def _key(node: Any, step: str | int, axis: Axis | None, path: Path) -> str | int:
    """How `node` is indexed for this step: objects by name and lists by position."""
    if axis is not None and axis.names is not None:
        index = axis.find(step, path)
        step = axis.names[index] if isinstance(node, dict) else index
    if isinstance(node, dict):
        return str(step)
    if isinstance(step, str) and step.isdecimal() and len(step) < 10:
        step = int(step)
    if isinstance(step, str) or step >= len(node):
        remedy = f"Pick an entry of the list with [0] to [{len(node) - 1}]."
        raise InputError(Fault(path_text(path), "does not exist", remedy))
    return step


def _rebalance(row: Any, pinned: set[str | int]) -> None:
    keys = list(row) if isinstance(row, dict) else list(range(len(row)))
    others = [key for key in keys if key not in pinned]
    try:
        left = 1 - sum(to_number(row[key]) for key in pinned)
        weights = np.array([to_number(row[key]) for key in others])
    except NotANumberError:
        return  # reading the row will say what is wrong with it
    if weights.sum() <= 0:
        weights = np.ones(len(others))
    for key, weight in zip(others, weights / max(weights.sum(), 1e-300), strict=True):
        row[key] = float(min(max(left, 0), 1) * weight)
