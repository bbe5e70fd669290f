"""Problem 5: the Tiger, played once. Throughout, x is the probability of the tiger on the right."""

from collections.abc import Iterator, Mapping
from itertools import combinations, product
from typing import Any

import numpy as np

from math_ai_agents.core import analyze
from math_ai_agents.exercises.assignments.listening import ACTIONS, builtin, greedy_lead, sure_after
from math_ai_agents.exercises.dice import Dice
from math_ai_agents.exercises.keys.choices import Choice, Options, Selection, close_call
from math_ai_agents.exercises.keys.function import Task
from math_ai_agents.exercises.keys.key import Key
from math_ai_agents.exercises.keys.meaning import pomdp_meaning
from math_ai_agents.exercises.keys.model import Model
from math_ai_agents.exercises.keys.numeric import Number, Vector, as_written
from math_ai_agents.exercises.questions import Numbers
from math_ai_agents.models.arrays import Floats

ORIGINAL = Numbers(accuracy=0.85, tiger=-100, treasure=10, listen=-1, x=0.95)
NAMES = {
    "states": Options(
        {
            "tiger-left": ["TL", "left", "tygr vlevo", "vlevo"],
            "tiger-right": ["TR", "right", "tygr vpravo", "vpravo"],
        }
    ),
    "actions": ACTIONS,
    "observations": Options(
        {
            "hear-left": ["heard left", "left", "TL", "slyším vlevo", "vlevo"],
            "hear-right": ["heard right", "right", "TR", "slyším vpravo", "vpravo"],
        }
    ),
}
SHORT = {"listen": "Li", "open-left": "L", "open-right": "R"}
PLANS = Options(f"Li {right} {left}" for right, left in product(SHORT.values(), repeat=2))
LEADS = range(1, 5)
# A lead's value is a prize less the cost of listening, each of which may be rounded to 0.1.
LEAD_SLACK = 0.14


def candidates(dice: Dice) -> Iterator[Numbers]:
    best_lead, action = dice.pick([2, 3, 4]), dice.pick(range(3))
    while True:
        my = Numbers(
            accuracy=dice.percent(70, 90),
            tiger=-dice.pick(range(40, 251, 5)),
            treasure=dice.pick(range(10, 41)),
            listen=-dice.pick(range(1, 6)),
            x=dice.pick([(0.3, 0.4, 0.6, 0.7), (0.9, 0.95, 0.98), (0.1, 0.05, 0.02)][action]),
        )
        values = [_lead_value(my, sure_after(my.accuracy, lead), lead) for lead in range(1, 7)]
        second, first = sorted(values)[-2:]
        if first - second > 0.377 and values.index(first) + 1 == best_lead and greedy_lead(my):
            yield my


def keys(my: Numbers) -> dict[str, Key]:
    model = builtin(my) | {"once": True, "discount": 1}
    written = Model(
        _model(my, my.accuracy, my.listen),
        pomdp_meaning,
        NAMES,
        {
            "sides-exchanged": _model(my, 1 - my.accuracy, my.listen),
            "cost-forgotten": _model(my, my.accuracy, 0),
        },
    )
    return {"model": written, **_one_step(my, model), **_two_steps(my, model), **_leads(my, model)}


def _one_step(my: Numbers, model: Mapping[str, Any]) -> dict[str, Key]:
    metrics = analyze(10, {"model": model, "horizon": 1, "belief": [1 - my.x, my.x, 0]})["metrics"]
    low, high = metrics["action_regions"][0]["to"], metrics["action_regions"][-1]["from"]
    free = my.treasure / (my.treasure - my.tiger)
    listen, left, right = metrics["action_values"]
    mirrored = {"open-left": "open-right", "open-right": "open-left", "listen": "listen"}
    return {
        "right_below": Number(
            low, {"sides-exchanged": high, "cost-forgotten": free}, probability=True
        ),
        # So close to 1, forgetting the cost moves it no more than rounding does.
        "left_above": Number(high, {"sides-exchanged": low}, probability=True),
        "values_at_x": Vector(
            [listen, left, right], {"sides-exchanged": [listen, right, left]}, [*SHORT.values()]
        ),
        "best_at_x": Choice(
            metrics["best_actions"],
            ACTIONS,
            {"sides-exchanged": [mirrored[action] for action in metrics["best_actions"]]},
            close_call(metrics["action_values"], 0.377),
        ),
    }


