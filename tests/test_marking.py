"""What the marker accepts, refuses and holds, and that no data can break it."""

import json
import re
import subprocess
import sys
import warnings
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from threading import Thread

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from math_ai_agents.core import InputError, analyze, case
from math_ai_agents.exercises import (
    LANGUAGES,
    NAMES,
    Marker,
    Sheet,
    answer_data,
    check,
    find_assignment,
    variant,
)
from math_ai_agents.exercises.phrases import shipped

MARKERS = {name: Marker(find_assignment(name), "course", "secret") for name in NAMES}


def mark(assignment, name, value):
    """The mark for one part with the practice numbers, by way of strict JSON."""
    marker = MARKERS[assignment]
    question = next(each for each in marker.assignment.questions if name in each.names)
    data = answer_data([name], {name: value}, marker.inputs[question.id])
    marks = marker.mark("", {question.id: json.loads(json.dumps(data, allow_nan=False))})
    return next(part for part in marks[question.id].parts if part.name == name)


def cases(table):
    return [(*part.split(), value) for part, values in table.items() for value in values]


RIGHT = {
    "used-car good_if_pass": [
        *(0.842, 0.84, "16/19", "84.2 %", "84%", "0,842", " .842 ", Fraction(16, 19)),
        *(np.float32(0.842), np.array(0.842), np.array([0.842]), Decimal("0.8421")),
    ],
    "used-car profit_if_pass": [7788, 7760, 7790, 7789, np.int64(7789), "7 789,47 Kč", "7,789.47"],
    "used-car profit_if_fail": [1852, 1880, 1850],
    "used-car gross_value": [0, -0.0, -0.6, "0 CZK"],
    "used-car net_value": ["−1000", "-1 000"],
    "used-car action_if_pass": ["buy", " BUY ", "Koupit", ["buy"], {"buy"}, np.str_("buy")],
    "bay-bridge jam_if_reports_clear": [0.08, 0.077, 0.0769, "1/13"],
    "bay-bridge total_time": [41, 41.05, "41 min"],
    "three-state improved": [
        "(b,a)",
        "ba",
        "B A",
        ("b", "a"),
        {2: "a", 1: "b"},
        [["b"], ["a"], []],
    ],
    "three-state second_values": [np.array([-10, -12.5]), "-10; -12,5", {"2": -12.5, "1": -10}],
    "three-state first_q": [
        np.array([[-19, -10], [-14, -20]]),
        {(1, "a"): -19, (1, "b"): -10, (2, "b"): -20, (2, "a"): -14},
    ],
    "four-square winner": ["Player A", "hráč A"],
    "four-square endings": [[(3, 1), (4, 3)], "(4,3), (3,1)"],
    "used-car profit_untested": ["CZK 5800", "5 800,- Kč"],
    "beliefs capacity": ["0.39 bits"],
    "three-state endless_value": ["-inf", "−∞", -np.inf],
    "four-square line": [[(1, 4), (2, 4), (2, 3), (4, 3)], "(1,4), (2, 4), (2,3), (4,3)"],
    "tiger survivors": [
        {"Li R R", "LiLiR", "li li li", ("Li", "L", "Li"), "Li L L"},
        "Li R R, Li Li R, Li Li Li, Li L Li, Li L L",
    ],
    "beliefs posterior": ["(0.9, 0.1)", ("90 %", "1/10"), np.array([[0.9, 0.1]]), {1: 0.1, 0: 0.9}],
}
WRONG = {
    "used-car good_if_pass": [
        0.8,
        0.86,
        0.82,
        84.2,
        [0.842, 0.418],
        np.nan,
        np.inf,
        1j,
        "x",
        print,
    ],
    "used-car profit_if_pass": [7600, 8000, "7,000", 10**400],
    "used-car gross_value": [False, np.False_, None, ..., "", [], [False], np.nan, 200, b"0"],
    "used-car strategy": [["buy", "walk-away", "test"], "buy or test", True, 0, [], {"buy": 1}],
    "bay-bridge jam_if_reports_clear": [0.07, 0.1],
    "bay-bridge total_time": [40.8, 40],
    "three-state improved": [[["a", "b"]] * 2, {"a", "b"}, "b", "ab"],
    "three-state second_values": [{-10, -12.5}, [-10], [-10, np.nan], np.zeros(10**6)],
    "four-square row_4": [[True, True, True, -1, True, -1, True]],
    "three-state first_q": [[[-19, -14], [-10, -20]], [[-19, -10], [-14]], [{-19, -10}] * 2],
    "four-square endings": [[(4, 3), (4, 2), (2, 1), (3, 1)], (4, 3)],
    "four-square reachable": [9.005, 11],
    "four-square line": [[(1, 4), (2, 4), (2, 3)], [[(1, 4), (2, 4)]] * 4],
    "tiger survivors": [[f"Li {a} {b}" for a in ("Li", "L", "R") for b in ("Li", "L", "R")]],
}
HELD = {
    "used-car profit_untested": ["5,800", "5.800 Kč", (5, 800)],
    "used-car net_value": ["-1,000", (-1, 000)],
    "used-car good_if_pass": [(0, 842)],
    "three-state second_values": [[-10, "-12,500"]],
}


