"""Chapter 3's figure: the chain as a graph, and its distribution over time."""

import numpy as np

from math_ai_agents.chapters.markov_chains.solution import Solved
from math_ai_agents.models.arrays import dense
from math_ai_agents.report import panels
from math_ai_agents.report.panels import MOST_VERTICES, SHADES, Panel
from math_ai_agents.report.selection import largest
from math_ai_agents.report.wording import counted, number

_MOST_CURVES = 6
_MOST_ARROWS = 90


def figure(solved: Solved) -> list[Panel]:
    problem = solved.problem
    series = {
        "start": problem.belief,
        f"after {counted(problem.steps, 'step')}": solved.distribution,
        "long run": solved.long_run,
    }
    bars = panels.bars("Where the process is", problem.states, series, "probability")
    graph, curves = _graph(solved), _over_time(solved)
    if graph is None:
        return [curves | {"title": f"{curves['title']}. The graph is too large to draw."}, bars]
    return [graph, curves, bars]


def _graph(solved: Solved) -> Panel | None:
    """None if there are too many states or arrows to follow."""
    problem, classes = solved.problem, solved.chain.classes
    if problem.states.size > MOST_VERTICES:
        return None
    transition = dense(problem.transition)
    if np.count_nonzero(transition) > _MOST_ARROWS:
        return None
    shades = dict.fromkeys(solved.closed.tolist(), "grey")
    key = {"start": "start", "box": "target", "white": "transient", "grey": "closed class"}
    if len(shades) <= len(SHADES):
        shades = dict(zip(shades, SHADES, strict=False))
        for label, shade in shades.items():
            rhythm = f", period {classes.period[label]}" * int(classes.period[label] > 1)
            key[shade] = f"class {label + 1}: closed{rhythm}"
    vertices = [
        panels.vertex(
            problem.states.label(state),
            "box" if state in solved.arrival.targets else "oval",
            shades.get(label, "white"),
            start=problem.belief[state] == 1,
        )
        for state, label in enumerate(classes.label.tolist())
    ]
    edges = [
        panels.edge(int(source), int(target), number(transition[source, target], 3))
        for source, target in np.argwhere(transition)
    ]
    return panels.graph("The chain, with the chance of each step", vertices, edges, key)


def _over_time(solved: Solved) -> Panel:
    states, history = solved.problem.states, solved.history
    shown = largest(history.max(axis=0), _MOST_CURVES)
    title = "The distribution over time"
    if len(history) <= solved.problem.steps:
        title = f"The first {len(history) - 1} steps"
    if states.size > _MOST_CURVES:
        title += f" (likeliest {_MOST_CURVES} of {states.size} states)"
    times = np.arange(len(history))
    curves = [
        panels.curve(
            states.label(s), times, history[:, s], "markers" if len(times) < 25 else "line"
        )
        for s in shown
    ]
    return panels.lines(title, "step", "probability", curves, zero_line=True)
