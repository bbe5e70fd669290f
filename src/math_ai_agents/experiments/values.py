"""E01 and E04: the Tiger's value function, from one run of the exact solver.

Every curve is piecewise linear, so it is worked out at its corners and nowhere else.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from math_ai_agents.experiments.experiment import Experiment, checked, column, experiment
from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.models.tiger import ACTIONS, LISTEN, tiger
from math_ai_agents.report import panels
from math_ai_agents.report.panels import Panel, curve
from math_ai_agents.solvers.budget import Budget
from math_ai_agents.solvers.exact.alpha_vectors import ValueFunction, envelope_corners
from math_ai_agents.solvers.exact.exact_pomdp import Run, solve_to_convergence, solve_to_horizon

_BELIEF = "b = P(tiger left)"
_SHOWN_AT = np.array([0, 0.1, 0.5, 0.9])
_SECONDS = 20


def value_history(pomdp: POMDP, horizon: int) -> list[ValueFunction]:
    """V_0 to V_horizon."""
    return _finished(solve_to_horizon(pomdp, horizon, Budget(_SECONDS))).history


def _finished(solution: Run) -> Run:
    if solution.stopped == "interrupt":
        raise KeyboardInterrupt
    if solution.stopped:
        found = f"the exact solver reached its {solution.stopped} limit"
        raise InputError(Fault("settings", found, "Use shorter horizons or a lower discount."))
    return solution


def after_roars(accuracy: float, roars: Ints | Floats) -> Floats:
    """The belief after so many more roars from the left than from the right."""
    odds = (min(accuracy, 1 - accuracy) / max(accuracy, 1 - accuracy)) ** roars
    return np.stack((1 / (1 + odds), odds / (1 + odds)), axis=-1)


def _value(plans: ValueFunction, b: Floats) -> Floats:
    return plans.value(np.stack((b, 1 - b), axis=-1))


def _distinct(values: Floats) -> Floats:
    return np.array(sorted(set(values.tolist())))


def _corners(*value_functions: ValueFunction) -> Floats:
    return _distinct(np.concatenate([envelope_corners(v.vectors)[:, 0] for v in value_functions]))


def _at(name: str, values: Floats) -> dict[str, float]:
    return {f"{name}_at_{b:g}": value for b, value in zip(_SHOWN_AT, values, strict=True)}


def e01_value_function(
    horizons: Sequence[int] = tuple(range(1, 11)),
    *,
    accuracy: float = 0.85,
    discount: float = 0.95,
    drawn: Sequence[int] = (1, 2, 3, 5),
) -> Experiment:
    """How do the value and the best action depend on the belief? The table is `horizons`.

    Its last row, with the horizon "inf", is endless play; discount 1 has none. The first plot shows
    V_0, the horizons in `drawn`, and endless play.
    """
    horizons, accuracy, discount = checked(horizons=horizons, accuracy=accuracy, discount=discount)
    pomdp, drawn = tiger(accuracy, discount), [int(h) for h in checked(horizons=drawn)[0]]
    history = value_history(pomdp, int(max(*horizons, *drawn)))
    solved: dict[float, ValueFunction] = {int(h): history[int(h)] for h in horizons}
    shown = {f"h = {h}": history[h] for h in (0, *drawn)}
    if discount < 1:
        endless = _finished(solve_to_convergence(pomdp, budget=Budget(_SECONDS))).plans
        solved[math.inf] = shown["endless"] = endless
    rows = [{"horizon": h, **_summary(plans, accuracy)} for h, plans in solved.items()]
    curves = [curve(label, b := _corners(v), _value(v, b)) for label, v in shown.items()]
    finite = rows[: len(horizons)]
    threshold = curve(
        "", [row["horizon"] for row in finite], column(finite, "threshold"), "markers"
    )
    return experiment(
        "E01. The value function",
        f"Hearing accuracy {accuracy:g}, discount {discount:g}. The agent opens the left door if b "
        "is below the threshold, the right door if 1 - b is, and otherwise listens.",
        {"horizons": ("V at four beliefs, its number of linear pieces, and when to open", rows)},
        [
            panels.lines("The value function", _BELIEF, "expected return", curves),
            panels.lines("How much doubt allows opening", "horizon h", "threshold", [threshold]),
            _regions({label: plans for label, plans in shown.items() if label != "h = 0"}),
        ],
    )


def _threshold(plans: ValueFunction) -> float:
    """The belief up to which a door is opened. With two states, plans come sorted by slope."""
    if plans.actions[-1] == LISTEN:
        return 0.0
    last_other = np.flatnonzero(plans.actions != plans.actions[-1])[-1]
    return float(envelope_corners(plans.vectors)[last_other + 1, 0])


def _summary(plans: ValueFunction, accuracy: float) -> dict[str, Any]:
    threshold, miss, lead = _threshold(plans), min(accuracy, 1 - accuracy), None
    if threshold and not miss:
        lead = 1
    elif miss < 0.5 and threshold:
        # The first k with (miss / hit)ᵏ below the threshold's odds. At a tie the agent listens.
        lead = 1 + int(math.log(threshold / (1 - threshold), miss / (1 - miss)) + 1e-9)
    pieces = {"vectors": len(plans), "threshold": threshold, "opening_lead": lead}
    return _at("value", _value(plans, _SHOWN_AT)) | pieces


def _regions(shown: dict[str, ValueFunction]) -> Panel:
    rows = {}
    for label, plans in shown.items():
        edge = _threshold(plans)
        rows[label] = [
            (ACTIONS[1], 0, edge),
            (ACTIONS[0], edge, 1 - edge),
            (ACTIONS[2], 1 - edge, 1),
        ]
    return panels.bands("The best action", _BELIEF, rows)


def e04_planning_surplus(
    horizons: Sequence[int] = (1, 2, 3, 5), *, accuracy: float = 0.85, discount: float = 0.95
) -> Experiment:
    """Is what planning adds the value of information? The tables are `surplus` and `information`.

    The surplus V_h(b) − V_1(b) compares h rewards with one, so it can be negative, and it does not
    vanish at certainty. The value of a free roar, Σ_o P(o) V_h(b after o) − V_h(b), compares like
    with like, and does neither.
    """
    horizons, accuracy, discount = checked(horizons=horizons, accuracy=accuracy, discount=discount)
    pomdp = tiger(accuracy, discount)
    history = value_history(pomdp, int(horizons[-1]))
    greedy, doors = history[1], value_history(tiger(listen_reward=-1000), 1)[1]
    values, surplus, information = [], [], []
    tables: dict[str, list[dict[str, Any]]] = {"surplus": [], "information": []}
    for h in map(int, horizons):
        label, b = f"h = {h}", _corners(history[h], greedy)
        gain = _value(history[h], b) - _value(greedy, b)
        values.append(curve(label + " (greedy)" * (h == 1), b, _value(history[h], b)))
        surplus.append(curve(label, b, gain))
        row = {"horizon": h, **_shape("surplus", b, gain), "minimum": gain.min()}
        tables["surplus"].append(row | {"zero_crossings": _zero_crossings(b, gain)})
        b, gain = _free_roar(history[h], accuracy)
        information.append(curve(label, b, gain))
        tables["information"].append({"horizon": h, **_shape("value", b, gain)})
    b, gain = _free_roar(doors, accuracy)
    tables["information"].append({"horizon": "open now", **_shape("value", b, gain)})
    plots = [
        ("The value function", "expected return", values),
        ("The planning surplus", "V(h steps) - V(1 step)", surplus),
        (
            "A free roar, if a door must then be opened",
            "value of information",
            [curve("", b, gain)],
        ),
        ("A free roar, before h steps of play", "value of information", information),
    ]
    return experiment(
        "E04. Planning surplus and the value of information",
        f"Hearing accuracy {accuracy:g}, discount {discount:g}.",
        {
            "surplus": ("The surplus of h steps over one step", tables["surplus"]),
            "information": (
                "The true value of one free roar, before h steps or before opening a door at once",
                tables["information"],
            ),
        },
        [panels.lines(title, _BELIEF, y, curves, zero_line=True) for title, y, curves in plots],
    )


def _free_roar(plans: ValueFunction, accuracy: float) -> tuple[Floats, Floats]:
    """The value of information at its corners: those of V, and where a roar leads to one."""
    hearing = np.array([[accuracy, 1 - accuracy], [1 - accuracy, accuracy]])
    before = (envelope_corners(plans.vectors)[:, None] * hearing).reshape(-1, 2)
    before = before[before.any(axis=1)]
    b = _distinct(np.append(_corners(plans), before[:, 0] / before.sum(axis=1)))
    informed = plans.value(np.column_stack((b, 1 - b))[:, None] * hearing).sum(axis=1)
    gain = informed - _value(plans, b)
    return b, np.where(gain > 1e-13 * np.abs(plans.vectors).max(), gain, 0.0)


def _shape(name: str, b: Floats, gain: Floats) -> dict[str, Any]:
    """A piecewise linear curve at the usual beliefs, and its peaks, unless it is flat."""
    peaks = _distinct(b[gain >= gain.max() - 1e-9].round(12)) if np.ptp(gain) else None
    return _at(name, np.interp(_SHOWN_AT, b, gain)) | {"maximum": gain.max(), "peaks": peaks}


def _zero_crossings(b: Floats, gain: Floats) -> Floats:
    left = np.flatnonzero((gain[:-1] < 0) != (gain[1:] < 0))
    return np.asarray(
        b[left] + (b[left + 1] - b[left]) * gain[left] / (gain[left] - gain[left + 1])
    )
