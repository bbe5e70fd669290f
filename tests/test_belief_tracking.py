"""Chapter 9 through `analyze`, against answers worked by hand."""

import re
from math import log

import numpy as np
import pytest
from figure_checks import unreadable_text

from math_ai_agents.chapters.belief_tracking import problem, solution
from math_ai_agents.core import InputError, analyze, case, report_text, with_changes

PERFECT_SENSOR = {"transition": [[[1, 0], [0, 1]]], "observation": [[[1, 0], [0, 1]]]}


def metrics(name, **changes):
    return analyze(9, case(9, name) | changes)["metrics"]


def test_the_corridor():
    found = metrics("corridor")
    expected = [[1 / 3, 1 / 3, 0, 1 / 3], [0.1, 0.45, 0, 0.45], [0.1, 9 / 55, 0, 81 / 110]]
    assert found["beliefs"] == pytest.approx(np.array(expected))
    assert found["belief"] == found["beliefs"][-1]
    assert found["observation_probabilities"] == pytest.approx([2 / 3, 11 / 20])
    assert found["log_likelihood"] == pytest.approx(log(11 / 30))
    assert found["most_likely_path"] == ["cell-4"] * 3


def test_the_default_and_the_change_that_reverses_it():
    found = metrics("default")
    assert found["belief"] == pytest.approx([1 / 7, 6 / 7])
    assert found["likelihood"] == pytest.approx(0.32 * 0.56)
    assert found["smoothed_beliefs"][1] == pytest.approx([2 / 7, 5 / 7])
    assert found["most_likely_path"] == ["good", "worn", "worn"]
    assert found["path_probability"] == pytest.approx(5 / 7)
    assert metrics("changed")["most_likely_states"] == ["good"]


def test_the_umbrella_world_of_russell_and_norvig():
    model = {"transition": [[[0.7, 0.3], [0.3, 0.7]]], "observation": [[[0.9, 0.1], [0.2, 0.8]]]}
    found = analyze(9, {"model": model, "history": [{"observation": 0}] * 2})["metrics"]
    assert [row[0] for row in found["beliefs"]] == pytest.approx([0.5, 0.818, 0.883], abs=5e-4)
    assert found["smoothed_beliefs"][1][0] == pytest.approx(0.883, abs=5e-4)


def test_roars_on_opposite_sides_cancel_and_the_tie_is_reported():
    found = metrics("tiger", history=[["listen", "hear-left"], (0, 1)])
    assert found["most_likely_states"] == ["tiger-left", "tiger-right"]
    assert found["path_is_tied"]


def test_a_step_with_no_observation_only_predicts():
    found = metrics("default", history=[{"observation": None}] * 2)
    assert found["belief"] == pytest.approx([0.64, 0.36])
    assert found["log_likelihood"] == pytest.approx(0)


def test_an_empty_history_leaves_the_start():
    report = analyze(9, {"model": PERFECT_SENSOR, "belief": [0.3, 0.7]})
    assert report["metrics"]["belief"] == pytest.approx([0.3, 0.7])
    assert "Nothing has happened yet" in report_text(report, steps=True)


def test_a_history_of_100_000_observations():
    report = analyze(9, case(9, "tiger") | {"history": np.zeros((100_000, 2), int)})
    found = report["metrics"]
    assert found["log_likelihood"] == pytest.approx(100_000 * log(0.85) + log(0.5), rel=1e-12)
    assert found["belief"] == [1, 0]
    assert found["likelihood"] is None
    text = report_text(report, steps=True)
    assert "0 for tiger-right only because" in text
    assert "= 3.9e-7059" in text
    assert len(text) < 15_000


def test_large_tables_keep_some_times_and_say_so(monkeypatch):
    inputs = {"model": {"builtin": "corridor", "cells": 300}, "history": [[0, 0], [1, 0]] * 20}
    whole = analyze(9, inputs)["metrics"]
    monkeypatch.setattr(solution, "MOST_BELIEF_CELLS", 900)
    report = analyze(9, inputs)
    times = report["metrics"]["kept_times"]
    assert times == [0, 1, 2, 3, 4, 20, 40]
    for name in ("beliefs", "smoothed_beliefs"):
        assert np.allclose(report["metrics"][name], np.array(whole[name])[times])
    assert "7 of the 41 times" in report["limitations"][-1]
    assert "time 40" in report_text(report)


