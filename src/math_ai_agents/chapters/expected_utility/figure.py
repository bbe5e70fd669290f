"""Chapter 2's figure: what each action is worth, and over which beliefs it is best."""

import numpy as np

from math_ai_agents.chapters.expected_utility.solution import Solved
from math_ai_agents.report import panels
from math_ai_agents.report.panels import Panel
from math_ai_agents.report.wording import number, with_units
from math_ai_agents.solvers.choice import decide_by_utility, moved

_MOST_CURVES = 7


def figure(solved: Solved) -> list[Panel]:
    problem, scale = solved.problem, solved.problem.scale
    series = {f"expected {scale.noun}": solved.expected_values}
    if not problem.neutral:
        series["certainty equivalent"] = solved.equivalents
    worth = panels.bars(
        "What each action is worth", problem.actions, series, with_units(scale.noun, scale.units)
    )
    return [worth, _sensitivity(solved)] if solved.stretches else [worth]


def _sensitivity(solved: Solved) -> Panel:
    problem, scale = solved.problem, solved.problem.scale
    state, found = max(solved.stretches.items(), key=lambda entry: len(entry[1]))
    turns = [stretch.end for stretch in found[:-1]]
    grid = np.unique([*np.linspace(0, 1, 2 if problem.neutral else 21), *turns[:_MOST_CURVES]])
    decisions = [
        decide_by_utility(moved(problem.belief, state, p), problem.gains, problem.utility)
        for p in grid
    ]
    values = scale.sign * np.array([decision.values for decision in decisions])
    ever_best = np.any([stretch.best for stretch in found], axis=0)
    shown = np.sort(np.lexsort((-solved.by_utility.values, ~ever_best))[:_MOST_CURVES])
    points = [("your belief", float(problem.belief[state]), solved.value)]
    for turn in turns[:3]:
        best = scale.sign * float(decisions[int(np.searchsorted(grid, turn))].value)
        points.append((f"break-even: {number(turn, 4)}", turn, best))
    some = (
        f" ({_MOST_CURVES} of {problem.actions.size} actions)"
        if problem.actions.size > _MOST_CURVES
        else ""
    )
    return panels.lines(
        f"How the choice depends on the belief{some}",
        f"P({problem.states.label(state)})",
        with_units(
            f"expected {scale.noun}" if problem.neutral else "certainty equivalent", scale.units
        ),
        [panels.curve(problem.actions.label(a), grid, values[:, a]) for a in shown],
        points=points,
    )
