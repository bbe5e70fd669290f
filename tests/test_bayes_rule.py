from fractions import Fraction
from math import log, prod

import numpy as np
import pytest

from math_ai_agents.core import InputError, analyze, case


@pytest.mark.parametrize(
    ("name", "seen", "probability", "first_state"),
    [
        ("default", "positive", 0.108, 1 / 12),
        ("changed", "positive", 0.26, 9 / 13),
        ("used-car", "pass", 0.665, 16 / 19),
        ("used-car", "fail", 0.335, 28 / 67),
        ("bay-bridge", "reports-jam", 0.48, 3 / 4),
        ("bay-bridge", "reports-clear", 0.52, 1 / 13),
    ],
)
def test_one_reading(name, seen, probability, first_state):
    metrics = analyze(1, case(1, name) | {"observed": seen})["metrics"]
    assert metrics["observed_probability"] == pytest.approx(probability)
    assert metrics["posterior"] == pytest.approx([first_state, 1 - first_state])


def test_the_car_test_is_right_more_often_than_a_guess():
    metrics = analyze(1, case(1, "used-car"))["metrics"]
    assert metrics["accuracy_with_one_reading"] == pytest.approx(0.755)
    assert metrics["accuracy_without_reading"] == pytest.approx(0.7)


def test_natural_frequencies_are_whole_and_the_base_rate_is_explained():
    report = analyze(1, case(1))
    assert report["steps"][-1]["blocks"][1]["rows"] == [
        ["ill", "10", "9", "1"],
        ["well", "990", "99", "891"],
        ["total", "1000", "108", "892"],
    ]
    assert "starts at only 0.01" in report["interpretation"]


@pytest.mark.parametrize("seed", range(20))
def test_several_readings_agree_with_exact_fractions(seed):
    rng = np.random.default_rng(seed)
    weights = rng.integers(1, 9, (4, 3)).tolist()
    belief, *sensor = [[Fraction(w, sum(row)) for w in row] for row in weights]
    readings = rng.integers(0, 3, rng.integers(1, 30))
    joint = [p * prod(row[o] for o in readings) for p, row in zip(belief, sensor, strict=True)]
    metrics = analyze(1, {"belief": belief, "observation": sensor, "observed": readings})["metrics"]
    assert metrics["posterior"] == pytest.approx([p / sum(joint) for p in joint], rel=1e-12, abs=0)
    assert metrics["observed_probability"] == pytest.approx(sum(joint), rel=1e-12, abs=0)


def test_a_long_run_does_not_underflow_and_keeps_its_tie():
    sensor = [[0.9, 0.1], [0.1, 0.9]]
    readings = [0] * 50_000 + [1] * 50_000
    report = analyze(1, {"belief": [0.5, 0.5], "observation": sensor, "observed": readings})
    assert report["metrics"]["posterior"] == pytest.approx([0.5, 0.5])
    assert report["metrics"]["most_likely_states"] == [0, 1]
    assert report["metrics"]["log_likelihood"] == pytest.approx(50_000 * log(0.09))
    assert any("use log_likelihood" in line for line in report["limitations"])


def test_an_impossible_reading_is_named_with_its_step():
    inputs = {"belief": [0.5, 0.5], "observation": [[1, 0], [0, 1]], "observed": [0, 0, 1, 0]}
    with pytest.raises(InputError, match=r"observed\[2\]: reading 3, 1, is impossible"):
        analyze(1, inputs)


def test_a_large_sparse_sensor():
    names = [f"s{n}" for n in range(20_000)]
    sensor = {name: {name: 0.75, names[n - 1]: 0.25} for n, name in enumerate(names)}
    inputs = {"states": names, "observations": names, "observation": sensor}
    metrics = analyze(1, inputs | {"belief": [5e-5] * 20_000, "observed": ["s7", "s7"]})["metrics"]
    assert metrics["posterior"][6:10] == pytest.approx([0, 0.9, 0.1, 0])


def test_a_tie_says_whose_prior_it_quotes():
    inputs = {"belief": [0.25, 0.75], "observation": [[0.75, 0.25], [0.25, 0.75]], "observed": 0}
    assert (
        "(a tie), with probability 0.5 (state 0 was 0.25)" in analyze(1, inputs)["interpretation"]
    )