def test_a_long_corridor_moves_like_a_short_one():
    for cells in (10, 1000):
        model = {"builtin": "corridor", "cells": cells, "goal": cells, "success": 0.75}
        inputs = {"model": model, "belief": "cell-1", "history": [["west", "not-goal"]] * 2}
        assert analyze(9, inputs)["metrics"]["belief"][:3] == pytest.approx([0.75, 3 / 16, 1 / 16])


def test_an_impossible_observation_names_the_step_and_the_signal():
    inputs = {"model": PERFECT_SENSOR, "belief": [1, 0], "history": [[0, 0], [0, 1]]}
    message = r'history\[1\].observation: "observation 1" cannot be seen at step 2.*observation 0'
    with pytest.raises(InputError, match=message):
        analyze(9, inputs)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"action": "lisen", "observation": 0}, 'history[1].action: found "lisen"'),
        ({"action": 0, "observation": 2}, "history[1].observation: found 2"),
        ({"action": 0, "observation": True}, "history[1].observation: found true"),
        ({"action": 0, "observation": [1]}, "history[1].observation: found [1]"),
        ({"action": 0, "observed": 0}, 'Did you mean "observation"?'),
        ({"action": 0}, "history[1].observation: is missing"),
        ({"observation": 0}, "history[1].action: is missing"),
        (["hear-left", "listen"], "2 things to fix"),
        ("hear-left", 'history[1]: found "hear-left"'),
        (None, "history[1]: found null"),
    ],
)
def test_a_faulty_step_is_located(entry, message):
    with pytest.raises(InputError, match=re.escape(message)):
        metrics("tiger", history=[{"action": 0, "observation": 1}, entry])


def test_too_much_is_refused(monkeypatch):
    with pytest.raises(InputError, match="has 1000001 steps"):
        metrics("tiger", history=[[0, 0]] * 1_000_001)
    with pytest.raises(InputError, match="from 1 to 4"):
        analyze(9, with_changes(9, case(9, "corridor"), {"model.goal": 5}))
    monkeypatch.setattr(problem, "MAX_WORK", 100)
    with pytest.raises(InputError, match="about 2 steps"):
        metrics("tiger")


def test_the_steps_show_the_arithmetic():
    text = report_text(analyze(9, case(9)), steps=True)
    assert "P(worn) = 0.5 × 0.2 + 0.5 × 1 = 0.6" in text
    assert "P(worn | noisy) = 0.6 × 0.8 / 0.56 = 0.857143" in text
    assert "P(worn) = 0.5 × 0.8 / 0.56 = 0.714286" in text
    assert "1 × 0.2 × 0.8 × 1 × 0.8 = 0.128" in text


@pytest.mark.parametrize(("n_states", "n_steps"), [(3, 0), (3, 3), (4, 7), (30, 20), (45, 1000)])
def test_the_figure_stays_readable_with_long_names(n_states, n_steps):
    rng = np.random.default_rng(0)
    model = {
        "states": [f"a rather long name for $x_{n}$, which is state {n}" for n in range(n_states)],
        "actions": ["wait for the next reading to arrive"],
        "observations": ["the alarm rings twice", "nothing is heard at all"],
        "transition": rng.dirichlet(np.full(n_states, 0.1), (1, n_states)),
        "observation": rng.dirichlet([1, 1], (1, n_states)),
    }
    history = [[0, signal] for signal in rng.integers(2, size=n_steps)]
    assert unreadable_text(analyze(9, {"model": model, "history": history})) == []


def test_with_one_action_a_list_of_observations_is_a_history():
    assert metrics("default", history=["noisy", 1])["belief"] == pytest.approx([1 / 7, 6 / 7])
    assert metrics("default", history=[None])["belief"] == pytest.approx([0.8, 0.2])


def test_a_bare_observation_is_refused_in_the_models_own_words_if_actions_differ():
    with pytest.raises(InputError, match='"action": "wait", "observation": "drooping"'):
        metrics("transfer", history=["firm"])
