"""A policy as users write it: an action for each state."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.errors import Fault, InputError, Path, path_text, quote
from math_ai_agents.inputs.limits import MAX_FAULTS_OF_A_KIND
from math_ai_agents.inputs.named import Named
from math_ai_agents.inputs.validation import is_list
from math_ai_agents.models.arrays import Ints
from math_ai_agents.models.mdp import MDP


def policy_schema(description: str) -> schema.Schema:
    action = {"$ref": "#/$defs/item"}
    entry = {"anyOf": [action, {"type": "null"}, {"type": "array", "items": action}]}
    by_state = {"type": ["array", "object"], "items": entry, "additionalProperties": entry}
    forms = (
        " Write a list in state order, an object keyed by state, or one action for all. Terminal "
        "states, and by name any with a single action, may be left out. Of tied actions, as in a "
        "report's policy, the first is taken."
    )
    return schema.bulk({"anyOf": [action, by_state]}, description + forms, "actions, by state")


def read_policy(value: Any, path: Path, named: Named[MDP]) -> Ints:
    """The choice that each state makes, or -1 if it is terminal."""
    mdp, states = named.model, named.states
    forced = np.diff(mdp.first_choice) == 1
    faults: list[Fault] = []
    if isinstance(value, dict) or is_list(value):
        wanted = _wanted(value, path, named, faults)
    else:
        wanted = np.where(forced | mdp.terminal, -1, named.actions.find(value, path))
    policy = np.where(forced & (wanted < 0), mdp.first_choice[:-1], -1)
    matches = np.flatnonzero(mdp.action == wanted[mdp.state])
    policy[mdp.state[matches]] = matches
    for state in (
        () if faults else np.flatnonzero((policy < 0) & ~mdp.terminal)[:MAX_FAULTS_OF_A_KIND]
    ):
        action = "no action" if wanted[state] < 0 else quote(named.actions.item(wanted[state]))
        offered = mdp.action[mdp.choices(int(state))][:7]
        remedy = f"That state offers {quote([named.actions.item(a) for a in offered])}."
        found = f"gives {action} for the state {quote(states.item(state))}"
        faults.append(Fault(path_text(path), found, remedy))
    if faults:
        raise InputError(*faults)
    return policy


def _wanted(value: Any, path: Path, named: Named[MDP], faults: list[Fault]) -> Ints:
    """The action written for each state, or -1."""
    mdp, states = named.model, named.states
    keyed = isinstance(value, dict)
    if not keyed and len(value) not in (states.size, len(mdp.active)):
        remedy = f"Give one action for each of the {len(mdp.active)} states that are not terminal."
        raise InputError(Fault(path_text(path), f"has length {len(value)}", remedy))
    order = range(states.size) if len(value) == states.size else mdp.active
    entries: Iterable[tuple[Any, Any]] = value.items() if keyed else enumerate(value)
    wanted = np.full(states.size, -1)
    for key, entry in entries:
        action = next(iter(entry), None) if is_list(entry) else entry
        try:
            state = states.find(key, path) if keyed else order[key]
            if action is not None:
                wanted[state] = named.actions.find(action, (*path, key))
        except InputError as error:
            faults += error.faults
            if len(faults) == MAX_FAULTS_OF_A_KIND:
                break
    return wanted
