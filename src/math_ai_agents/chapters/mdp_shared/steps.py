"""Tables and lines of working for an MDP. Values come in as the solvers give them, maximised."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from math_ai_agents.chapters.mdp_shared.answer import Answer
from math_ai_agents.chapters.mdp_shared.prose import actions_in, places
from math_ai_agents.inputs.named import Named
from math_ai_agents.models.arrays import Bools, Floats
from math_ai_agents.models.grid import Grid
from math_ai_agents.models.mdp import MDP
from math_ai_agents.report.steps import (
    MOST_COLUMNS,
    MOST_ROWS,
    Block,
    Step,
    cut_short,
    formula,
    step,
    table,
    working,
)
from math_ai_agents.report.wording import (
    MOST_TERMS,
    joined,
    number,
    sum_of_products,
    with_units,
)

MOST_LINES = 16


def inputs_step(named: Named[MDP], *more: Block | str | None) -> Step:
    mdp, states, scale = named.model, named.states, named.scale

    def row(choice: int) -> list[str | float]:
        targets, chances = mdp.outcomes(choice)
        pairs = zip(states.labels(targets[:MOST_TERMS]), chances, strict=False)
        moves = (f"{name}: {number(chance)}" for name, chance in pairs)
        return [
            states.label(mdp.state[choice]),
            named.actions.label(mdp.action[choice]),
            scale.sign * mdp.reward[choice],
            joined(moves, ", ", len(targets)),
        ]

    n_choices = len(mdp.state)
    return step(
        "The inputs",
        _map(named.classic.rows) if isinstance(named.classic, Grid) else None,
        table(
            "What each action does in each state",
            ["state", "action", with_units(scale.noun, scale.units), "next state: probability"],
            map(row, range(min(n_choices, MOST_LINES))),
            cut_short(row=n_choices - MOST_LINES),
        ),
        f"The discount is {number(mdp.discount)}."
        + (f" Terminal, and worth 0: {places(named, mdp.terminal)}." if mdp.terminal.any() else ""),
        *more,
    )


def _map(rows: Sequence[str]) -> Block:
    width = min(len(rows[0]), MOST_LINES)
    body = ([len(rows) - n, *row[:width]] for n, row in enumerate(rows[:MOST_ROWS]))
    note = cut_short(row=len(rows) - MOST_ROWS, column=len(rows[0]) - width)
    return table("The map", ["row", *map(str, range(1, width + 1))], body, note)


def backup_formula(named: Named[MDP], index: str) -> Block:
    best, noun = "min" if named.scale.minimize else "max", named.scale.noun
    return formula(
        rf"V_{index}(s) = \{best}_a Q_{index}(s, a), \qquad "
        rf"Q_{index}(s, a) = R(s, a) + \gamma \sum_{{s'}} P(s' \mid s, a)\, V_{{{index}-1}}(s')",
        f"V(state) = {best} over actions of [{noun} + discount × sum of P(next) × old V(next)]",
    )


def discounted_sum(named: Named[MDP], choice: int, terms: str) -> str:
    """`-1 + 0.9 × (terms)`."""
    mdp = named.model
    future = terms if mdp.discount == 1 else f"{number(mdp.discount)} × ({terms})"
    return f"{number(named.scale.sign * mdp.reward[choice])} + {future}"


def q_line(named: Named[MDP], choice: int, values: Floats) -> tuple[str, float]:
    """`Q(1, a) = -1 + 0.2 × (-10) + 0.8 × (-20) = -19`, and that Q-value with the user's sign."""
    mdp, sign = named.model, named.scale.sign
    targets, chances = mdp.outcomes(choice)
    later = sign * values[targets]
    with np.errstate(invalid="ignore"):
        q = float(sign * mdp.reward[choice] + mdp.discount * (chances @ later))
    working_out = discounted_sum(named, choice, sum_of_products(chances, later))
    return f"{q_name(named, choice)} = {working_out} = {number(q)}", q


def q_name(named: Named[MDP], choice: int) -> str:
    state, action = named.model.state[choice], named.model.action[choice]
    return f"Q({named.states.label(state)}, {named.actions.label(action)})"


def backup_lines(named: Named[MDP], before: Floats, after: Floats) -> Block:
    """Every Q-value and the best of them, state by state."""
    mdp, best = named.model, "min" if named.scale.minimize else "max"
    states = mdp.active
    total = len(states) + len(mdp.state)
    if total > MOST_LINES:  # early on, most states look alike, and the best ones show the most
        top = states[np.argpartition(-after[states], min(MOST_LINES, len(states) - 1))[:MOST_LINES]]
        states = top[np.lexsort((top, -after[top]))]

    def lines() -> Iterator[str]:
        for state in states:
            choices, results = mdp.choices(state), []
            for choice in range(choices.start, choices.stop):
                line, q = q_line(named, choice, before)
                results.append(number(q))
                yield line
            value = number(named.scale.sign * after[state])
            options = f"{best}({', '.join(results)}) = " if len(results) > 1 else ""
            yield f"V({named.states.label(state)}) = {options}{value}"

    return working(lines(), total, MOST_LINES)


def shown_states(named: Named[MDP]) -> list[int]:
    """The states that a table or a chart of many sweeps follows."""
    active = named.model.active
    if len(active) <= MOST_COLUMNS:
        return list(active.tolist())
    spread = active[np.linspace(0, len(active) - 1, MOST_COLUMNS).astype(int)].tolist()
    if named.start is not None and (start := int(named.start.argmax())) in active:
        spread = [start, *(state for state in spread if state != start)]
    return list(spread[:MOST_COLUMNS])


def changing_states(named: Named[MDP], policies: Sequence[Bools]) -> list[int]:
    """The states that a table of policies follows: first those whose action changed last."""
    mdp = named.model
    if len(mdp.active) <= MOST_COLUMNS:
        return shown_states(named)
    states: list[int] = []
    for after, before in pairwise(reversed(policies)):
        states += np.unique(mdp.state[after != before])[:MOST_COLUMNS].tolist()
    return sorted(list(dict.fromkeys([*states, *shown_states(named)]))[:MOST_COLUMNS])


def table_rows(last: int) -> list[int]:
    """Of the sweeps from 1 to `last`, the first few and the last two."""
    return sorted({*range(1, min(last, MOST_ROWS) + 1), max(last - 1, 1), last})


def q_table(named: Named[MDP], caption: str, q: Floats, best: Bools, verdict: str) -> Block:
    """`q` has the user's sign. A dash stands for an action that is not on offer."""
    mdp, width = named.model, min(named.actions.size, MOST_COLUMNS)
    rows = []
    for state in mdp.active[:MOST_ROWS]:
        choices = mdp.choices(state)
        offered = dict(zip(mdp.action[choices].tolist(), q[choices], strict=True))
        cells = [offered.get(action, "-") for action in range(width)]
        rows.append([named.states.label(state), *cells, actions_in(named, best, state)])
    note = cut_short(row=len(mdp.active) - MOST_ROWS, column=named.actions.size - width)
    return table(caption, ["state", *named.actions.labels(range(width)), verdict], rows, note)


def policy_step(answer: Answer, lead: str) -> Step:
    caption = "Q-values: take the action (column) in the state (row), then collect those values"
    return step(
        "Read off the policy", lead, q_table(answer.named, caption, answer.q, answer.best, "best")
    )
