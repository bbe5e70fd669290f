"""Chapter 1's figure: the belief before and after, and where the posterior comes from."""

import numpy as np

from math_ai_agents.chapters.bayes_rule.solution import Solved
from math_ai_agents.report import panels
from math_ai_agents.report.panels import Panel
from math_ai_agents.report.selection import evenly_spaced, largest

_MOST_CURVES = 5
_MOST_POINTS = 40


def figure(solved: Solved) -> list[Panel]:
    problem = solved.problem
    beliefs = {"prior": problem.belief, "posterior": solved.posterior}
    shift = panels.bars("The belief before and after", problem.states, beliefs, "probability")
    if len(problem.readings) > 1:
        return [shift, _path(solved)]
    seen = problem.signals.label(problem.readings[0])
    title = f"Of {solved.population} cases, those that give {seen}"
    return [shift, panels.bars(title, problem.states, {"cases": solved.frequencies}, "cases")]


def _path(solved: Solved) -> Panel:
    problem, total = solved.problem, len(solved.problem.readings)
    counts = evenly_spaced(total + 1, _MOST_POINTS)
    shown = largest(np.maximum(solved.posterior, problem.belief), _MOST_CURVES)
    beliefs = np.array([solved.belief_after(n)[shown] for n in counts])
    curves = [
        panels.curve(problem.states.label(s), counts, beliefs[:, n], "markers")
        for n, s in enumerate(shown)
    ]
    some = f" ({_MOST_CURVES} likeliest states)" if problem.states.size > _MOST_CURVES else ""
    return panels.lines(f"Reading by reading{some}", "readings so far", "probability", curves)
