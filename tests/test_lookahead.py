"""Chapter 11, through `analyze`."""

import numpy as np
import pytest
from figure_checks import unreadable_text

from math_ai_agents import core

TIGER = {"builtin": "tiger"}
RESET = [[0.5, 0.5], [0.5, 0.5]]


def report(**inputs):
    return core.analyze(11, {"model": TIGER, "runs": 0, **inputs})


def metrics(**inputs):
    return report(**inputs)["metrics"]


def written_tiger(scale=1, hearing=((0.85, 0.15), (0.15, 0.85))):
    return {
        "transition": [[[1, 0], [0, 1]], RESET, RESET],
        "observation": [hearing, RESET, RESET],
        "reward": [[scale * r for r in row] for row in ((-1, -1), (-100, 10), (10, -100))],
        "discount": 0.95,
    }


def test_the_default_case_by_hand():
    found = core.analyze(11, core.case(11))["metrics"]
    assert found["expected_return"] == pytest.approx(-1.95 + 0.95**2 * (7.225 - 2.25 - 0.255))
    assert found["listens_capped"] == pytest.approx(2.255)


def test_leads_in_the_tiger_played_once():
    rows = core.analyze(11, core.case(11, "tiger-once"))["metrics"]["comparison"]
    values = [-15 / 2, 595 / 149, 2549 / 494, 175155 / 41801, 403417 / 142010]
    for lead, (row, value) in enumerate(zip(rows, values, strict=True), 1):
        belief = 17**lead / (17**lead + 3**lead)
        assert (row["return"], row["endless"]) == pytest.approx((value, value), rel=1e-12)
        assert (row["belief"], row["accuracy"]) == pytest.approx((belief, belief), rel=1e-12)
        assert row["listens"] == pytest.approx(lead * (2 * belief - 1) / 0.7)  # Wald's identity


@pytest.mark.parametrize("side", ["tiger-left", "tiger-right"])
def test_a_lead_is_worth_the_same_in_both_states(side):
    found = metrics(model=TIGER | {"once": True}, lead=3, belief=side)
    assert found["endless_return"] == pytest.approx(2549 / 494)


def test_leads_in_endless_repeated_play():
    found = [row["endless"] for row in metrics(lead=5)["comparison"]]
    assert found == pytest.approx(
        [-2870 / 39, 19.3713683749, 16.2589512358, 8.63638851, 2.90338287]
    )


@pytest.mark.parametrize(("once", "value"), [(False, 4063900 / 209789), (True, 2549 / 494)])
def test_the_optimal_policy(once, value):
    found = metrics(model=TIGER | {"once": once}, policy="optimal")
    assert found["endless_return"] == pytest.approx(value)
    assert found["opening_lead"] == 2 + once


@pytest.mark.parametrize("sign", [1, -1])
def test_the_plans_of_chapter_10_play_like_a_lookahead(sign):
    inputs = {"model": written_tiger(sign), "objective": "minimize" if sign < 0 else "maximize"}
    plans = core.analyze(10, inputs | {"horizon": 3})["metrics"]
    found = metrics(**inputs, **{key: plans[key] for key in ("alpha_vectors", "plan_actions")})
    assert found["expected_return"] == pytest.approx(sign * 13.8582749391)
    assert found["return_sd"] == pytest.approx(11.5089751383)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_a_tie_goes_to_the_first_action_in_any_units(scale):
    found = report(model=written_tiger(scale, [[0.9, 0.1], [0.1, 0.9]]))
    assert found["metrics"]["opening_lead"] == 2  # one roar gives 0.9, where opening earns -1 too
    assert any("Actions tie at 2" in line for line in found["limitations"])


def test_a_huge_offset_leaves_the_order_and_the_spread():
    model = written_tiger()
    model["reward"] = [[r + 1e9 for r in row] for row in model["reward"]]
    assert metrics(model=model)["return_sd"] == pytest.approx(29.7154762928, rel=1e-6)


def test_a_reward_by_next_state_has_its_spread():
    coin = {"transition": [RESET], "observation": [[[1], [1]]], "discount": 0.5}
    found = metrics(model=coin | {"reward": [[[1, -1], [1, -1]]]}, steps=2, runs=4000)
    assert (found["return_sd"], found["endless_sd"]) == pytest.approx((1.25**0.5, (4 / 3) ** 0.5))
    assert found["accuracy"] is None


