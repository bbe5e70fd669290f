"""The input notation, tried through chapter 8."""

import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from jsonschema import Draft202012Validator

from math_ai_agents.core import InputError, analyze, case, report_text, schema, sweep, with_changes
from math_ai_agents.inputs.numbers import readings
from math_ai_agents.plotting import figure_svg
from math_ai_agents.report.wording import number

BRIDGE = case(8, "bay-bridge")


@pytest.mark.parametrize(
    "change",
    [
        {"belief": ["2/5", "60 %"]},
        {"belief": {"clear": "0,6", "jam": np.float64(0.4)}},
        {"belief": np.array([0.4, 0.6]), "states": np.array(["jam", "clear"])},
        {"observation": ((0.9, 0.1), {"reports-clear": 0.8, "reports-jam": 0.2})},
        {"observation": [np.array([0.9, 0.1]), np.array([0.2, 0.8])]},
        {"action_rewards": np.array([[60, 30], [40, 40]], order="F")},
        {"action_rewards": [[np.int64(60), "30"], "40"]},
        {"transition": {"jam": {"jam": 1}, "clear": {"clear": 1}}},
        {"observation_cost": "10/2", "objective": "Minimise", "$schema": "schema.json"},
    ],
)
def test_every_spelling_gives_the_same_metrics(change):
    assert analyze(8, BRIDGE | change)["metrics"] == analyze(8, BRIDGE)["metrics"]


STRUCTURAL_FAULTS = [
    (
        {"observation_costs": 1},
        'observation_costs: is not a known field. Did you mean "observation_cost"?',
    ),
    ({"belief": [True, False]}, "belief.jam: found true. Write a number"),
    ({"belief": [None, 1]}, "belief.jam: found null. Write a number"),
    ({"belief": [-0.1, 1]}, "belief.jam: found -0.1. Write a probability"),
    ({"belief": [[0.4], [0.6]]}, "belief.jam: found [0.4]. Write one number here"),
    ({"observation": [0.9, 0.1]}, "observation.jam: found 0.9. Write a list"),
    ({"action_rewards": [["ten", 1], 2]}, 'action_rewards.car.jam: found "ten"'),
    ({"observation_cost": True}, "observation_cost: found true"),
    ({"observation_cost": -1}, "observation_cost: found -1. Write a number that is at least 0"),
    ({"states": ["jam", "jam"]}, 'states: has "jam" twice'),
    ({"states": ["jam", 2]}, "states[1]: found 2"),
    ({"observed": True}, "observed: found true"),
    ({"objective": "minimum"}, 'Did you mean "minimize"?'),
]
OTHER_FAULTS = [
    ({"belief": [0.4, 0.3, 0.3]}, "of length 3. Give one entry for each state (states has 2)"),
    ({"belief": [0.4, 0.59]}, "belief: sums to 0.99 (0.4 + 0.59)"),
    ({"belief": [40, 60]}, "These look like percentages"),
    ({"belief": {"jamm": 1}}, 'has the key "jamm". No state has that name. Did you mean "jam"?'),
    ({"belief": np.array([True, False])}, "belief.jam: found true"),
    ({"observation": [[0.9, 0.2], [0.1, 0.8]]}, "transpose the table"),
    ({"observation": {"jam": [1, 0]}}, "observation.clear: is missing"),
    ({"action_rewards": {"car": {"jam": 1}, "train": 1}}, "action_rewards.car.clear: is missing"),
    ({"action_rewards": [[float("nan"), 1], 2]}, "found NaN. Write a finite number"),
    ({"action_rewards": np.array([[np.inf, 1], [1, 1]])}, "found Infinity"),
    ({"observation_cost": "1,000"}, "That can mean 1 or 1000"),
    ({"observation_cost": "-1/2"}, "at least 0"),
    ({"observed": 2}, "Indices of observations run from 0 to 1"),
    ({"observations": ["2", "1"], "observation": np.eye(2), "observed": 1}, "ambiguous"),
]


@pytest.mark.parametrize(("change", "message"), STRUCTURAL_FAULTS + OTHER_FAULTS)
def test_a_fault_gives_its_path_value_and_remedy(change, message):
    with pytest.raises(InputError) as caught:
        analyze(8, BRIDGE | change)
    assert message in str(caught.value)


@pytest.mark.parametrize(("change", "message"), STRUCTURAL_FAULTS)
def test_the_published_schema_catches_the_structural_faults_too(change, message):
    assert not Draft202012Validator(schema(8)).is_valid(BRIDGE | change), message


