"""What the .pomdp grammar cannot hold travels in comments, which other programs skip.

# maa states: ["left door", "right door"]
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from math_ai_agents.inputs.axis import read_names
from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.inputs.json_text import parse_json
from math_ai_agents.inputs.pomdp_grammar import Preamble

_NOTE = re.compile(r"# maa (states|actions|observations|units|terminal|not offered):(.*)")


def note(key: str, value: object) -> str:
    return f"# maa {key}: {json.dumps(value, ensure_ascii=False)}"


def read_notes(text: str, name: str, preamble: Preamble) -> Mapping[str, Any]:
    """Names and units; terminal states as indices; and actions not offered as [action, state]."""
    notes: dict[str, Any] = {}
    for match in _NOTE.finditer(text):
        key, value = match.groups()
        with suppress(InputError):
            if key not in notes and _fits(key, parsed := parse_json(value), preamble):
                notes[key] = parsed
                continue
        line = text.count("\n", 0, match.start()) + 1
        found = f"the comment on `{key}` is damaged, repeated or does not fit the model"
        raise InputError(Fault(f"{name}, line {line}", found, "Mend it, or delete the line."))
    return notes


def _fits(key: str, value: Any, preamble: Preamble) -> bool:
    def indices(values: Any, count: int) -> bool:
        return all(type(index) is int and 0 <= index < count for index in values)

    if key == "units":
        return isinstance(value, str)
    if not isinstance(value, list):
        return False
    if key == "terminal":
        return indices(value, preamble.states.count)
    if key == "not offered":
        return (
            all(isinstance(pair, list) and len(pair) == 2 for pair in value)
            and indices((action for action, _ in value), preamble.actions.count)
            and indices((state for _, state in value), preamble.states.count)
        )
    items = getattr(preamble, key)
    return items is not None and len(read_names(value, (key,))) == items.count
