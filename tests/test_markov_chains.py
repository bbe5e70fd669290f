"""Chapter 3 through `analyze`, against closed forms."""

import numpy as np
import pytest
from figure_checks import unreadable_text

from math_ai_agents import core


def analyze(name, **changes):
    return core.analyze(3, core.case(3, name) | changes)


def lines_of(report):
    blocks = (block for step in report["steps"] for block in step["blocks"])
    return [line for block in blocks for line in block.get("lines", ())]


def test_the_weather_can_be_checked_by_hand():
    report = analyze("default")
    metrics = report["metrics"]
    assert metrics["distribution"] == pytest.approx([0.86, 0.14])
    assert metrics["stationary_distribution"] == pytest.approx([5 / 6, 1 / 6])
    assert metrics["mean_return_times"] == pytest.approx([1.2, 6])
    assert metrics["expected_steps"] == pytest.approx([10, 0])
    assert "step 2, sunny: 0.9 × 0.9 + 0.1 × 0.5 = 0.86" in lines_of(report)
    assert "t(sunny) = 1 + 0.9 × t(sunny) + 0.1 × t(rainy)" in lines_of(report)


@pytest.mark.parametrize("steps", [0, 1, 7, 10**15])
def test_the_weather_follows_its_closed_form(steps):
    sunny = analyze("default", steps=steps)["metrics"]["distribution"][0]
    assert sunny == pytest.approx(5 / 6 + 0.4**steps / 6, rel=1e-13)


def test_the_gambler_is_ruined_as_the_textbook_says():
    metrics = analyze("gamblers-ruin")["metrics"]
    coins = np.arange(5)
    rich = (1.5**coins - 1) / (1.5**4 - 1)
    assert metrics["targets"] == ["0", "4"]
    assert metrics["absorption_probabilities"] == pytest.approx(np.column_stack((1 - rich, rich)))
    assert metrics["expected_steps"] == pytest.approx((coins - 4 * rich) / 0.2)
    assert metrics["stationary_distribution"] is None
    assert metrics["stationary_distributions"] == [[1, 0, 0, 0, 0], [0, 0, 0, 0, 1]]


def test_targets_keep_the_order_they_were_given_in():
    metrics = analyze("agent", targets=["handed over", "review"])["metrics"]
    assert metrics["absorption_probabilities_from_start"] == pytest.approx([0.2, 0.8])
    assert metrics["absorption_probabilities"][3] == [0, 0]
    assert metrics["expected_steps"] == [pytest.approx(4), pytest.approx(3), 0, "inf", 0]


def test_a_periodic_chain_has_shares_of_time_but_no_limit():
    report = analyze("periodic", steps=10**12)
    assert report["metrics"]["period"] == 2
    assert report["metrics"]["distribution"] == pytest.approx([1 / 4, 0, 3 / 4, 0])
    assert report["metrics"]["stationary_distribution"] == pytest.approx(np.array([1, 3, 3, 1]) / 8)
    assert report["metrics"]["expected_steps"] == ["inf"] * 4
    assert "period 2" in report["interpretation"]


def test_a_chance_of_being_trapped_makes_the_wait_infinite():
    report = analyze("trapped")
    assert report["metrics"]["expected_steps"] == ["inf", 0, "inf", "inf"]
    assert report["metrics"]["long_run_distribution"] == pytest.approx([0, 0.9, 0.05, 0.05])
    assert "With probability 0.1 it never gets there" in report["interpretation"]


def test_rare_moves_keep_their_digits():
    metrics = analyze("default", transition=[[1, 1e-20], [3e-20, 1]])["metrics"]
    assert metrics["stationary_distribution"] == pytest.approx([0.75, 0.25], rel=1e-14)
    assert metrics["expected_steps"] == pytest.approx([1e20, 0], rel=1e-14)


def queue(n, up, name="s"):
    names = [f"{name}{k}" for k in range(n)]
    rows = {
        state: {names[max(k - 1, 0)]: 1 - up, names[min(k + 1, n - 1)]: up}
        for k, state in enumerate(names)
    }
    return {"states": names, "transition": rows, "belief": names[0], "targets": names[-1]}


def test_a_wait_beyond_floating_point_is_left_out_and_not_called_infinite():
    report = core.analyze(3, queue(5000, 0.25))
    assert report["metrics"]["stationary_distribution"][0] == pytest.approx(2 / 3)
    assert report["metrics"]["expected_steps"] is None
    assert report["metrics"]["absorption_probabilities_from_start"] == [1]
    assert report["metrics"]["mean_return_times"][-1] is None
    assert any("expected_steps is left out" in line for line in report["limitations"])


def test_many_absorbing_states_need_no_square_table():
    names = [f"s{k}" for k in range(3000)]
    report = core.analyze(3, {"states": names, "transition": {s: {s: 1} for s in names}})
    assert report["metrics"]["absorption_probabilities"] is None
    assert report["metrics"]["absorption_probabilities_from_start"] == [1 / 3000] * 3000
    assert any("equally likely" in line for line in report["assumptions"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"targets": ["rainy", 1]}, "has rainy twice"),
        ({"targets": "rain"}, 'Did you mean "rainy"'),
        ({"steps": 10**16}, "at most"),
        ({"transition": [[0.9, 0.5], [0.1, 0.5]]}, "transpose"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(core.InputError, match=message):
        analyze("default", **changes)


def test_thirty_long_names_can_be_read():
    assert unreadable_text(core.analyze(3, queue(30, 0.4, "customers waiting in line: "))) == []
