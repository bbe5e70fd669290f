import tracemalloc
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from figure_checks import unreadable_text

from math_ai_agents.core import InputError, analyze, case, report_text, sweep

LEADING = (
    "predictive_belief",
    "posterior",
    "observed_probability",
    "act_now_value",
    "observe_then_act_value",
    "gross_value_of_information",
    "net_value_of_information",
    "posterior_action",
)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("default", ([0.5, 0.5], [0.9, 0.1], 0.5, 0, 7, 8, 7, 0)),
        ("changed", ([0.5, 0.5], [0.5, 0.5], 0.5, 0, -1, 0, -1, 0)),
        ("transfer", ([0.6, 0.4], [0.3, 0.7], 0.4, 1.4, 2.28, 1.08, 0.88, 1)),
        ("used-car", ([0.7, 0.3], None, None, 5800, 4800, 0, -1000, None)),
        ("bay-bridge", ([0.4, 0.6], None, None, 40, 41, 4, -1, None)),
    ],
)
def test_the_leading_metrics(name, expected):
    metrics = analyze(8, case(8, name))["metrics"]
    assert tuple(metrics)[:8] == LEADING
    assert [metrics[key] for key in LEADING] == [
        pytest.approx(value, abs=1e-12) for value in expected
    ]


def test_the_used_car_test_never_changes_the_decision():
    report = analyze(8, case(8, "used-car"))
    metrics = report["metrics"]
    assert metrics["signal_probabilities"] == pytest.approx([0.665, 0.335])
    assert [row[0] for row in metrics["signal_posteriors"]] == pytest.approx([16 / 19, 28 / 67])
    assert [row[0] for row in metrics["signal_action_values"]] == pytest.approx(
        [148000 / 19, 124000 / 67]
    )
    assert metrics["signal_best_actions"] == [["buy"], ["buy"]]
    assert metrics["value_of_perfect_information"] == pytest.approx(1200)
    assert metrics["gross_value_of_information"] == 0
    assert "never changes the decision: buy stays best" in report["interpretation"]


def test_a_coin_says_nothing_and_the_tie_is_shown():
    report = analyze(8, case(8, "changed"))
    assert report["metrics"]["worthless_because"] == "signal says nothing"
    assert report["metrics"]["best_actions"] == report["metrics"]["act_now_actions"] == [0, 1]
    assert "says nothing" in report["interpretation"]


def test_the_bay_bridge_keeps_its_minutes():
    report = analyze(8, case(8, "bay-bridge"))
    assert report["metrics"]["signal_best_actions"] == [["train"], ["car"]]
    assert np.array(report["metrics"]["signal_action_values"])[:, 0] == pytest.approx(
        [52.5, 420 / 13]
    )
    assert report["metrics"]["value_of_perfect_information"] == pytest.approx(6)
    assert "41 minutes, against 40 minutes" in report_text(report, steps=True)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_the_break_even_cost_is_a_tie_at_any_scale(scale):
    inputs = case(8, "transfer")
    inputs["action_rewards"] = scale * np.array(inputs["action_rewards"])
    costs = scale * 1.08 * np.array([1 - 1e-10, 1, 1 + 1e-10])
    reports = sweep(8, inputs, "observation_cost", costs)
    assert [report["metrics"]["decision"] for report in reports] == ["observe", "either", "act now"]


@pytest.mark.parametrize("seed", range(60))
def test_values_agree_with_trying_every_rule_in_exact_fractions(seed):
    rng = np.random.default_rng(seed)
    states, signals, actions = rng.integers(1, 5, 3)

    def distribution(size):
        weights = rng.multinomial(4, np.ones(size) / size).tolist()
        return [Fraction(weight, 4) for weight in weights]

    belief = np.array(distribution(states))
    transition = np.array([distribution(states) for _ in range(states)])
    sensor = np.array([distribution(signals) for _ in range(states)])
    rewards = np.array(rng.integers(-3, 4, (actions, states)).tolist(), object) * Fraction(1, 10)
    best, sign = [(max, 1), (min, -1)][seed % 2]
    prediction = belief @ transition
    now = best(rewards @ prediction)
    informed = best(
        sum(prediction[s] * sensor[s, o] * rewards[rule[o], s] for s, o in np.ndindex(sensor.shape))
        for rule in product(range(actions), repeat=signals)
    )
    inputs = {"belief": belief, "transition": transition, "observation": sensor}
    inputs |= {"action_rewards": rewards, "objective": f"{best.__name__}imize"}
    metrics = analyze(8, inputs | {"observation_cost": "1/20"})["metrics"]
    assert metrics["act_now_value"] == pytest.approx(now)
    assert metrics["act_now_actions"] == np.flatnonzero(rewards @ prediction == now).tolist()
    assert metrics["observe_then_act_value"] == pytest.approx(informed - sign * 0.05)
    assert metrics["gross_value_of_information"] == pytest.approx(
        sign * (informed - now), rel=1e-12, abs=0
    )
    assert [row is None for row in metrics["signal_posteriors"]] == list(prediction @ sensor == 0)


def test_an_impossible_observation_is_refused():
    inputs = case(8) | {"belief": [1, 0], "observation": [[1, 0], [0, 1]], "observed": 1}
    with pytest.raises(InputError, match=r"observed: the signal 1 is impossible.*update step"):
        analyze(8, inputs)


def ring(size, name="s{}"):
    names = [name.format(n) for n in range(size)]
    return {
        "states": names,
        "observations": names,
        "belief": [1 / size] * size,
        "transition": {name: {names[n - 1]: 1} for n, name in enumerate(names)},
        "observation": {name: {name: 1} for name in names},
        "action_rewards": [[1, -1] * (size // 2), 0],
    }


def test_a_large_sparse_input_stays_sparse_and_its_steps_say_they_are_cut():
    analyze(8, ring(300))  # imports SciPy
    inputs = ring(10_000)
    tracemalloc.start()
    report = analyze(8, inputs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    assert report["metrics"]["gross_value_of_information"] == pytest.approx(0.5)
    assert report["metrics"]["signal_posteriors"][5] == {"s5": pytest.approx(1)}
    text = report_text(report, steps=True)
    assert "Cut short" in text
    assert len(text) < 20_000


@pytest.mark.parametrize("size", [4, 30, 100])
def test_the_figure_can_be_read_with_many_long_names(size):
    inputs = ring(size, "a state with a name that goes on and on, number {}")
    assert unreadable_text(analyze(8, inputs)) == []
