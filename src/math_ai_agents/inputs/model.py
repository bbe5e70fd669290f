"""The `model` of a chapter's inputs, read into an MDP or a POMDP."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from math_ai_agents.inputs import builtins
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.errors import InputError, quote
from math_ai_agents.inputs.fields import Fields, Scale
from math_ai_agents.inputs.limits import MAX_DENSE_CELLS
from math_ai_agents.inputs.model_rewards import expected_rewards
from math_ai_agents.inputs.named import Builtin, Named
from math_ai_agents.inputs.probabilities import Rows, read_rows, require_rows
from math_ai_agents.inputs.tables import Table
from math_ai_agents.models.arrays import Bools, Floats, Matrix
from math_ai_agents.models.pomdp import POMDP
lazy from math_ai_agents.models.mdp import MDP

_AXES = ("states", "actions", "observations")


def read_mdp(fields: Fields) -> Named[MDP]:
    """Read `model` and `belief`, and raise all faults so far. Read independent fields first."""
    return _read(fields, builtins.MDPS, _written_mdp)


def read_pomdp_model(fields: Fields) -> Named[POMDP]:
    """As `read_mdp`, for a model with hidden state."""
    return _read(fields, builtins.POMDPS, _written_pomdp)


def start_belief(named: Named[Any], fields: Fields) -> Floats:
    """The belief that was given, or else the uniform one, which the report then mentions."""
    if named.start is not None:
        return named.start
    live: Bools = ~named.model.terminal
    which = "states" if live.all() else "states that are not terminal"
    fields.notes.append(f"No start was given, so all {which} are taken as equally likely.")
    return np.asarray(live / live.sum())


def _read[Model](
    fields: Fields,
    classics: Sequence[Builtin[Model]],
    written: Callable[[Fields, Fields, Scale], Named[Model]],
) -> Named[Model]:
    model = fields.section("model")
    if not model.values:
        fields.check()
    scale = Scale(
        _holder(fields, model, "units").text("units"),
        _holder(fields, model, "objective").choice("objective") == "minimize",
    )
    if "builtin" in model:
        for key in (*(key for key in _AXES if key in fields), *["objective"] * scale.minimize):
            fields.refuse(key, "cannot be changed for a built-in model", "Remove it.")
        fields.check()
        builtin = next(classic for classic in classics if classic.name == model.choice("builtin"))
        named = replace(builtin.build(model), scale=scale)
    else:
        named = written(fields, model, scale)
    belief = fields.state_or_belief("belief", named.states)
    fields.check()
    return named if belief is None else replace(named, start=belief)


def _holder(fields: Fields, model: Fields, key: str) -> Fields:
    """Names, units and the objective may stand inside the model or beside it."""
    if key in fields and key in model:
        fields.refuse(key, "stands both here and in the model", "Keep one of the two.")
    return model if key in model else fields


def _dynamics(
    model: Fields, states: Axis, actions: Axis, *, all_offered: bool
) -> tuple[Rows, Floats, Bools] | None:
    """The rows of the states that are not terminal, their expected rewards, and the terminals."""
    axes = (actions, states, states)

    def finish(table: Table) -> tuple[Table, Rows]:
        return table, read_rows(table, model.notes, complete=False)

    transition = model.table("transition", axes, finish, None)
    reward = model.table("reward", axes, lambda table: table, None)
    faults_before = len(model.faults)
    terminal = np.zeros(states.size, bool)
    terminal[model.items("terminal", states)] = True
    try:
        if transition is None or len(model.faults) > faults_before:
            model.faults.extend(reward.faults if reward else ())
            return None
        table, rows = transition
        rows = _live_rows(model, table, rows, terminal, all_offered=all_offered)
        rewards = expected_rewards(reward, rows, terminal) if reward else np.zeros(len(rows.ids))
    except InputError as error:
        model.faults.extend(error.faults)
        return None
    return rows, rewards, terminal


def _live_rows(
    model: Fields, table: Table, rows: Rows, terminal: Bools, *, all_offered: bool
) -> Rows:
    actions, states, _ = table.axes
    if terminal.all():
        raise model.error("terminal", "holds every state", "Leave at least one state to act in.")
    if all_offered:
        if actions.size * states.size > MAX_DENSE_CELLS:
            remedy = f"Actions times states may be at most {MAX_DENSE_CELLS}."
            raise model.error("transition", "is too large", remedy)
        require_rows(table, rows, np.flatnonzero(np.tile(~terminal, actions.size)))
    else:
        offered = rows.ids % states.size
        stuck = np.flatnonzero(~terminal & (np.bincount(offered, minlength=states.size) == 0))
        if len(stuck):
            found = f"has no row under any action for {quote([states.item(s) for s in stuck[:7]])}"
            remedy = 'Give such a state a row, or list it in "terminal".'
            raise model.error("transition", found, remedy)
        remedy = "Give probabilities that sum to 1, or null if the action is not on offer."
        positions, values = table.entries
        zeros = positions[values == 0] // states.size
        zeros = np.unique(zeros[~np.isin(zeros, rows.ids)])
        table.refuse(2, zeros[~terminal[zeros % states.size]], lambda _: ("sums to 0", remedy))
        table.check()
    state = rows.ids % states.size
    if (rows.per_entry(terminal[state]) & (rows.per_entry(state) != rows.columns)).any():
        model.notes.append("Nothing follows a terminal state, so the rows out of it are ignored.")
    return rows.only(~terminal[state])


def _written_mdp(fields: Fields, model: Fields, scale: Scale) -> Named[MDP]:
    states, actions = (_holder(fields, model, key).axis(key) for key in _AXES[:2])
    dynamics = _dynamics(model, states, actions, all_offered=False)
    discount, start = model.number("discount"), model.state_or_belief("start", states)
    if dynamics is None or fields.faults:
        raise _all_faults(fields, states)
    rows, reward, _ = dynamics
    action, state = np.divmod(rows.ids, states.size)
    order = state.argsort(kind="stable")
    mdp = MDP(
        state[order], action[order], rows.sparse()[order], scale.sign * reward[order], discount
    )
    if note := _not_offered(mdp, states, actions):
        fields.notes.append(note)
    return Named(mdp, states, actions, start=start, scale=scale)


def _not_offered(mdp: MDP, states: Axis, actions: Axis) -> str:
    offers = np.diff(mdp.first_choice)
    limited = np.flatnonzero((offers > 0) & (offers < actions.size))
    parts = []
    for state in limited[:10].tolist():
        offered = mdp.action[mdp.choices(state)]
        absent = np.setdiff1d(np.arange(actions.size), offered)
        more = f" and {len(absent) - 6} more" if len(absent) > 6 else ""
        parts.append(f"{', '.join(actions.labels(absent[:6]))}{more} in {states.label(state)}")
    if len(limited) > 10:
        parts.append(f"others in {len(limited) - 10} more states")
    return f"Not on offer, for want of a transition row: {'; '.join(parts)}." if parts else ""


def _written_pomdp(fields: Fields, model: Fields, scale: Scale) -> Named[POMDP]:
    states, actions, signals = (_holder(fields, model, key).axis(key) for key in _AXES)
    dynamics = _dynamics(model, states, actions, all_offered=True)

    def finish(table: Table) -> Rows:
        """Only the rows that can be reached are needed; the others tell nothing."""
        rows = read_rows(table, model.notes, complete=False)
        if dynamics is None:
            return rows
        moves, _, terminal = dynamics
        arrivals = moves.per_entry(moves.ids - moves.ids % states.size) + moves.columns
        require_rows(table, rows, np.unique(arrivals[~terminal[moves.columns]]))
        blank = np.setdiff1d(np.arange(actions.size * states.size), rows.ids)
        ended = terminal[blank % states.size]
        if (count := int(ended.sum())) * rows.width > MAX_DENSE_CELLS // 10:
            remedy = "They would each stand for all the observations alike. Write them out."
            raise model.error("observation", f"lacks {count} rows for terminal states", remedy)
        ends = blank[ended, None] * rows.width + np.arange(rows.width)
        return rows.adding(ends.ravel(), 1 / rows.width).adding(blank[~ended] * rows.width, 1.0)

    sensor = model.table("observation", (actions, states, signals), finish, None)
    discount = model.number("discount") if "discount" in model else 1.0
    start = model.state_or_belief("start", states)
    if dynamics is None or sensor is None or fields.faults:
        raise _all_faults(fields, states)
    rows, expected, terminal = dynamics
    reward = np.zeros((actions.size, states.size))
    reward.flat[rows.ids] = scale.sign * expected
    ends = np.flatnonzero(np.tile(terminal, actions.size))
    moves = rows.adding(ends * states.size + ends % states.size, 1.0)
    pomdp = POMDP(
        _per_action(moves, states), _per_action(sensor, states), reward, discount, terminal
    )
    return Named(pomdp, states, actions, signals, start, scale)


def _per_action(rows: Rows, states: Axis) -> tuple[Matrix, ...]:
    matrix = rows.matrix()
    return tuple(matrix[top : top + states.size] for top in range(0, len(rows.ids), states.size))


def _all_faults(fields: Fields, states: Axis) -> InputError:
    fields.state_or_belief("belief", states)
    return InputError(*fields.faults)
