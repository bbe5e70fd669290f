"""Problem 3: policy iteration on three states, with and without a discount."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np

from math_ai_agents.core import analyze
from math_ai_agents.exercises.dice import Dice
from math_ai_agents.exercises.keys.choices import Options, Policy, close_call
from math_ai_agents.exercises.keys.function import Task
from math_ai_agents.exercises.keys.key import Key
from math_ai_agents.exercises.keys.meaning import mdp_meaning
from math_ai_agents.exercises.keys.model import Model
from math_ai_agents.exercises.keys.numeric import Number, Vector, third_digit
from math_ai_agents.exercises.questions import Numbers
from math_ai_agents.models.arrays import Floats, Ints

ORIGINAL = Numbers(reward_1=-1, reward_2=-2, swap=0.8, leave=0.1, discount=0.9)
NAMES = {
    "states": Options({name: [f"s{name}", f"state {name}", f"stav {name}"] for name in "123"}),
    "actions": Options("ab"),
}
LIVE = ("1", "2")
PAIRS = ("1,a", "1,b", "2,a", "2,b")
# Whether it pays to move to the cheaper state, and whether one improvement of (a, a) finds that.
CONCLUSIONS = ((False, False), (True, False), (True, True), (True, True))


def candidates(dice: Dice) -> Iterator[Numbers]:
    wanted = dice.pick(CONCLUSIONS)
    while True:
        my = Numbers(
            reward_1=-dice.pick(range(1, 26)),
            reward_2=-dice.pick(range(1, 26)),
            swap=dice.pick([0.4, 0.6, 0.7, 0.75, 0.8, 0.9]),
            leave=dice.pick([0.1, 0.2, 0.25, 0.4]),
            discount=dice.pick([0.5, 0.6, 0.8, 0.9]),
        )
        if my.reward_1 != my.reward_2 and _conclusion(my) == wanted:
            yield my


def _conclusion(my: Numbers) -> tuple[bool, bool]:
    """Sorts random numbers more cheaply than `analyze`, which gives the keys.

    In the dearer state, a beats b if `swap` times the difference between the two states' values
    exceeds `leave` times the size of its own. Those values are first (b, b)'s, then (a, a)'s.
    """
    cheap, dear = sorted([-my.reward_1, -my.reward_2])
    mean = (dear + cheap) / 2 / (1 - my.discount)
    difference = (dear - cheap) / (1 - my.discount * (1 - 2 * my.swap))
    return (
        my.swap * (dear - cheap) > my.leave * dear,
        my.swap * difference > my.leave * (mean + difference / 2),
    )


def keys(my: Numbers) -> dict[str, Key]:
    plain, discounted = _iterate(my, 1, "b"), _iterate(my, my.discount, "a")
    waiting = _waiting(my.leave)
    rewards = np.array([my.reward_1, my.reward_2])
    best = _policy(plain, 0)
    return {
        "expected_tries": Number(
            waiting["expected_steps"][0], {"stay-and-move-exchanged": 1 / (1 - my.leave)}
        ),
        "six_failures": Number(waiting["distribution"][0], probability=True),
        "guess": best,
        "first_values": _values(
            plain,
            0,
            {"one-step-only": rewards, "stay-and-move-exchanged": rewards / (1 - my.leave)},
        ),
        "first_q": _q_values(plain, 0, rewards),
        "improved": best,
        "second_values": _values(plain, -1, _swap_exchanged(my, plain)),
        "second_q": _q_values(plain, -1, rewards),
        "endless_value": Number(_endless(), {"wrong-sign": np.inf}),
        "discounted_first": _values(discounted, 0, {"one-step-only": rewards}),
        "discounted_improved": _policy(discounted, 0),
        "discounted_best": _policy(discounted, -1),
        "discounted_values": _values(discounted, -1, {"discount-forgotten": plain["values"][:2]}),
        "model": Model(
            _model(my, my.swap),
            mdp_meaning,
            NAMES,
            {"stay-and-move-exchanged": _model(my, 1 - my.swap)},
        ),
    }


def _iterate(my: Numbers, discount: float, action: str) -> dict[str, Any]:
    model = {"builtin": "three-state", **vars(my), "discount": discount}
    return dict(analyze(6, {"model": model, "initial_policy": action})["metrics"])


@cache
def _endless() -> float:
    """The same for all students, since every step costs something."""
    return float(_iterate(ORIGINAL, 1, "a")["initial_values"][0])


@cache
def _waiting(leave: float) -> dict[str, Any]:
    chain = {"transition": [[1 - leave, leave], [0, 1]], "belief": [1, 0], "steps": 6}
    return dict(analyze(3, chain)["metrics"])


def _values(metrics: Mapping[str, Any], number: int, mistakes: Mapping[str, Any]) -> Vector:
    values = metrics["values_by_round"][number][:2]
    wrong = {**mistakes, "wrong-sign": np.negative(values)}
    return Vector(values, wrong, LIVE, third_digit(*values))


def _q_values(metrics: Mapping[str, Any], number: int, rewards: Floats) -> Vector:
    q = metrics["q_values_by_round"][number]
    return Vector(q, {"reward-forgotten": q - rewards.repeat(2)}, PAIRS, third_digit(*q))


def _policy(metrics: Mapping[str, Any], number: int) -> Policy:
    """The policy that improves on the one of that round."""
    rounds = np.reshape(metrics["q_values_by_round"], (-1, 2, 2))
    following = metrics["policy_by_round"][1:] + metrics["policy_by_round"][-1:]
    worst = [["ab"[action]] for action in rounds[number].argmin(axis=1)]
    return Policy(
        [[action] for action in following[number][:2]],
        NAMES["actions"],
        {"minimised-instead-of-maximised": worst},
        LIVE,
        any(map(_too_close, rounds.reshape(-1, 2).tolist())),
    )


def _too_close(q_values: list[float]) -> bool:
    """Whether working to three digits could leave a student unsure which is greater."""
    return close_call(q_values, max(0.137, 2.37 * third_digit(*q_values)))


def _swap_exchanged(my: Numbers, metrics: Mapping[str, Any]) -> dict[str, list[float]]:
    values = metrics["values"][:2]
    for state, reward in enumerate((my.reward_1, my.reward_2)):
        if metrics["policy"][state] == ["a"]:
            values[state] = values[1 - state] + reward / (1 - my.swap)
    return {"stay-and-move-exchanged": values}


def _model(my: Numbers, swap: float) -> dict[str, Any]:
    return {
        **{axis: options.names for axis, options in NAMES.items()},
        "transition": [
            [[1 - swap, swap, 0], [swap, 1 - swap, 0], None],
            [[1 - my.leave, 0, my.leave], [0, 1 - my.leave, my.leave], None],
        ],
        "reward": [[my.reward_1, my.reward_2, None]] * 2,
        "terminal": ["3"],
        "discount": 1,
    }


def _problem(dice: Dice) -> tuple[Floats, Floats, Ints, float]:
    states, actions = dice.pick([2, 3, 4, 5]), dice.pick([2, 3])
    return (
        dice.distributions(actions, states, states),
        dice.uniform(-10, 10, actions, states),
        np.array([dice.pick(range(actions)) for _ in range(states)]),
        dice.percent(50, 90),
    )


def _evaluate(transition: Floats, reward: Floats, policy: Ints, discount: float) -> Any:
    model = {"transition": transition, "reward": reward, "discount": discount}
    return analyze(6, {"model": model, "initial_policy": policy})["metrics"]["initial_values"]


def _transposed(transition: Floats, reward: Floats, policy: Ints, discount: float) -> Any:
    states = np.arange(len(policy))
    system = np.eye(len(policy)) - discount * transition[policy, states].T
    return np.linalg.solve(system, reward[policy, states])


TASKS = {
    "evaluate": Task(
        _problem,
        _evaluate,
        {
            "transposed": _transposed,
            "one-step-only": lambda _, reward, policy, __: reward[policy, np.arange(len(policy))],
        },
    )
}
