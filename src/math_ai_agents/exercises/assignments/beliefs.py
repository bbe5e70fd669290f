"""Chapter 8's three questions, and the five experiments on the repeated Tiger."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from math_ai_agents.core import analyze, sweep
from math_ai_agents.exercises.assignments.listening import ACTIONS, builtin, greedy_lead
from math_ai_agents.exercises.assignments.observing import Observing, two_by_two
from math_ai_agents.exercises.dice import Dice
from math_ai_agents.exercises.keys.choices import Choice, Options, close_call
from math_ai_agents.exercises.keys.function import Task
from math_ai_agents.exercises.keys.key import Key
from math_ai_agents.exercises.keys.numeric import Number, Vector, roundings
from math_ai_agents.exercises.questions import Numbers
from math_ai_agents.models.arrays import Floats

ORIGINAL = Numbers(
    sensor=0.9,
    stake=10,
    prior=0.8,
    stay_0=0.7,
    stay_1=0.8,
    true_0=0.8,
    true_1=0.7,
    accuracy=0.85,
    tiger=-100,
    treasure=10,
    listen=-1,
    discount=0.95,
    low_discount=0.5,
    b=0.5,
)
AGENTS = Options({"1": ["h = 1", "greedy"], "2": ["h = 2"], "same": ["equal", "stejně"]})
STEPS = 40
STATES = ("0", "1")


def candidates(dice: Dice) -> Iterator[Numbers]:
    beliefs = dice.pick([(0.01, 0.02), (0.2, 0.3, 0.7, 0.8), (0.98, 0.99)])
    while True:
        my = Numbers(
            sensor=dice.percent(60, 95),
            stake=dice.pick(range(5, 51, 5)),
            prior=dice.percent(10, 90, 10),
            stay_0=dice.percent(50, 90, 10),
            stay_1=dice.percent(60, 90, 10),
            true_0=dice.percent(60, 90, 10),
            true_1=dice.percent(60, 90, 10),
            accuracy=dice.percent(75, 90, 1),
            tiger=-dice.pick(range(40, 151, 5)),
            treasure=dice.pick(range(10, 21)),
            listen=-dice.pick([1, 2]),
            discount=dice.percent(85, 95),
            low_discount=dice.percent(30, 60, 10),
            b=dice.pick(beliefs),
        )
        drift = my.prior * (1 - my.stay_0) - (1 - my.prior) * (1 - my.stay_1)
        if abs(drift) > 0.077 and greedy_lead(my):
            yield my


def keys(my: Numbers) -> dict[str, Key]:
    return _observations(my) | _experiments(my) | _impatient(my)


def _observations(my: Numbers) -> dict[str, Key]:
    inputs = {
        "belief": [0.5, 0.5],
        "observation": two_by_two(my.sensor, 1 - my.sensor),
        "action_rewards": [[my.stake, -my.stake], [-my.stake, my.stake]],
        "observation_cost": 0,
    }
    guess = Observing(inputs, Options(["first", "second"]), gap=0)
    prior, transition = np.array([my.prior, 1 - my.prior]), two_by_two(my.stay_0, 1 - my.stay_1)
    observation = np.array(two_by_two(my.true_0, 1 - my.true_1))
    case = (prior, np.array(transition), observation, 1)
    drifting = _filtered(*case)
    joint = np.multiply(drifting["predictive_belief"], observation[:, 1])
    return {
        "posterior": Vector(
            guess.posteriors[0].tolist(),
            {"prior-for-posterior": guess.prior, "not-normalised": guess.likelihoods[0] / 2},
            STATES,
            probability=True,
        ),
        "break_even_cost": Number(
            guess.metrics["break_even_cost"], {"maximum-before-averaging": my.stake}
        ),
        "prediction": Vector(
            drifting["predictive_belief"], {"prior-for-prediction": prior}, STATES, probability=True
        ),
        "drifted_posterior": Vector(
            drifting["posterior"],
            {
                label: mistake(*case)
                for label, mistake in _MISTAKES.items()
                if label != "transposed"
            },
            STATES,
            slack=0.001,
            probability=True,
            carried=[(joint / chance).tolist() for chance in roundings(joint.sum())],
        ),
    }


def _experiments(my: Numbers) -> dict[str, Key]:
    model = builtin(my) | {"discount": my.discount}
    reports = sweep(10, {"model": model}, "horizon", [1, 2, 3], brief=True)
    plans = [report["metrics"] for report in reports]
    play = analyze(11, {"model": model, "lookahead": 2, "steps": STEPS, "runs": 0})["metrics"]
    returns = [row["return"] for row in play["comparison"]]
    leads = [row["lead"] for row in play["comparison"]]
    better = "same" if leads[0] == leads[1] else "1" if returns[0] > returns[1] else "2"

    def surplus(belief: float) -> float:
        one, two = (max(np.dot(each["alpha_vectors"], [belief, 1 - belief])) for each in plans[:2])
        return float(two - one)

    values, threshold = [each["value"] for each in plans], plans[1]["action_regions"][0]["to"]
    return {
        "value_2": Number(
            values[1], {"discount-forgotten": my.listen + (values[1] - my.listen) / my.discount}
        ),
        "value_3": Number(values[2]),
        "threshold": Number(threshold, {"sides-exchanged": 1 - threshold}, probability=True),
        "leads": Vector(leads, exact=True),
        "returns": Vector(returns),
        "better_agent": Choice(
            [better], AGENTS, {}, better != "same" and close_call(returns, 0.077)
        ),
        "capacity": Number(play["bits_per_listen"], slack=0.003),
        "listens": Number(play["listens_uncapped"], slack=0.01),
        "surplus": Vector([surplus(belief) for belief in (0.5, 0.9, 1)], slack=0.01),
    }


def _impatient(my: Numbers) -> dict[str, Key]:
    inputs = {"model": builtin(my) | {"discount": my.low_discount}, "horizon": 5, "search": "tree"}
    reports = sweep(10, inputs | {"belief": [0.5, 0.5]}, "belief[0]", [0.5, my.b], brief=True)
    even, own = (report["metrics"] for report in reports)
    near = close_call(sorted(own["action_values"])[-2:], 0.377)
    return {
        "impatient_q": Vector(even["action_values"][:2], slack=0.005),
        "impatient_action": Choice(own["best_actions"], ACTIONS, close_call=near),
    }


def _step(dice: Dice) -> tuple[Floats, Floats, Floats, int]:
    states, signals = dice.pick([2, 3, 4, 5]), dice.pick([2, 3, 4])
    tables = dice.distributions(states, states), dice.distributions(states, signals)
    return dice.distributions(states), *tables, dice.pick(range(signals))


def _filtered(belief: Floats, transition: Floats, observation: Floats, observed: int) -> Any:
    inputs = {"belief": belief, "transition": transition, "observation": observation}
    return analyze(8, inputs | {"observed": observed, "action_rewards": [0]})["metrics"]


def _normalised(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum())


_MISTAKES: dict[str, Callable[..., Floats]] = {
    "prior-for-prediction": lambda belief, _, table, seen: _normalised(belief * table[:, seen]),
    "not-normalised": lambda belief, moves, table, seen: belief @ moves * table[:, seen],
    "likelihood-for-posterior": lambda _, __, table, seen: _normalised(table[:, seen]),
    "transposed": lambda belief, moves, table, seen: _normalised(moves @ belief * table[:, seen]),
}
TASKS = {"update": Task(_step, lambda *step: _filtered(*step)["posterior"], _MISTAKES)}