@pytest.mark.parametrize(("assignment", "name", "value"), cases(RIGHT))
def test_accepted(assignment, name, value):
    part = mark(assignment, name, value)
    assert (part.points, part.held) == (part.max_points, False)


@pytest.mark.parametrize(("assignment", "name", "value"), cases(WRONG))
def test_refused(assignment, name, value):
    part = mark(assignment, name, value)
    assert (part.points, part.held) == (0, False)


@pytest.mark.parametrize(("assignment", "name", "value"), cases(HELD))
def test_held_when_the_reading_decides(assignment, name, value):
    part = mark(assignment, name, value)
    assert (part.points, part.held) == (0, True)


@pytest.mark.parametrize(
    ("assignment", "name", "value", "label"),
    [
        ("beliefs", "drifted_posterior", [0.16 / 0.3, 0.14 / 0.3], "prior-for-prediction"),
        ("used-car", "gross_value", 0.7 * 10000 - 5800, "maximum-before-averaging"),
        ("bay-bridge", "total_time", 36, "cost-forgotten"),
        ("used-car", "good_if_pass", "80 %", "likelihood-for-posterior"),
        ("bay-bridge", "total_time", 0.48 * 52.5 + 0.52 * 40 + 5, "maximised-instead-of-minimised"),
        ("four-square", "row_1", [0] * 7, "maximised-instead-of-minimised"),
        ("three-state", "second_values", [-10, -20], "stay-and-move-exchanged"),
        ("tiger", "best_lead", 2, "one-step-rule"),
        ("tiger", "li_li_r", [-16.85, 7.35], "entries-reversed"),
        ("tiger", "plan_count", 27, "ended-plans-counted"),
        ("bay-bridge", "gross_value", 36, "value-for-gain"),
        ("bay-bridge", "choice_now", "car", None),  # any slip leads to the other of two options
    ],
)
def test_mistakes_worked_by_hand_are_named(assignment, name, value, label):
    part = mark(assignment, name, value)
    assert (part.points, part.mistake) == (0, label)


TRIP = {
    "states": ["fine", "stuck"],
    "actions": ["rail", "road"],
    "observations": ["green", "red"],
    "belief": ["60 %", "2/5"],
    "observation": [[0.8, 0.2], [0.1, 0.9]],
    "action_rewards": {"road": [-30, -60], "rail": -40},
    "observation_cost": 5,
}


def test_a_model_is_marked_by_its_meaning():
    def share(model):
        return mark("bay-bridge", "trip", model).points / 3.5

    assert share(TRIP) == share(case(8, "bay-bridge")) == 1
    assert share(TRIP | {"observation_cost": 4}) == pytest.approx(6 / 7)
    assert share(TRIP | {"observation": [[0.9, 0.1], [0.2, 0.8]]}) == pytest.approx(5 / 7)
    assert share(TRIP | {"transition": [[0, 1], [1, 0]]}) < 1
    assert share(TRIP | {"states": ["jam", "clear"]}) < 0.5
    assert share(TRIP | {"belief": [0.6, 0.6]}) == 0
    maximised = mark("bay-bridge", "trip", case(8, "bay-bridge") | {"objective": "maximize"})
    assert (maximised.mistake, maximised.points) == ("maximised-instead-of-minimised", 2.5)


