import math
from itertools import pairwise

import numpy as np
import pytest

from math_ai_agents.core import InputError, analyze, case, sweep

ATTITUDES = [
    ({}, lambda x: x),
    ({"utility": "exponential", "risk_tolerance": 7}, lambda x: 7 * (1 - np.exp(-x / 7))),
    ({"utility": "exponential", "risk_tolerance": -9}, lambda x: -9 * (1 - np.exp(x / 9))),
    ({"utility": "logarithmic", "wealth": 40}, lambda x: np.log(40 + x)),
    ({"utility": "power", "wealth": 40, "exponent": 0.5}, lambda x: np.sqrt(40 + x)),
    ({"utility": "power", "wealth": 40, "exponent": 3}, lambda x: (40 + x) ** 3),
]


def metrics_of(belief, rewards, **more):
    return analyze(2, {"belief": belief, "action_rewards": rewards, **more})["metrics"]


@pytest.mark.parametrize(
    ("name", "values", "best", "perfect", "turn"),
    [("used-car", [5800, 0], "buy", 1200, 2 / 7), ("bay-bridge", [42, 40], "train", 6, 1 / 3)],
)
def test_solved_problems(name, values, best, perfect, turn):
    metrics = analyze(2, case(2, name))["metrics"]
    assert metrics["expected_values"] == metrics["certainty_equivalents"] == pytest.approx(values)
    assert metrics["best_actions"] == [best]
    assert metrics["value_of_perfect_information"] == pytest.approx(perfect)
    assert [row["probability"] for row in metrics["break_even_probabilities"]] == pytest.approx(
        [turn]
    )


@pytest.mark.parametrize(("attitude", "u"), ATTITUDES)
@pytest.mark.parametrize("seed", range(8))
def test_every_attitude_agrees_with_its_definition(attitude, u, seed):
    rng = np.random.default_rng(seed)
    states = rng.integers(2, 5)
    belief, rewards = rng.dirichlet(np.ones(states)), rng.uniform(-10, 10, (5, states))
    metrics = metrics_of(belief, rewards, **attitude)
    utilities = u(rewards) @ belief
    assert metrics["expected_utilities"] == pytest.approx(utilities)
    assert u(np.array(metrics["certainty_equivalents"])) == pytest.approx(utilities)
    assert metrics["best_actions"] == [utilities.argmax()]
    fee = metrics["value_of_perfect_information"]
    assert u(rewards.max(axis=0) - fee) @ belief == pytest.approx(utilities.max())

    def best_at(p):
        return int((u(rewards) @ [p, *(1 - p) * belief[1:] / belief[1:].sum()]).argmax())

    turns = [row for row in metrics["break_even_probabilities"] if row["state"] == 0]
    scanned = [(a, b) for a, b in pairwise(map(best_at, np.linspace(0, 1, 2001))) if a != b]
    assert [(row["below"][0], row["above"][0]) for row in turns] == scanned
    for row in turns:
        assert [best_at(row["probability"] - 1e-9)] == row["below"]
        assert [best_at(row["probability"] + 1e-9)] == row["above"]


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_ties_and_order_survive_a_change_of_units(scale):
    rewards = scale * np.array([[1, 2], [1.7, 1.7], [1.7 - 1e-10, 1.7], [-1e9, 0]])
    assert metrics_of([0.3, 0.7], rewards)["best_actions"] == [0, 1]


def test_dominance_is_strict_or_weak_and_follows_the_objective():
    rewards = [[1, 1], [2, 2], [2, 1], [2, 2]]
    assert metrics_of([0.5, 0.5], rewards)["dominated_actions"] == [
        {"action": 0, "by": 1, "strictly": True},
        {"action": 2, "by": 1, "strictly": False},
    ]
    as_costs = metrics_of([0.5, 0.5], rewards, objective="minimize")
    assert [row["action"] for row in as_costs["dominated_actions"]] == [1, 2, 3]


def test_extreme_aversion_neither_overflows_nor_invents_ties():
    rewards = [[5000, 6000], [5000, 5000], [-1e6, 1e6]]
    metrics = metrics_of([0.5, 0.5], rewards, utility="exponential", risk_tolerance=1)
    assert metrics["best_actions"] == [0]
    assert metrics["certainty_equivalents"] == pytest.approx(
        [5000 + math.log(2), 5000, -1e6 + math.log(2)]
    )
    assert metrics["expected_utilities"][2] == "-inf"


def test_a_huge_tolerance_is_neutral():
    (report,) = sweep(2, case(2, "changed"), "risk_tolerance", [1e18])
    assert report["metrics"]["certainty_equivalents"] == pytest.approx([55, 37, 0], rel=1e-12)


def test_the_square_root_of_nothing():
    metrics = metrics_of([0.5, 0.5], [[0, 100], [25, 25]], utility="power", wealth=0, exponent=0.5)
    assert metrics["best_actions"] == [0, 1]
    assert metrics["risk_premiums"] == pytest.approx([25, 0])


def test_aversion_to_a_cost_raises_its_certainty_equivalent():
    metrics = metrics_of(
        [0.5, 0.5], [[0, 75]], objective="minimize", utility="logarithmic", wealth=100
    )
    assert metrics["certainty_equivalents"] == pytest.approx([50])
    assert metrics["risk_premiums"] == pytest.approx([12.5])


@pytest.mark.parametrize(
    ("attitude", "message"),
    [
        ({"risk_tolerance": 5}, 'Set "utility" to "exponential"'),
        ({"utility": "power", "wealth": 60}, "exponent: is missing"),
        ({"utility": "logarithmic", "wealth": 50}, "the worst outcome leaves 0"),
        ({"utility": "exponential", "risk_tolerance": 0}, "Write a positive number"),
    ],
)
def test_a_risk_attitude_is_never_guessed(attitude, message):
    with pytest.raises(InputError, match=message):
        analyze(2, case(2) | attitude)
