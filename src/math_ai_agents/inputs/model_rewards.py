"""A model's reward table, at whatever depth it is written, to one expected reward per row."""

import numpy as np

from math_ai_agents.inputs.probabilities import Rows
from math_ai_agents.inputs.tables import Table
from math_ai_agents.models.arrays import Bools, Floats, Ints


def expected_rewards(table: Table, moves: Rows, terminal: Bools) -> Floats:
    """The reward for each row of `moves`, which are the actions on offer in live states.

    `table` is action by state by next state, and its numbers may stop at any level.
    """
    table.check()
    n_states = len(terminal)
    reward = np.full(len(moves.ids), np.nan)
    for depth, (positions, values) in table.numbers.items():
        if not len(positions):
            continue
        if depth >= 2:
            _refuse_unused(table, depth, moves, terminal)
        if depth < 3:
            keys = (np.zeros_like(moves.ids), moves.ids // n_states, moves.ids)[depth]
            given = _look_up(positions, values, keys)
        else:
            given = _by_next_state(table, moves)
        reward = np.where(np.isnan(given), reward, given)
    remedy = "Give a reward for every action on offer. An absent reward is not taken to be 0."
    absent = moves.ids[np.isnan(reward) & ~np.isin(moves.ids, table.spoilt_rows)]
    table.refuse(2, absent, lambda _: ("is missing", remedy))
    table.check()
    return reward


def _by_next_state(table: Table, moves: Rows) -> Floats:
    positions, values = table.entries
    outcomes = moves.positions
    per_move = _look_up(positions, values, outcomes)
    written = moves.per_entry(np.isin(moves.ids, positions // moves.width))
    remedy = "This next state can be reached, so give its reward."
    table.refuse(3, outcomes[written & np.isnan(per_move)], lambda _: ("is missing", remedy))
    return moves.sums(moves.values * per_move)


def _refuse_unused(table: Table, depth: int, moves: Rows, terminal: Bools) -> None:
    positions, values = table.numbers[depth]
    row = positions // len(terminal) ** (depth - 2)
    ended = terminal[row % len(terminal)]
    paid = ended & (values != 0)
    remedy = "A terminal state is worth 0. Put this reward on the moves that lead into it."
    table.refuse(depth, positions[paid], lambda n: (f"found {values[paid][n]:.12g}", remedy))
    found = "is a reward for an action that has no transition row in this state"
    advice = "Add the row, or leave the reward out (in a list, write null)."
    table.refuse(2, np.unique(row[~ended & ~np.isin(row, moves.ids)]), lambda _: (found, advice))


def _look_up(positions: Ints, values: Floats, wanted: Ints) -> Floats:
    """The value at each wanted position, or NaN where there is none."""
    order = positions.argsort(kind="stable")
    nearest = order[np.searchsorted(positions[order], wanted).clip(max=len(order) - 1)]
    return np.where(positions[nearest] == wanted, values[nearest], np.nan)
