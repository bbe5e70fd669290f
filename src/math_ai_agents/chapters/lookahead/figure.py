"""Chapter 11's figure: how the return builds up, the rival policies, the wait, and the graph."""

from collections.abc import Iterator

import numpy as np

from math_ai_agents.chapters.lookahead.metrics import margin
from math_ai_agents.chapters.lookahead.problem import Problem
from math_ai_agents.chapters.lookahead.solution import Solved
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.models.arrays import Ints, dense
from math_ai_agents.report import panels
from math_ai_agents.report.panels import Panel, curve
from math_ai_agents.report.wording import number, with_units
from math_ai_agents.solvers.policies.controllers import Controller, node_leads

_MOST_POINTS = 400
_TOO_SMALL_TO_SEE = 1e-3
_MOST_NODES, _MOST_ARROWS = 9, 24


def figure(solved: Solved) -> Iterator[Panel]:
    problem, own = solved.problem, solved.own
    yield _course(solved)
    if len(solved.table) > 1:
        yield _comparison(solved)
    if problem.listens and own.listens:
        yield _wait(solved)
    graph = own.exact and own.exact.controller
    if (
        graph
        and graph.closed
        and len(graph) <= _MOST_NODES
        and graph.successors.size <= _MOST_ARROWS
    ):
        yield _graph(problem, graph)


def _times(last: int) -> Ints:
    """0 to `last`, thinned out if there are more than a plot can show."""
    return np.append(np.arange(0, last, 1 + last // _MOST_POINTS), last)


def _label(problem: Problem) -> str:
    return with_units(f"discounted total {problem.scale.noun}", problem.scale.units)


def _course(solved: Solved) -> Panel:
    problem, own, times = solved.problem, solved.own, _times(solved.problem.steps)
    mean = problem.scale.sign * np.append(0, own.record.returns)[times]
    spread, band = np.append(0, own.record.spreads)[times], "± one standard deviation"
    curves = [curve("expected" if own.exact else "average of the runs", times, mean)]
    if spread.any():
        curves += [curve(band, times, mean + side * spread, "faint") for side in (1, -1)]
    title = f"The return of {own.agent.name}" + ("" if own.exact else " (simulated)")
    return panels.lines(title, "steps played", _label(problem), curves, zero_line=True)


def _comparison(solved: Solved) -> Panel:
    problem, table = solved.problem, solved.table
    names = [
        trial.agent.name + ("" if (half := margin(trial)) is None else f", ± {number(half, 2)}")
        for trial in table
    ]
    means = [problem.scale.sign * trial.mean for trial in table]
    title = "The policies compared" + ("" if all(t.exact for t in table) else " (± if simulated)")
    return panels.bars(title, Axis("policy", names), {"return": means}, _label(problem))


def _wait(solved: Solved) -> Panel:
    own = solved.own
    visible = int(np.count_nonzero(own.record.first_listens > _TOO_SMALL_TO_SEE))
    times = _times(min(solved.problem.cap, visible + 2))
    return panels.lines(
        "The wait for the first opening" + ("" if own.exact else " (simulated)"),
        "listens",
        "chance of at least so many",
        [curve("", times, np.append(1, own.record.first_listens)[times], "markers")],
        zero_line=True,
    )


def _graph(problem: Problem, controller: Controller) -> Panel:
    title, notes = "The policy as a graph", [f"node {node}" for node in range(len(controller))]
    if controller.beliefs is not None and problem.play.live.sum() == 2:
        state = int(problem.play.live.argmax())
        title += f", with P({problem.named.states.label(state)}) at each node"
        notes = [number(chance, 3) for chance in dense(controller.beliefs)[:, state].tolist()]
    elif problem.kind == "lead":
        notes = [f"lead {lead}" for lead in node_leads(problem.reach).tolist()]
    vertices, edges, live = [], [], problem.play.live.astype(float)
    for node, action in enumerate(controller.actions.tolist()):
        opens = problem.listens and not problem.play.listening[action]
        label = f"{problem.actions.label(action)}\n{notes[node]}"
        vertices.append(panels.vertex(label, "box" if opens else "oval", start=node == 0))
        arrows = controller.successors[node].tolist()
        if not (live @ problem.pomdp.transition[action]) @ live:
            continue  # the action ends play
        targets = sorted(set(arrows) - {-1})
        for target in targets:
            seen = [
                problem.named.observations.label(o)
                for o, each in enumerate(arrows)
                if each == target
            ]
            edges.append(panels.edge(node, target, ", ".join(seen) * (len(targets) > 1)))
    key = {"oval": "only gathers information", "box": "acts"} if problem.listens else {}
    return panels.graph(title, vertices, edges, {"start": "start"} | key)
