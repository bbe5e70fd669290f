"""Chapter 10's figure: the envelope or the belief triangle, the course of the run, and the plan."""

from typing import Any, Literal

import numpy as np

from math_ai_agents.chapters.conditional_plans import plans as words
from math_ai_agents.chapters.conditional_plans.plan_graph import plan_graph
from math_ai_agents.chapters.conditional_plans.solution import Solved
from math_ai_agents.models.arrays import Floats
from math_ai_agents.report import panels
from math_ai_agents.report.panels import Panel, curve
from math_ai_agents.report.wording import counted, with_units
from math_ai_agents.solvers.exact.alpha_vectors import ValueFunction
from math_ai_agents.solvers.exact.linear_support import envelope_vertices
from math_ai_agents.solvers.exact.pruning import value_scale

_MOST_LINES = 40
_MOST_REGIONS = 1500


def figure(solved: Solved) -> list[Panel]:
    plans, n_live = solved.plans, len(solved.problem.live)
    if plans is None:
        return [_beliefs(solved) if solved.unknown else _action_values(solved)]
    regions = None
    if n_live == 2:
        regions = _envelope(solved, plans)
    elif n_live == 3 and len(plans) <= _MOST_REGIONS:
        regions = _triangle(solved, plans)
    if solved.horizon == 1 or solved.problem.pomdp.discount == 0:
        return [*filter(None, [regions]), _action_values(solved)]
    # The graph shades the actions in the order in which the first panel coloured them.
    regional = [action for action, _, _ in words.action_regions(solved.problem, plans)]
    graph = plan_graph(solved, regional or (plans.actions.tolist() if regions else []))
    return [regions or _action_values(solved), _course(solved), graph]


def _when(solved: Solved) -> str:
    if solved.horizon:
        return f"{counted(solved.horizon, 'step')} left"
    return "not converged" if solved.stopped else "no deadline"


def _value_label(solved: Solved) -> str:
    scale = solved.problem.named.scale
    return with_units(f"expected {scale.noun}", scale.units)


def _live_belief(solved: Solved) -> Floats | None:
    weights = solved.problem.belief[solved.problem.live]
    return weights / weights.sum() if weights.any() else None


def _beliefs(solved: Solved) -> Panel:
    states, belief = solved.problem.named.states, solved.problem.belief
    return panels.bars(
        "The belief (no plan was finished)", states, {"belief": belief}, "probability"
    )


def _action_values(solved: Solved) -> Panel:
    title = f"The value of each first action ({_when(solved)})"
    actions = solved.problem.named.actions
    return panels.bars(title, actions, {"value": solved.action_values}, _value_label(solved))


def _envelope(solved: Solved, plans: ValueFunction) -> Panel:
    problem, sign = solved.problem, solved.problem.named.scale.sign
    lines = plans.vectors[:, problem.live]
    spans = words.intervals(problem, plans.vectors) or ()
    pieces = sorted((span, plan) for plan, span in enumerate(spans) if span)
    x = np.array([span[0] for span, _ in pieces] + [1.0])
    on_top = lines[[plan for _, plan in pieces] + [pieces[-1][1]]]
    heights = on_top[:, 0] * (1 - x) + on_top[:, 1] * x

    # Steep lines are cut off a little below the envelope, or they would flatten it.
    floor = heights.min() - (0.6 * np.ptp(heights) or 1.0)
    curves: list[dict[str, Any]] = []
    for first, second in lines.tolist() if len(lines) <= _MOST_LINES else ():
        if max(first, second) > floor:
            cut = (floor - first) / (second - first) if min(first, second) < floor else 0.0
            ends = [cut if first < floor else 0.0, cut if second < floor else 1.0]
            label = "" if curves else "a plan"
            curves.append(curve(label, ends, sign * np.maximum((first, second), floor), "faint"))
    points = []
    if (belief := _live_belief(solved)) is not None:
        points.append(("your belief", float(belief[1]), sign * float((lines @ belief).max())))
    return panels.lines(
        f"The envelope of {counted(len(plans), 'plan')} ({_when(solved)})",
        words.x_label(problem),
        _value_label(solved),
        [*curves, curve("the best plan", x, sign * heights, "bold")],
        points=points,
        regions=[
            (problem.named.actions.label(action), start, end)
            for action, start, end in words.action_regions(problem, plans)[:_MOST_LINES]
        ],
    )


def _triangle(solved: Solved, plans: ValueFunction) -> Panel | None:
    problem = solved.problem
    vectors = plans.vectors[:, problem.live]
    vectors = vectors / value_scale(vectors).max()
    try:
        corners = envelope_vertices(vectors)
    except ArithmeticError:
        return None
    values = vectors @ corners.T
    regions = []
    for action, own in zip(plans.actions, values >= values.max(axis=0) - 1e-12, strict=True):
        if own.sum() > 2:
            around = corners[own] - corners[own].mean(axis=0)
            outline = corners[own][np.argsort(np.arctan2(around[:, 1], around[:, 0]))]
            regions.append(
                {"label": problem.named.actions.label(action), "outline": outline.round(5)}
            )
    return {
        "kind": "triangle",
        "title": f"The regions of {counted(len(plans), 'plan')} ({_when(solved)})",
        "corners": problem.named.states.labels(problem.live),
        "regions": regions,
        "belief": _live_belief(solved),
    }


def _course(solved: Solved) -> Panel:
    history = solved.run.history[1:]
    rounds = np.arange(1, len(history) + 1)[:: max(1, len(history) // 500)]
    bounds = np.array([solved.bound_of(history[n - 1]) for n in rounds])
    style: Literal["markers", "line"] = "markers" if len(rounds) <= 30 else "line"
    if not solved.horizon and ((bounds > 0) & np.isfinite(bounds)).sum() > 1:
        label = with_units("error bound", solved.problem.named.scale.units)
        line = curve("", rounds[bounds > 0], bounds[bounds > 0], style)
        title = "How the error bound falls" + f" (to 0 at backup {len(history)})" * solved.exact
        return panels.lines(title, "backups", label, [line], log_y=True)
    line = curve("", rounds, [len(history[n - 1]) for n in rounds], style)
    x_label = "steps left" if solved.horizon else "backups"
    return panels.lines("How many plans are needed", x_label, "plans kept", [line], zero_line=True)
