"""Problem 2: car or train, and is the traffic report worth the wait?"""

from collections.abc import Iterator
from typing import Any

from math_ai_agents.core import analyze
from math_ai_agents.exercises.assignments.observing import (
    CONCLUSIONS,
    Observing,
    conclusion,
    distinct,
    two_by_two,
)
from math_ai_agents.exercises.dice import Dice
from math_ai_agents.exercises.keys.choices import Options
from math_ai_agents.exercises.keys.function import Task
from math_ai_agents.exercises.keys.key import Key
from math_ai_agents.exercises.keys.meaning import decision_meaning
from math_ai_agents.exercises.keys.model import Model
from math_ai_agents.exercises.questions import Numbers
from math_ai_agents.models.arrays import Floats

ORIGINAL = Numbers(train=40, car_clear=30, car_jam=60, p_jam=0.4, hit=0.9, false_alarm=0.2, wait=5)
_ACTIONS = {"car": ["drive", "auto", "autem"], "train": ["vlak", "vlakem"]}
NAMES = {
    "states": Options({"jam": ["jammed", "zácpa"], "clear": ["volno", "volný"]}),
    "actions": Options(_ACTIONS),
    "observations": Options(
        {
            "reports-jam": ["jam", "zácpa", "hlásí zácpu"],
            "reports-clear": ["clear", "volno", "hlásí volno"],
        }
    ),
}
STRATEGIES = Options(_ACTIONS | {"check": ["check first", "ověřit", "zjistit"]})


def candidates(dice: Dice) -> Iterator[Numbers]:
    wanted = dice.pick(CONCLUSIONS)
    while True:
        clear, wait = dice.pick(range(20, 36, 5)), dice.pick(range(2, 7))
        gain, loss = dice.pick(range(5, 31, 5)), dice.pick(range(5, 51, 5))
        p_jam, hit, false_alarm = (
            dice.percent(20, 70, 10),
            dice.percent(70, 95),
            dice.percent(10, 35),
        )
        found = conclusion(1 - p_jam, 1 - false_alarm, 1 - hit, gain, loss, wait)
        if found == wanted and distinct(p_jam, hit):
            yield Numbers(
                train=clear + gain,
                car_clear=clear,
                car_jam=clear + gain + loss,
                p_jam=p_jam,
                hit=hit,
                false_alarm=false_alarm,
                wait=wait,
            )


def keys(my: Numbers) -> dict[str, Key]:
    inputs = {axis: options.names for axis, options in NAMES.items()} | {
        "belief": [my.p_jam, 1 - my.p_jam],
        "observation": two_by_two(my.hit, my.false_alarm),
        "action_rewards": [[my.car_jam, my.car_clear], [my.train, my.train]],
        "observation_cost": my.wait,
        "objective": "minimize",
    }
    trip = Observing(inputs, NAMES["actions"], gap=0.77)
    miswritten = {
        "maximised-instead-of-minimised": inputs | {"objective": "maximize"},
        "cost-forgotten": inputs | {"observation_cost": 0},
    }
    return {
        "car_time": trip.value_now(0),
        "choice_now": trip.action_now(),
        "p_reports_jam": trip.chance(0),
        "jam_if_reports_jam": trip.posterior(0),
        "jam_if_reports_clear": trip.posterior(1),
        "car_if_reports_jam": trip.value_after(0, 0),
        "car_if_reports_clear": trip.value_after(1, 0),
        "choice_if_reports_jam": trip.action_after(0),
        "choice_if_reports_clear": trip.action_after(1),
        "total_time": trip.total(),
        "gross_value": trip.gross(),
        "net_value": trip.net(),
        "strategy": trip.strategy(STRATEGIES),
        "trip": Model(inputs, decision_meaning, NAMES, miswritten),
    }


def _problem(dice: Dice) -> tuple[Floats, Floats, Floats]:
    """Each action suits one state, and each signal points to one, so that the signal matters."""
    states, signals, actions = (dice.pick([2, 3, 4]) for _ in range(3))
    observation, costs = dice.distributions(states, signals), dice.uniform(40, 90, actions, states)
    for state in range(states):
        observation[state, state % signals] += 2
        costs[state % actions, state] -= 35
    return dice.distributions(states), observation / 3, costs


def _informed(belief: Floats, observation: Floats, costs: Floats) -> Any:
    inputs = {"belief": belief, "observation": observation, "action_rewards": costs}
    return analyze(8, inputs | {"objective": "minimize"})["metrics"]["observe_value_before_cost"]


TASKS = {
    "informed_cost": Task(
        _problem,
        _informed,
        {
            "maximum-before-averaging": lambda belief, _, costs: belief @ costs.min(axis=0),
            "maximised-instead-of-minimised": lambda b, table, costs: -_informed(b, table, -costs),
            "prior-for-posterior": lambda belief, _, costs: min(costs @ belief),
        },
    )
}
