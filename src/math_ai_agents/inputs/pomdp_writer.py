"""Write a model in Cassandra's .pomdp format, keeping to what pomdp-solve can read."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array, eye_array, vstack

from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.model import read_mdp, read_pomdp_model
from math_ai_agents.inputs.named import Named
from math_ai_agents.inputs.pomdp_notes import note
from math_ai_agents.inputs.pomdp_rules import MAX_ROWS
from math_ai_agents.models.arrays import Floats, Matrix, dense
from math_ai_agents.models.pomdp import POMDP
lazy from math_ai_agents.models.mdp import MDP

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_RESERVED = re.compile(
    "discount|values|states|actions|observations|reward|cost|start|include|exclude"
    "|uniform|identity|reset|T|O|R"
)
_WIDEST_MATRIX = 12  # columns


def model_text(fields: Fields, *, hidden: bool) -> str:
    """Check the `model` in `fields`, and give text from which `parse_pomdp` reads it back."""
    named = read_pomdp_model(fields) if hidden else read_mdp(fields)
    if not {"builtin", "discount"} & fields.values["model"].keys():
        remedy = "A .pomdp file needs one. Add it, or use --set model.discount=0.95."
        raise InputError(Fault("model.discount", "is missing", remedy))
    return "\n".join(_lines(named)) + "\n"


def _lines(named: Named[Any]) -> Iterator[str]:
    model, hidden = named.model, isinstance(named.model, POMDP)
    axes = [named.states, named.actions, *([named.observations] if hidden else [])]
    yield f"discount: {_number(model.discount)}"
    yield f"values: {named.scale.noun}"
    if named.scale.units:
        yield note("units", named.scale.units)
    words = []
    for axis in axes:
        names = _writable_names(axis)
        words.append(names or list(map(str, range(axis.size))))
        yield f"{axis.field}: {' '.join(names) if names else axis.size}"
        if axis.names and not names:
            yield note(axis.field, list(axis.names))
    states, actions = words[:2]
    if model.terminal.any():
        yield note("terminal", np.flatnonzero(model.terminal).tolist())
    start = named.start
    if start is None and model.terminal.any() and hidden:
        start = ~model.terminal / (~model.terminal).sum()  # another program would include them
    if start is not None:
        yield _start(start, states, hidden=hidden)
    if hidden:
        transition, reward = model.transition, model.reward
    else:
        transition, reward, not_offered = _every_action_everywhere(model, len(actions))
        if not_offered:
            yield "# Each [action, state] below is not on offer, and repeats an action that is."
            yield note("not offered", not_offered)
    for action, matrix in zip(actions, transition, strict=True):
        yield from _table(f"T: {action}", matrix, states, states)
    for action, matrix in zip(actions, model.observation if hidden else (), strict=hidden):
        yield from _table(f"O: {action}", matrix, states, words[2])
    yield ""
    outcomes = "* : *" if hidden else "*"
    for action, row in zip(actions, (named.scale.sign * reward).tolist(), strict=True):
        for state, value in (
            [("*", row[0])] if len(set(row)) == 1 else zip(states, row, strict=True)
        ):
            if value:
                yield f"R: {action} : {state} : {outcomes} {_number(value)}"


def _writable_names(axis: Axis) -> list[str]:
    names = list(axis.names or ())
    fit = all(map(_NAME.fullmatch, names)) and not any(map(_RESERVED.fullmatch, names))
    return names if fit else []


def _number(value: float) -> str:
    """The shortest text that gives the same float, with no exponent, which pomdp-solve lacks."""
    text = repr(float(value) + 0.0)
    return np.format_float_positional(value, trim="0") if "e" in text else text


def _start(belief: Floats, states: Sequence[str], *, hidden: bool) -> str:
    (possible,) = belief.nonzero()
    if len(possible) == 1:
        return f"start{' include' if hidden else ''}: {states[int(possible[0])]}"
    return f"start: {' '.join(map(_number, belief.tolist()))}"


def _table(head: str, matrix: Matrix, rows: Sequence[str], columns: Sequence[str]) -> Iterator[str]:
    """A narrow or nearly full matrix in full, and any other by its nonzero entries."""
    sparse = csr_array(matrix)
    yield ""
    if len(columns) <= _WIDEST_MATRIX or 4 * sparse.nnz > len(rows) * len(columns):
        yield head
        yield from (" ".join(map(_number, row.tolist())) for row in dense(matrix))
        return
    places, values = sparse.indices.tolist(), sparse.data.tolist()
    for row, (first, end) in zip(rows, pairwise(sparse.indptr.tolist()), strict=True):
        for entry in range(first, end):
            yield f"{head} : {row} : {columns[places[entry]]} {_number(values[entry])}"


def _every_action_everywhere(
    mdp: MDP, n_actions: int
) -> tuple[list[Matrix], Floats, list[list[int]]]:
    """The grammar's form of an MDP, in which every value is unchanged, and what was not offered.

    A terminal state stays put for nothing. An action that is not on offer repeats one that is.
    """
    if n_actions * mdp.n_states > MAX_ROWS:
        found = f"has {n_actions:,} actions in {mdp.n_states:,} states"
        remedy = f"A .pomdp file has a row for every pair, and may hold {MAX_ROWS:,}."
        raise InputError(Fault("model", found, remedy))
    rows = csr_array(vstack([mdp.transition, eye_array(mdp.n_states)], format="csr"))
    staying = len(mdp.state) + np.arange(mdp.n_states)
    choice = np.tile(np.where(mdp.terminal, staying, mdp.first_choice[:-1]), (n_actions, 1))
    choice[mdp.action, mdp.state] = np.arange(len(mdp.state))
    absent = np.tile(~mdp.terminal, (n_actions, 1))
    absent[mdp.action, mdp.state] = False
    reward = np.append(mdp.reward, np.zeros(mdp.n_states))[choice]
    return [rows[choices] for choices in choice], reward, np.argwhere(absent).tolist()