def _two_steps(my: Numbers, model: Mapping[str, Any]) -> dict[str, Key]:
    metrics = analyze(10, {"model": model, "horizon": 2})["metrics"]
    listed = {entry["plan"]: np.array(entry["vector"][:2]) for entry in metrics["all_plans"]}
    vectors = {
        f"Li {SHORT[right]} {SHORT[left]}": listed[
            f"listen, then {left}"
            if left == right
            else f"listen, then [hear-left: {left} | hear-right: {right}]"
        ]
        for right, left in product(SHORT, repeat=2)
    }
    leads = dict(zip(vectors, _greatest_leads(np.array([*vectors.values()])), strict=True))

    def vector(plan: str, opposite: str) -> Vector:
        mistakes = {
            "cost-forgotten": vectors[plan] - my.listen,
            "sides-exchanged": vectors[opposite],
        }
        if not np.isclose(*vectors[plan]):
            mistakes["entries-reversed"] = vectors[plan][::-1]
        return Vector(vectors[plan].tolist(), mistakes, NAMES["states"].names)

    def crossing(first: Floats, second: Floats) -> Number:
        x = _crossing(first, second)
        written = product(*map(as_written, [*first, *second]))
        carried = {_crossing(*np.reshape(entries, (2, 2))) for entries in written}
        return Number(x, {"sides-exchanged": 1 - x}, carried=[*carried], probability=True)

    right_at_once, next_best = np.array(metrics["alpha_vectors"])[:2, :2]
    return {
        "plan_count": Number(len(vectors), {"ended-plans-counted": len(SHORT) ** 3}, exact=True),
        "li_li_r": vector("Li Li R", "Li R Li"),
        "li_l_r": vector("Li L R", "Li R L"),
        "survivors": Selection(
            [plan for plan, lead in leads.items() if lead > 0],
            PLANS,
            close_call=any(abs(lead) < 0.277 for lead in leads.values()),
        ),
        "first_crossing": crossing(vectors["Li R R"], vectors["Li Li R"]),
        "second_crossing": crossing(vectors["Li Li R"], vectors["Li Li Li"]),
        "open_now_below": crossing(right_at_once, next_best),
    }


def _crossing(first: Floats, second: Floats) -> float:
    at_0, at_1 = first - second
    return float(at_0 / (at_0 - at_1))


def _greatest_leads(vectors: Floats) -> list[float]:
    """By how much each line at best tops all the others. That happens at an end or a crossing."""
    crossings = [_crossing(a, b) for a, b in combinations(vectors, 2) if np.prod(a - b) < 0]
    x = np.array([0, 1, *crossings])
    values = vectors @ [1 - x, x]
    return [(row - np.delete(values, n, 0).max(axis=0)).max() for n, row in enumerate(values)]


def _leads(my: Numbers, model: Mapping[str, Any]) -> dict[str, Key]:
    inputs = {"model": model, "lead": 1, "compare": len(LEADS), "steps": 1, "runs": 0}
    table = analyze(11, inputs)["metrics"]["comparison"]
    values, beliefs = [row["endless"] for row in table], [row["belief"] for row in table]
    free = [belief * my.treasure + (1 - belief) * my.tiger for belief in beliefs]
    by_rule = next(lead for lead, value in zip(LEADS, free, strict=True) if value > my.listen)
    return {
        "after_two": Number(
            beliefs[1], {"likelihood-for-posterior": my.accuracy**2}, probability=True
        ),
        "roars_by_rule": Number(by_rule, exact=True),
        **{
            f"lead_{lead}": Number(
                values[n],
                {"cost-forgotten": free[n]},
                LEAD_SLACK,
                carried=[_lead_value(my, round(beliefs[n], 3), lead)],
            )
            for n, lead in enumerate(LEADS)
        },
        "best_lead": Number(LEADS[np.argmax(values)], {"one-step-rule": by_rule}, exact=True),
    }


def _lead_value(my: Numbers, belief: float, lead: int) -> float:
    """The student's calculation, to see what rounding does to it and to choose the numbers."""
    listens = lead * (2 * belief - 1) / (2 * my.accuracy - 1)
    return float(belief * my.treasure + (1 - belief) * my.tiger + listens * my.listen)


def _model(my: Numbers, accuracy: float, listen: float) -> dict[str, Any]:
    ends = [[0, 0, 1]] * 3
    return {
        **{axis: options.names for axis, options in NAMES.items()},
        "states": [*NAMES["states"].names, "finished"],
        "transition": [np.eye(3).tolist(), ends, ends],
        "observation": {"listen": [[accuracy, 1 - accuracy], [1 - accuracy, accuracy], None]},
        "reward": [[listen, listen, 0], [my.tiger, my.treasure, 0], [my.treasure, my.tiger, 0]],
        "terminal": ["finished"],
        "discount": 1,
    }


def _plan(dice: Dice) -> tuple[Floats, Floats, Floats, Floats, float]:
    states, signals = dice.pick([2, 3, 4]), dice.pick([2, 3])
    return (
        dice.uniform(-10, 10, states),
        dice.distributions(states, states),
        dice.distributions(states, signals),
        dice.uniform(-50, 50, signals, states),
        dice.percent(50, 90),
    )


def _alpha_vector(
    reward: Floats, transition: Floats, observation: Floats, following: Floats, discount: float
) -> Any:
    """A plan is a two-step process: from a state to a pair of a next state and a signal."""
    states, size = len(reward), len(reward) + observation.size
    chain = np.eye(size)
    chain[:states] = 0
    chain[:states, states:] = (transition[:, :, None] * observation).reshape(states, -1)
    rewards = np.concatenate([reward, following.T.ravel()])
    model = {"transition": [chain], "reward": [rewards], "discount": discount}
    return analyze(4, {"model": model, "horizon": 2})["metrics"]["values"][:states]


TASKS = {
    "alpha_vector": Task(
        _plan,
        _alpha_vector,
        {
            "discount-forgotten": lambda r, t, o, following, _: _alpha_vector(
                r, t, o, following, 1
            ),
            "reward-forgotten": lambda reward, *rest: _alpha_vector(0 * reward, *rest),
            "transition-forgotten": lambda r, _, *rest: _alpha_vector(r, np.eye(len(r)), *rest),
        },
    )
}