@pytest.mark.parametrize(
    ("changes", "endless", "listens"),
    [
        ({}, "inf", 400 / 149),
        ({"accuracy": 0.5}, "-inf", "inf"),
        ({"accuracy": 0.55}, "-inf", None),
    ],
)
def test_endless_play_without_a_discount(changes, endless, listens):
    found = metrics(model=TIGER | {"discount": 1} | changes)
    assert found["endless_return"] == endless
    assert listens is None or found["listens_uncapped"] == pytest.approx(listens)


def test_beliefs_that_never_repeat_still_give_endless_play():
    model = written_tiger(hearing=[[0.83, 0.17], [0.29, 0.71]])
    short, long = report(model=model, steps=5), metrics(model=model, steps=600, listen_cap=300)
    assert short["metrics"]["endless_return"] == pytest.approx(long["expected_return"], rel=1e-10)
    assert short["metrics"]["listens_uncapped"] == pytest.approx(long["listens_capped"])
    assert any("could not all be listed" in line for line in short["limitations"])


def test_endless_play_is_withheld_if_the_beliefs_not_followed_matter():
    drifting = {"transition": [[[0.9, 0.1], [0.2, 0.8]]], "reward": [[1, 0]], "discount": 0.95}
    found = metrics(model=drifting | {"observation": [[[0.7, 0.3], [0.4, 0.6]]]}, steps=2)
    assert found["expected_return"] == pytest.approx(0.5 + 0.95 * 0.55)
    assert found["endless_return"] is None


def test_too_many_beliefs_give_an_estimate_that_says_so():
    found = report(lookahead=2, max_beliefs=3, runs=3000)
    low, high = found["metrics"]["return_interval"]
    assert found["metrics"]["evaluation"] == "simulated"
    assert found["metrics"]["endless_return"] is None
    assert high - low == pytest.approx(2 * 1.96 * 11.509 / 3000**0.5, rel=0.15)
    assert (low + high) / 2 == pytest.approx(13.858, abs=high - low)
    assert "±" in found["interpretation"]
    assert "simulated" in found["figure"][0]["title"]
    assert unreadable_text(found) == []


def test_the_seed_decides_the_runs():
    first, again, other = (metrics(runs=100, seed=seed)["simulation"] for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"lookahead": 2, "lead": 2}, "another policy"),
        ({"policy": "lead"}, "lead.*missing"),
        ({"lead": 2, "listening": []}, "one listening action"),
        ({"alpha_vectors": [[1, 2]], "plan_actions": [0, 1]}, "each of the 1 plans"),
        ({"alpha_vectors": [[1, 2, 3]], "plan_actions": [0]}, "alpha_vectors"),
        ({"runs": 5}, "at least 30"),
        ({"max_beliefs": 2}, "Allow some runs"),
        ({"steps": 10**12}, "at most 10000"),
        ({"policy": "optimal", "model": TIGER | {"discount": 1}}, "no finite value"),
    ],
)
def test_bad_input_names_its_cause(inputs, message):
    with pytest.raises(core.InputError, match=message):
        report(**inputs)


def test_a_brief_sweep_has_the_same_numbers_and_no_steps():
    full, brief = (core.sweep(11, core.case(11), "steps", [2], brief=b)[0] for b in (False, True))
    assert brief == full | {"steps": [], "figure": []} != full


@pytest.mark.parametrize(("discount", "value"), [(0.9, 8.04701743153), (0.95, 14.7147976835)])
def test_a_lead_of_2_beats_the_patient_lookahead(discount, value):
    found = metrics(model=TIGER | {"discount": discount}, lead=2, steps=30)
    assert found["expected_return"] == pytest.approx(value)


@pytest.mark.parametrize("max_beliefs", [1000, 1])
def test_a_large_model_with_a_sparse_sensor(max_beliefs):
    """The state is drawn afresh and then seen, and the agent bets on its parity."""
    parity = np.arange(204) % 2 * 2 - 1
    model = {"transition": np.full((2, 204, 204), 1 / 204), "observation": [np.eye(204)] * 2}
    model |= {"reward": [parity, -parity], "discount": 1}
    found = metrics(model=model, steps=5, runs=100, max_beliefs=max_beliefs)
    assert found["evaluation"] == ("simulated" if max_beliefs == 1 else "exact")
    # Only the first bet is blind.
    assert found["expected_return"] == pytest.approx(4, abs=0.4 if max_beliefs == 1 else 1e-9)
