"""E02, E03 and E05: sweep one input of chapter 11, and see how the agent fares."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from math_ai_agents import core
from math_ai_agents.chapters.lookahead import CHAPTER
from math_ai_agents.experiments.experiment import Experiment, Rows, checked, column, experiment
from math_ai_agents.experiments.tipping_point import tipping_discount
from math_ai_agents.experiments.values import after_roars
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.models.tiger import LISTEN, OPEN_LEFT
from math_ai_agents.report import panels
from math_ai_agents.report.panels import curve

_PLAY = ("opening_lead", "expected_return", "return_sd", "expected_opens", "accuracy")


def _sweep(
    path: str, values: Sequence[float], accuracy: float, discount: float, **inputs: Any
) -> Rows:
    model = {"builtin": "tiger", "accuracy": accuracy, "discount": discount}
    inputs |= {"model": model, "compare": 0, "runs": 0}
    reports = core.sweep(CHAPTER.number, inputs, path, values, brief=True)
    return [report["metrics"] for report in reports]


def _picked(metrics: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: metrics[key] for key in keys}


def _curve(rows: Rows, x: str, y: str, label: str = "") -> dict[str, Any]:
    return curve(label, [row[x] for row in rows], column(rows, y), "markers")


def e02_lookahead(
    lookaheads: Sequence[int] = (0, 1, 2, 3, 5),
    *,
    accuracy: float = 0.85,
    discount: float = 0.95,
    steps: int = 40,
) -> Experiment:
    """Does an agent that looks further ahead earn more? The table is `lookaheads`."""
    lookaheads = [int(h) for h in checked(lookaheads=lookaheads)[0]]
    swept = _sweep("lookahead", lookaheads, accuracy, discount, steps=steps)
    rows = [
        {"lookahead": h, **_picked(metrics, *_PLAY, "undiscounted_return", "endless_return")}
        for h, metrics in zip(lookaheads, swept, strict=True)
    ]
    names, returns = Axis("lookaheads", [*map(str, lookaheads)]), column(rows, "expected_return")
    # A line across a lookahead that was not tried would claim a value for it.
    tried = dict(zip(lookaheads, column(rows, "accuracy"), strict=True))
    between = range(lookaheads[0], lookaheads[-1] + 1)
    safe = curve("", between, [tried.get(h, np.nan) for h in between], "markers")
    return experiment(
        "E02. Lookahead and performance",
        f"Hearing accuracy {accuracy}, discount {discount}, {steps} steps of play.",
        {"lookaheads": ("What each agent earns, and how often its door is the safe one", rows)},
        [
            panels.bars("Return by lookahead", names, {"return": returns}, "expected return"),
            panels.lines("Accuracy by lookahead", "lookahead h", "share of safe openings", [safe]),
        ],
    )


def e03_hearing(
    accuracies: Sequence[float] = (0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95),
    *,
    lookahead: int = 5,
    discount: float = 0.95,
    steps: int = 30,
    listen_cap: int = 40,
) -> Experiment:
    """What is better hearing worth? The table is `accuracies`."""
    (accuracies,) = checked(accuracies=accuracies)
    inputs = {"lookahead": lookahead, "steps": steps, "listen_cap": listen_cap}
    swept = _sweep("model.accuracy", accuracies, accuracies[0], discount, **inputs)
    rows = [
        {"hearing": p, "capacity": metrics["bits_per_listen"]}
        | _picked(metrics, "listens_capped", "listens_uncapped", *_PLAY)
        for p, metrics in zip(accuracies, swept, strict=True)
    ]
    hearing, bits, earned = "hearing accuracy p", "channel capacity (bits)", "expected return"
    listens = [
        _curve(rows, "hearing", "listens_uncapped", "no cap"),
        _curve(rows, "hearing", "listens_capped", f"capped at {listen_cap}"),
    ]
    plots = [
        ("Listens before the first opening", hearing, "expected listens", listens),
        ("Return by hearing", hearing, earned, [_curve(rows, "hearing", "expected_return")]),
        ("What one roar can tell", hearing, bits, [_curve(rows, "hearing", "capacity")]),
        ("Return by capacity", bits, earned, [_curve(rows, "capacity", "expected_return")]),
    ]
    return experiment(
        "E03. Hearing accuracy",
        f"Lookahead {lookahead}, discount {discount}, {steps} steps of play. Listens are counted "
        f"up to the first opening, with a cap of {listen_cap} and without.",
        {"accuracies": ("The sensor's capacity in bits, the wait, and the return", rows)},
        [panels.lines(*plot, zero_line=True) for plot in plots],
    )


def e05_discount(
    discounts: Sequence[float] = (0.5, 0.65, 0.75, 0.85, 0.9, 0.95),
    *,
    lookahead: int = 5,
    accuracy: float = 0.85,
    steps: int = 30,
) -> Experiment:
    """Does patience change the policy? The tables are `discounts` and `changes`.

    `changes` locates each change of lead that shows between two neighbouring discounts, if the
    agent opens at both. With discount 1 it may put opening off for ever.
    """
    discounts, accuracy, horizon = checked(
        discounts=discounts, accuracy=accuracy, lookahead=lookahead
    )
    inputs = {"lookahead": lookahead, "steps": steps}
    swept = _sweep("model.discount", discounts, accuracy, discounts[0], **inputs)
    rows = [
        {"discount": discount}
        | {"q_listen": m["action_values"][LISTEN], "q_open": m["action_values"][OPEN_LEFT]}
        | _picked(m, *_PLAY)
        for discount, m in zip(discounts, swept, strict=True)
    ]
    changes = [c for pair in pairwise(rows) for c in _changes(*pair, accuracy, int(horizon))]
    values = [_curve(rows, "discount", f"q_{name}", name) for name in ("listen", "open")]
    return experiment(
        "E05. The discount",
        f"Lookahead {lookahead}, hearing accuracy {accuracy}, {steps} steps of play. The discount "
        "also scores the play, so returns in different rows are not comparable.",
        {
            "discounts": ("The value of listening and of opening at b = 0.5, and the play", rows),
            "changes": ("Where the agent starts to want another lead", changes),
        },
        [
            panels.lines("The first choice", "discount γ", "action value at b = 0.5", values),
            _accuracy_by_discount(rows, changes, accuracy),
        ],
    )


def _changes(low: dict[str, Any], high: dict[str, Any], accuracy: float, lookahead: int) -> Rows:
    """The discounts at which listening and opening tie after so many like roars."""
    first, last = low["opening_lead"], high["opening_lead"]
    if first == last or first is None or last is None:
        return []
    ends = sorted((low, high), key=lambda row: row["opening_lead"])
    opens_at, listens_at = (row["discount"] for row in ends)
    found = []
    for lead in range(min(first, last), max(first, last)):
        belief = after_roars(accuracy, np.array(lead))
        discount = tipping_discount(accuracy, lookahead, belief, opens_at, listens_at)
        below, above = (lead, lead + 1) if first < last else (lead + 1, lead)
        found.append({"discount": discount, "lead_below": below, "lead_above": above})
    return found if first < last else found[::-1]


def _accuracy_by_discount(rows: Rows, changes: Rows, accuracy: float) -> panels.Panel:
    """A step for each change, since a lead of k opens with the belief that k roars give."""
    levels = [(row["discount"], row["opening_lead"]) for row in rows if row["opening_lead"]]
    levels = sorted(levels + [(change["discount"], change["lead_above"]) for change in changes])
    discounts, leads = [level[0] for level in levels], np.array([level[1] for level in levels])
    return panels.lines(
        "Accuracy by discount",
        "discount γ",
        "share of safe openings",
        [curve("", discounts, after_roars(accuracy, leads).max(axis=-1), "steps")],
        points=[
            (
                "lead {lead_below} to {lead_above} at {discount:.4f}".format_map(change),
                change["discount"],
                after_roars(accuracy, np.array(change["lead_above"])).max(),
            )
            for change in changes[:6]
        ],
    )