def test_every_fault_is_reported_once():
    inputs = case(8) | {"beleif": [1, 0], "transition": [[1, 1], [None, 1]], "observed": "x"}
    del inputs["belief"]
    with pytest.raises(InputError) as caught:
        analyze(8, inputs)
    faults = pickle.loads(pickle.dumps(caught.value)).faults
    paths = ["beleif", "observed", "transition[0]", "transition[1][0]"]
    assert sorted(fault.path for fault in faults) == paths


def test_keys_need_declared_names():
    with pytest.raises(InputError, match='List the names in "states"'):
        analyze(8, case(8) | {"belief": {"a": 1}})


def test_a_row_that_nearly_sums_to_one_is_rescaled_and_the_report_says_so():
    report = analyze(8, BRIDGE | {"belief": [0.33333, 0.66666]})
    assert report["metrics"]["predictive_belief"] == pytest.approx([1 / 3, 2 / 3], abs=1e-15)
    assert report["assumptions"][-1] == "belief summed to 0.99999 and was rescaled to 1."


@pytest.mark.parametrize("chapter", [0, 13, "belief", True, None, [8]])
def test_an_unknown_chapter(chapter):
    with pytest.raises(InputError, match=r"^chapter: found"):
        analyze(chapter, BRIDGE)


@pytest.mark.parametrize("chapter", ["8", "08", "ch08", "belief-information", np.int64(8)])
def test_the_names_of_a_chapter(chapter):
    assert analyze(chapter, BRIDGE)["chapter"] == 8


def test_the_receipt_and_the_evidence_follow_the_inputs():
    changes = [{}, {"units": "hours"}, {"observation_cost": 6}, {"belief": [0.6, 0.4]}]
    reports = [analyze(8, BRIDGE | change) for change in changes]
    assert len({report["receipt"]["inputs_sha256"] for report in reports}) == 4
    assert reports[0]["receipt"] == analyze(8, dict(reversed(BRIDGE.items())))["receipt"]
    assert reports[1]["evidence_kind"] == "supplied inputs, unverified"


@pytest.mark.parametrize(
    ("text", "meanings"),
    [
        ("1,000", [1, 1000]),
        ("0,842", [0.842]),
        ("1,000.5", [1000.5]),
        ("1 000,5", [1000.5]),
        ("1,000,000", [1e6]),
        ("84.2 %", [0.842]),
        ("−1/4", [-0.25]),
        ("1e-3", [0.001]),
        *((text, []) for text in ("1/0", "nan", "1e999", "1 2", "")),
    ],
)
def test_numbers_as_text(text, meanings):
    assert readings(text) == meanings


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.1 + 0.2, "0.3"), (-0.0, "0"), (0.99999999, "0.99999999"), (1e12 + 1, "1000000000001")],
)
def test_a_written_number_hides_noise_but_not_differences(value, text):
    assert number(value) == text


def test_sweeping_a_probability_rescales_its_row_and_leaves_the_inputs_alone():
    inputs = BRIDGE | {"belief": [0.4, 0.6]}
    reports = sweep(8, inputs, "belief.jam", [0, 0.25, 1])
    beliefs = [report["metrics"]["predictive_belief"] for report in reports]
    assert beliefs == [[0, 1], [0.25, 0.75], [1, 0]]
    assert inputs["belief"] == [0.4, 0.6]


def test_changes_reach_into_any_table():
    changed = with_changes(8, BRIDGE, {"action_rewards.train.jam": 50, "observation[0][0]": 0.75})
    assert changed["action_rewards"]["train"] == [50, 40]
    assert changed["observation"]["jam"] == {"reports-jam": 0.75, "reports-clear": 0.25}
    three = with_changes(8, {"belief": (0.5, 0.25, 0.25)}, {"belief[0]": 0.25, "belief.1": 0.125})
    assert three["belief"] == [0.25, 0.125, 0.625]


@pytest.mark.parametrize("path", ["", "belief[", "belief.fog", "belief[7]", "units.x", "model.x"])
def test_a_bad_path(path):
    with pytest.raises(InputError):
        with_changes(8, BRIDGE, {path: 1})


def test_names_stay_text():
    names = {"states": ["$x_1$", "<script>"], "actions": ["a|b", "=1+1"]}
    names["observations"] = ["žlutý", "晴天"]
    report = analyze(8, case(8) | names)
    drawn = " ".join(ElementTree.fromstring(figure_svg(report)).itertext())
    for name in (name for group in names.values() for name in group):
        assert name in drawn
        assert name in report_text(report)
    assert not any(raw in report._repr_markdown_() for raw in ("<script>", "$x_1$", "a|b"))
