"""The `history` field: its schema, and its reading into indices."""

from typing import Any

import numpy as np

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.errors import (
    Fault,
    InputError,
    Path,
    path_text,
    quote,
    suggest,
    value_fault,
)
from math_ai_agents.inputs.limits import MAX_FAULTS_OF_A_KIND
from math_ai_agents.inputs.validation import is_list
from math_ai_agents.models.arrays import Ints
from math_ai_agents.solvers.filtering.tracking import NOTHING_SEEN

MAX_STEPS = 1_000_000

_KEYS = ("action", "observation")
_ACTION = schema.item("What was done. Leave it out if the model has only one action.")
_OBSERVATION = {
    "description": "What was seen after the move, or null if nothing was looked at.",
    "anyOf": [schema.item("Its name or index."), {"type": "null"}],
}
_ENTRY = schema.record({"action": _ACTION, "observation": _OBSERVATION}, ("observation",))
_PAIR = {"type": "array", "prefixItems": [_ACTION, _OBSERVATION], "minItems": 2, "maxItems": 2}

HISTORY = schema.bulk(
    {"type": "array", "items": {"anyOf": [_ENTRY, _PAIR, _OBSERVATION]}, "maxItems": MAX_STEPS},
    "What happened, oldest first: for each step {action, observation}, or the two as a list. An "
    "observation of null means that nothing was looked at. If the model has only one action, a "
    "list of the observations is enough.",
    "list of {action, observation}",
)


def read_history(value: Any, path: Path, actions: Axis, signals: Axis) -> Ints:
    """Two rows: the index of each step's action, and that of its observation."""
    if not is_list(value):
        remedy = f"Give a list of steps, such as [{_example(actions, signals)}]."
        raise InputError(value_fault(path, value, remedy))
    if len(value) > MAX_STEPS:
        remedy = f"The limit is {MAX_STEPS}. Run it in parts, each from the last one's belief."
        raise InputError(Fault(path_text(path), f"has {len(value)} steps", remedy))
    # A long history repeats a few entries, so each is checked once. The types keep 1 from True.
    known: dict[tuple[Any, ...], tuple[int, int]] = {}
    indices: list[int] = []
    faults: list[Fault] = []
    for position, entry in enumerate(value.tolist() if isinstance(value, np.ndarray) else value):
        try:
            if isinstance(entry, dict):
                key = (*entry.items(), *map(type, entry.values()))
            elif isinstance(entry, list | tuple):
                key = (list, *entry, *map(type, entry))
            else:
                key = (type(entry), entry)
            indices += known[key]
            continue
        except KeyError:
            pass
        except TypeError:  # it cannot be a key, so it is read each time
            key = ()
        try:
            known[key] = _read_entry(entry, (*path, position), actions, signals)
            indices += known[key]
        except InputError as error:
            faults += error.faults
            if len(faults) >= MAX_FAULTS_OF_A_KIND:
                break
    if faults:
        raise InputError(*faults)
    return np.array(indices, np.intp).reshape(-1, 2).T


def _read_entry(entry: Any, path: Path, actions: Axis, signals: Axis) -> tuple[int, int]:
    if is_list(entry) and len(entry) == 2:
        places: tuple[str | int, ...] = (0, 1)
    elif isinstance(entry, dict):
        places = _KEYS
        _check_keys(entry, path, actions)
    elif actions.size == 1 and not is_list(entry):
        return 0, NOTHING_SEEN if entry is None else signals.find(entry, path)
    else:
        remedy = f"Give the action and the observation, as in {_example(actions, signals)}."
        raise InputError(value_fault(path, entry, remedy))
    action, signal = 0, NOTHING_SEEN
    faults: list[Fault] = []
    try:
        if places != _KEYS or "action" in entry:
            action = actions.find(entry[places[0]], (*path, places[0]))
    except InputError as error:
        faults += error.faults
    try:
        if entry[places[1]] is not None:
            signal = signals.find(entry[places[1]], (*path, places[1]))
    except InputError as error:
        faults += error.faults
    if faults:
        raise InputError(*faults)
    return action, signal


def _example(actions: Axis, signals: Axis) -> str:
    return f'{{"action": {quote(actions.item(0))}, "observation": {quote(signals.item(0))}}}'


def _check_keys(entry: dict[Any, Any], path: Path, actions: Axis) -> None:
    if unknown := [key for key in entry if key not in _KEYS]:
        found = f"has the unknown key {quote(unknown[0])}"
        raise InputError(Fault(path_text(path), found, suggest(unknown[0], _KEYS)))
    if "observation" not in entry:
        remedy = "Say what was seen, or write null if nothing was looked at."
        raise InputError(Fault(path_text((*path, "observation")), "is missing", remedy))
    if "action" not in entry and actions.size > 1:
        remedy = f"Say which of the {actions.size} actions was taken."
        raise InputError(Fault(path_text((*path, "action")), "is missing", remedy))
