"""The fields of the chapters that take a `model`. Spread them into the chapter's record."""

from collections.abc import Sequence
from typing import Any

from math_ai_agents.inputs import builtins, schema
from math_ai_agents.inputs.named import Builtin
from math_ai_agents.inputs.schema import Schema

_LABELS = {"states": schema.STATES, "actions": schema.ACTIONS, **schema.SCALE}
_HIDDEN_LABELS = {"observations": schema.OBSERVATIONS}
_DYNAMICS = {
    "transition": schema.probabilities(
        "transition[action][state][next] is the chance of moving to the next state. In an MDP, a "
        "state does not offer an action under which it has no row (in a list, write null).",
        "actions",
        "states",
        "states",
        gaps=True,
    ),
    "reward": schema.rewards(
        "reward[action][state], or reward[action][state][next] where it depends on the outcome. "
        "One number in place of a row applies to all of it.",
        "actions",
        "states",
        "states",
        gaps=True,
    )
    | {"_kind": "numbers, actions by states"},
    "discount": schema.fraction(
        "What a reward is worth one step later, from 0 to 1. Write 1 for no discount."
    ),
    "terminal": schema.items("The states in which everything ends. They are worth 0."),
    "start": schema.state_or_belief("The first state, or the chance of starting in each."),
}
_SENSOR = {
    "observation": schema.probabilities(
        "observation[action][next][observation] is the chance of that observation on arriving "
        "in the next state.",
        "actions",
        "states",
        "observations",
        gaps=True,
    )
}
_BELIEF = schema.state_or_belief(
    "Where the agent starts: the chance of each state, or one state. It overrides the model's "
    "`start`. With neither, all the states that are not terminal are equally likely."
)


def _fields(
    description: str,
    labels: dict[str, Schema],
    tables: dict[str, Schema],
    required: Sequence[str],
    classics: Sequence[Builtin[Any]],
) -> dict[str, Schema]:
    variants = {
        classic.name: schema.record(classic.parameters, classic.required)
        | {"description": classic.description}
        for classic in classics
    }
    written_out = schema.record(labels | tables, required)
    outside = {
        key: label | {"description": f"May stand here instead of at `model.{key}`.", "_alias": True}
        for key, label in labels.items()
    }
    model = schema.with_builtins(description, written_out, variants)
    return {"model": model, "belief": _BELIEF, **outside}


def mdp_fields() -> dict[str, Schema]:
    description = "A Markov decision process, written out or named by `builtin`."
    required = ("transition", "reward", "discount")
    return _fields(description, _LABELS, _DYNAMICS, required, builtins.MDPS)


def pomdp_fields(*, planning: bool = True) -> dict[str, Schema]:
    """Without `planning`, the model needs no reward and no discount."""
    description = "A process with hidden state, written out or named by `builtin`."
    required = ("transition", "observation", *(("reward", "discount") if planning else ()))
    labels, tables = _LABELS | _HIDDEN_LABELS, _DYNAMICS | _SENSOR
    return _fields(description, labels, tables, required, builtins.POMDPS)
