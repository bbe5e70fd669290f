"""Problem 1: is a test of a used car worth its fee?"""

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
from math_ai_agents.exercises.questions import Numbers
from math_ai_agents.models.arrays import Floats

ORIGINAL = Numbers(
    price=30000, worth=40000, repairs=14000, p_good=0.7, pass_good=0.8, pass_bad=0.35, fee=1000
)
_ACTIONS = {
    "buy": ["buy at once", "koupit", "rovnou koupit", "kup"],
    "walk-away": [
        *("walk", "walk away at once", "don't buy", "do not buy", "not buy"),
        *("nekoupit", "nekupovat", "odejít", "odmítnout"),
    ],
}
ACTIONS = Options(_ACTIONS)
STRATEGIES = Options(_ACTIONS | {"test": ["test first", "testovat", "otestovat"]})


def candidates(dice: Dice) -> Iterator[Numbers]:
    wanted = dice.pick(CONCLUSIONS)
    while True:
        price, gain = dice.pick(range(20000, 60001, 5000)), dice.pick(range(3000, 12001, 1000))
        loss, fee = dice.pick(range(3000, 16001, 1000)), dice.pick(range(200, 1501, 100))
        p_good = dice.percent(20, 80, 10)
        pass_good, pass_bad = dice.percent(70, 95), dice.percent(10, 45)
        found = conclusion(p_good, pass_good, pass_bad, gain, loss, fee)
        if found == wanted and distinct(p_good, pass_good):
            yield Numbers(
                price=price,
                worth=price + gain,
                repairs=gain + loss,
                p_good=p_good,
                pass_good=pass_good,
                pass_bad=pass_bad,
                fee=fee,
            )


def keys(my: Numbers) -> dict[str, Key]:
    gain = my.worth - my.price
    inputs = {
        "belief": [my.p_good, 1 - my.p_good],
        "observation": two_by_two(my.pass_good, my.pass_bad),
        "action_rewards": [[gain, gain - my.repairs], [0, 0]],
        "observation_cost": my.fee,
    }
    car = Observing(inputs, ACTIONS, gap=200)
    return {
        "profit_untested": car.value_now(0),
        "p_pass": car.chance(0),
        "good_if_pass": car.posterior(0),
        "good_if_fail": car.posterior(1),
        "profit_if_pass": car.value_after(0, 0),
        "profit_if_fail": car.value_after(1, 0),
        "action_if_pass": car.action_after(0),
        "action_if_fail": car.action_after(1),
        "gross_value": car.gross(),
        "net_value": car.net(),
        "strategy": car.strategy(STRATEGIES),
    }


def _evidence(dice: Dice) -> tuple[Floats, Floats, int]:
    states, signals = dice.pick([2, 3, 4, 5]), dice.pick([2, 3, 4])
    observation = dice.distributions(states, signals)
    return dice.distributions(states), observation, dice.pick(range(signals))


def _posterior(belief: Floats, observation: Floats, observed: int) -> Any:
    inputs = {"belief": belief, "observation": observation, "observed": observed}
    return analyze(8, inputs | {"action_rewards": [[0] * len(belief)]})["metrics"]["posterior"]


TASKS = {
    "bayes": Task(
        _evidence,
        _posterior,
        {
            "not-normalised": lambda belief, table, seen: belief * table[:, seen],
            "likelihood-for-posterior": lambda _, table, seen: table[:, seen] / sum(table[:, seen]),
            "prior-for-posterior": lambda belief, *_: belief,
        },
    )
}
