"""Chapter 8's figure: the belief, the price of the signal, and the decision tree."""

from typing import Any

from math_ai_agents.chapters.belief_information.solution import Solved
from math_ai_agents.models.arrays import Bools, Floats
from math_ai_agents.report import panels
from math_ai_agents.report.panels import Panel, node
from math_ai_agents.report.wording import number, with_units

_MOST_POSTERIORS = 3
_MOST_LEAVES = 20


def figure(solved: Solved) -> list[Panel]:
    leaves = solved.problem.actions.size * (1 + len(solved.possible))
    return [
        _beliefs(solved),
        _net_value(solved),
        *([_tree(solved)] if leaves <= _MOST_LEAVES else []),
    ]


def _beliefs(solved: Solved) -> Panel:
    problem = solved.problem
    series = {"prior": problem.belief, "prediction": solved.prediction}
    signals = solved.possible[:_MOST_POSTERIORS] if problem.observed is None else [problem.observed]
    series |= {f"posterior: {problem.signals.label(o)}": solved.posterior(o) for o in signals}
    return panels.bars("How the belief moves", problem.states, series, "probability")


def _net_value(solved: Solved) -> Panel:
    cost, gross, units = solved.problem.cost, solved.appraisal.gross, solved.problem.scale.units
    end = 1.5 * max(cost, gross) or 1.0
    return panels.lines(
        "What observing gains at each price",
        with_units("cost of observing", units),
        with_units("net value", units),
        [panels.curve("", [0.0, end], [gross, gross - end])],
        points=[
            (f"this cost: {number(cost, 4)}", cost, solved.appraisal.net),
            (f"break-even: {number(gross, 4)}", gross, 0.0),
        ],
        regions=[("observing pays", 0.0, gross)] if gross else [],
        zero_line=True,
    )


def _tree(solved: Solved) -> Panel:
    problem, appraisal, scale = solved.problem, solved.appraisal, solved.problem.scale

    def choice(branch: str, values: Floats, best: Bools, *, taken: bool) -> dict[str, Any]:
        leaves = [
            node(problem.actions.label(a), number(value), best=best[a])
            for a, value in enumerate(values.tolist())
        ]
        return node(branch, number(values[best][0]), "square", leaves, best=taken)

    signals = [
        choice(
            f"{problem.signals.label(o)} (p = {number(appraisal.probabilities[o], 3)})",
            solved.values_after(o),
            appraisal.after.best[o],
            taken=False,
        )
        for o in solved.possible
    ]
    free, paid = number(solved.before_cost), number(solved.after_cost)
    charged = f"{free} {'+' if scale.minimize else '-'} {number(problem.cost)} = {paid}"
    options = [
        choice("act now", solved.values_now, appraisal.now.best, taken=appraisal.net <= 0),
        node("observe, and pay for it", charged, "circle", signals, best=appraisal.net >= 0),
    ]
    return panels.tree(
        with_units(f"The decision tree, with each expected {scale.noun}", scale.units),
        node("", paid if appraisal.net > 0 else number(solved.act_now), "square", options),
        {"square": "you choose", "circle": "chance", "best": "best choice"},
    )