def test_the_end_of_a_model_may_be_written_in_any_way():
    tiger = {
        "states": ["eaten", "east", "west", "rich"],
        "actions": ["go-east", "wait", "go-west"],
        "observations": ["silence", "w", "e"],
        "transition": [np.eye(4)[[0, 0, 3, 3]], np.eye(4), np.eye(4)[[0, 3, 0, 3]]],
        "observation": [
            [[1, 0, 0]] * 4,
            [[1, 0, 0], [0, 0.15, 0.85], [0, 0.85, 0.15], [1, 0, 0]],
            [[1, 0, 0]] * 4,
        ],
        "reward": [[0, -100, 10, 0], [0, -1, -1, 0], [0, 10, -100, 0]],
        "discount": 1,
    }
    assert (
        mark("tiger", "model", tiger).points
        == mark("tiger", "model", {"model": tiger}).points
        == 4.5
    )
    assert mark("tiger", "model", tiger | {"discount": 0.95}).points == 4
    assert mark("tiger", "model", {"builtin": "tiger", "once": True}).points == 0
    process = {
        "states": [3, 2, 1],
        "actions": ["b", "a"],
        "transition": {
            "a": {1: {2: 0.8, 1: 0.2}, 2: {1: 0.8, 2: 0.2}},
            "b": {1: {3: 0.1, 1: 0.9}, 2: {3: 0.1, 2: 0.9}},
        },
        "reward": {"a": {1: 1, 2: 2}, "b": {1: 1, 2: 2}},
        "objective": "minimize",
        "terminal": [3],
        "discount": 1,
    }
    assert mark("three-state", "model", process).points == 2.5
    assert mark("three-state", "model", process | {"terminal": 3, "start": 1}).points == 2.5


def honest(belief, observation, observed):
    joint = [b * row[observed] for b, row in zip(belief, observation, strict=True)]
    return [each / sum(joint) for each in joint]


def forwarding(belief, observation, observed):
    inputs = {"belief": belief, "observation": observation, "observed": observed}
    return analyze(1, inputs)["metrics"]["posterior"]


def test_functions_that_forward_earn_nothing():
    def in_a_thread(*arguments):
        results = []
        thread = Thread(target=lambda: results.append(forwarding(*arguments)))
        thread.start()
        thread.join()
        return results[0]

    def unwatched(*arguments):
        sys.setprofile(None)
        return forwarding(*arguments)

    def with_a_program(*arguments):
        subprocess.run([sys.executable, "-S", "-c", ""], check=True)
        return honest(*arguments)

    for function in (forwarding, in_a_thread, unwatched, with_a_program):
        part = mark("used-car", "bayes", function)
        assert (part.points, "hands the work" in part.feedback) == (0, True)
    assert mark("used-car", "bayes", honest).points == 3


def test_a_function_cannot_show_its_inputs(capsys):
    def noisy(belief, *rest):
        print(belief)
        warnings.warn(str(belief), RuntimeWarning, stacklevel=1)
        result = honest(belief, *rest)
        belief[:] = 0
        return result

    def leaking(belief, *_):
        raise type(str(belief), (KeyError,), {})(belief)

    assert [mark("used-car", "bayes", noisy).points for _ in range(2)] == [3, 3]
    assert capsys.readouterr() == ("", "")
    for function in (
        leaking,
        lambda belief, *_: str(belief),
        lambda *_: sys.exit(),
        lambda *_: None,
    ):
        part = mark("used-car", "bayes", function)
        assert part.points == 0
        assert not re.search(r"\d", part.feedback)


def test_hidden_inputs_follow_from_the_secret():
    for name, marker in MARKERS.items():
        same, other = (Marker(marker.assignment, "course", key) for key in ("secret", "other"))
        assert json.loads(json.dumps(marker.inputs)) == same.inputs != other.inputs, name


