"""Panels that show an MDP's values and policy."""

from collections.abc import Sequence
from math import ceil, floor, log10

import numpy as np

from math_ai_agents.chapters.mdp_shared.answer import Answer
from math_ai_agents.chapters.mdp_shared.prose import actions_in, place
from math_ai_agents.chapters.mdp_shared.steps import changing_states, shown_states
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.named import Named
from math_ai_agents.models.arrays import Bools, Floats
from math_ai_agents.models.grid import EXIT, FLOOR, START, WALL, Grid, symbols_of
from math_ai_agents.models.mdp import MDP
from math_ai_agents.report.panels import MOST_BARS, Panel, bars, curve, heat_map, lines
from math_ai_agents.report.selection import evenly_spaced
from math_ai_agents.report.steps import MOST_ROWS
from math_ai_agents.report.wording import number, with_units

MOST_SQUARES = 40  # along each side of a drawn grid
MOST_CURVES = 6
MOST_POINTS = 200
MOST_POLICIES = 6
LONGEST_NARROW_TEXT = 20  # characters, in a table of policies that shares its row


def value_label(named: Named[MDP]) -> str:
    return with_units("expected cost" if named.scale.minimize else "value", named.scale.units)


def answer_panel(answer: Answer, title: str) -> Panel:
    """A heat map with arrows for a grid, and otherwise a bar for each state."""
    named = answer.named
    if isinstance(named.classic, Grid):
        return _grid_panel(answer, named.classic, title)
    states, values = named.states, answer.values
    if len(active := named.model.active) <= MOST_BARS:
        labels = [f"{place(named, s)}: {actions_in(named, answer.best, s)}" for s in active]
        panel = bars(title, Axis("states", labels), {"value": values[active]}, value_label(named))
        return panel | {"category_label": "state: action", "wide": len(active) > MOST_ROWS}
    return bars(title, states, {"value": values}, value_label(named)) | {"wide": True}


def _grid_panel(answer: Answer, grid: Grid, title: str) -> Panel:
    mdp, height, width = grid.mdp, len(grid.rows), len(grid.rows[0])
    symbols = symbols_of(grid.rows)
    is_open = symbols != WALL
    state = np.where(is_open, is_open.cumsum().reshape(height, width) - 1, -1)
    down, across = ceil(height / MOST_SQUARES), ceil(width / MOST_SQUARES)
    if max(down, across) > 1:
        title += f" (one square in {down * across} is shown)"
    state, symbols = state[::down, ::across], symbols[::down, ::across]
    moves = answer.best & (mdp.action != EXIT)
    arrows = np.bincount(mdp.state[moves], 2 ** mdp.action[moves], mdp.n_states).astype(int)
    values = np.where(state < 0, np.nan, answer.values[state])
    exits = mdp.action[mdp.first_choice[state.clip(0)]] == EXIT
    marks = np.where(symbols == START, "start", np.where(exits, "exit", symbols))
    largest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    decimals = min(3 - floor(log10(largest)), 200)
    texts = [
        [
            "" if mark == WALL else f"{'' if mark == FLOOR else mark}\n{number(value, 3)}"
            for mark, value in zip(*row, strict=True)
        ]
        for row in zip(
            np.where(state < 0, WALL, marks).tolist(), values.round(decimals), strict=True
        )
    ]
    return heat_map(
        title,
        values,
        ("row", [str(row) for row in range(height, 0, -down)]),
        ("column", [str(column) for column in range(1, width + 1, across)]),
        value_label(answer.named),
        texts=texts,
        arrows=np.where(state < 0, 0, arrows[state]),
    )


def history_panel(
    named: Named[MDP], title: str, x_label: str, x: Sequence[int], values: Floats
) -> Panel:
    """`values` has the user's sign, a row for each x, and a column for each shown state."""
    states, kept = shown_states(named), thinned(len(x))
    picked = evenly_spaced(len(states), MOST_CURVES)
    curves = [
        curve(
            place(named, states[n]),
            np.asarray(x)[kept],
            [float(f"{value:.8g}") for value in values[kept, n]],  # no axis should magnify noise
            "markers" if len(x) <= 25 else "line",
        )
        for n in picked
    ]
    return lines(_some_states(named, title, len(picked)), x_label, value_label(named), curves)


def policies_panel(
    named: Named[MDP],
    title: str,
    columns: tuple[str, list[str]],
    policies: Sequence[Bools],
    values: Sequence[Floats],
) -> Panel:
    """A column for each policy, given as marked choices, and its values with the user's sign."""
    states = changing_states(named, policies)
    cells = np.array([column[states] for column in values]).T

    def text(state: int, policy: Bools, value: float) -> str:
        marks = policy[named.model.choices(state)]
        actions = "any" if len(marks) > 2 and marks.all() else actions_in(named, policy, state)
        return actions if np.isfinite(value) else f"{actions} ({number(value)})"

    texts = [
        [text(state, policy, value) for policy, value in zip(policies, row, strict=True)]
        for state, row in zip(states, cells, strict=True)
    ]
    rows = "state", named.states.labels(states)
    title = _some_states(named, title, len(states))
    label = with_units("cost" if named.scale.minimize else "value", named.scale.units)
    panel = heat_map(title, cells, rows, columns, label, texts=texts)
    longest = max(map(len, [*rows[1], *(cell for row in texts for cell in row)]))
    return panel | {"wide": panel["wide"] or longest > LONGEST_NARROW_TEXT}


def _some_states(named: Named[MDP], title: str, shown: int) -> str:
    total = len(named.model.active)
    return f"{title} ({shown} of {total} states)" if shown < total else title


def thinned(count: int) -> list[int]:
    """Positions enough for a smooth curve: all of the first ones, then evenly spaced."""
    spaced = evenly_spaced(count, MOST_POINTS // 2)
    return list(np.union1d(np.arange(min(count, MOST_POINTS // 2)), spaced).tolist())