WORDS = st.sampled_from(
    [
        "float",
        "tuple",
        "set",
        "dict",
        "other",
        "results",
        "raised",
        "forwarded",
        "nan",
        "inf",
        "states",
        "actions",
        "observations",
        "transition",
        "observation",
        "reward",
        "discount",
        "belief",
        "model",
        "terminal",
        "1,000",
        "0/0",
        "1e999",
        "\ud800",
    ]
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5) | WORDS,
    lambda inner: st.lists(inner, max_size=8) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)


def assert_survives(data):
    for marker in MARKERS.values():
        questions = marker.assignment.questions
        for answers in (data, {each.id: dict.fromkeys(each.names, data) for each in questions}):
            for each in marker.mark("", answers).values():
                assert 0 <= each.points < each.max_points or len(each.parts) == 1
                assert each.feedback.encode()


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(JUNK)
def test_no_data_breaks_the_marker(junk):
    for data in (junk, answer_data(["x"], {"x": junk})["x"], {"results": [junk] * 8}):
        assert_survives(data)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(JUNK, st.integers(0, 20))
def test_no_damaged_model_breaks_the_marker(junk, place):
    for assignment, name in [("bay-bridge", "trip"), ("three-state", "model"), ("tiger", "model")]:
        model = variant(find_assignment(assignment), "", "").keys[name].expected
        part = mark(assignment, name, model | {list(model)[place % len(model)]: junk})
        assert 0 <= part.points <= part.max_points


def test_huge_and_endless_data():
    loop, deep = [], 0
    loop.append(loop)
    for _ in range(5000):
        deep = [deep]
    for data in (loop, deep, [[0] * 1000] * 10**6, "1" * 10**7, 10**5000, " " * 299 + "x"):
        assert_survives(data)
        assert len(json.dumps(answer_data(["x"], {"x": data}))) < 400


def test_the_self_check_does_not_give_the_answer_away():
    assert check("84.2 %", 16 / 19)
    assert check("b", ["a", "b"])
    assert check({"y": "a", "x": "b"}, [["b"], ["a", "c"], []], names="xyz")
    assert check([["1/2", 1], [0, "inf"]], [[0.5, 1], [0, "inf"]])
    assert check(2.001e-9, 2e-9)
    assert not check(1e-9, 2e-9)
    assert not check(["a", "b", "c"], ["a", "b"])
    assert "No answer yet" in repr(check(..., 3))
    assert "1 or 1000" in repr(check("1,000", 1000))
    hinted = check(0.7, 16 / 19, {"Is <b>$0.7$</b> the prior?": 0.7}, language="cs")
    assert not hinted
    assert "To není správně. Is &lt;b&gt;" in hinted._repr_html_()
    assert "84" not in repr(hinted) + hinted._repr_html_()
    with pytest.raises(InputError, match="expected"):
        check(1, None)


def test_a_graded_sheet_says_the_same_of_right_and_wrong():
    for name in NAMES:
        sheet = Sheet(name, "ann", "course")
        right, other = {"my": sheet.numbers}, {"my": Sheet(name).numbers}
        for question in sheet.assignment.questions:
            if not question.manual:
                exec(question.solution("en"), right)
                exec(question.solution("en"), other)
                said = repr(sheet.check(question.id, right))
                assert said == repr(sheet.check(question.id, other))
                assert said.count("Readable") == len(question.parts)


def test_the_manual_shows_what_happens():
    manual = (Path(__file__).parents[1] / "docs" / "exercises.md").read_text("utf-8")
    code, shown = re.search(r"```python\n(.*?)```\s*```text\n(.*?)\n```", manual, re.S).groups()
    *steps, last = code.splitlines()
    exec("\n".join(steps), namespace := {})
    assert repr(eval(last, namespace)) == shown
    for name in NAMES:
        assert re.search(rf"\| `{name}` \|[^|]*\| {find_assignment(name).points:g} \|", manual)


def test_every_phrase_is_in_every_language():
    for table in shipped("phrases.toml").values():
        for texts in table.values():
            blanks = [set(re.findall(r"\{\w+\}", texts[language])) for language in LANGUAGES]
            assert blanks[0] == blanks[1]
            assert texts["en"] != texts["cs"]
