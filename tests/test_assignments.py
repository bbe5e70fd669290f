"""The six assignments, for the original numbers and for a class of students."""

import json
import os
import re
from collections import Counter
from functools import cache

import numpy as np
import pytest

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
from math_ai_agents.exercises.data import plain
from math_ai_agents.exercises.dice import Dice
from math_ai_agents.exercises.keys.choices import Choice
from math_ai_agents.exercises.keys.model import Model
from math_ai_agents.exercises.keys.numeric import Number, Vector
from math_ai_agents.exercises.phrases import shipped

# The first two are cheap to draw. Set MAA_STUDENTS to try all six on a class of any size.
SIZES = {name: int(os.getenv("MAA_STUDENTS", 200 if name in NAMES[:2] else 30)) for name in NAMES}

# From Kléma's solutions and the Tiger's exact values, recomputed in fractions.
PUBLISHED = {
    "used-car": {
        **{"profit_untested": 5800, "p_pass": 0.665, "good_if_pass": 16 / 19},
        **{"good_if_fail": 28 / 67, "profit_if_pass": 148000 / 19, "profit_if_fail": 124000 / 67},
        **{"action_if_pass": ["buy"], "action_if_fail": ["buy"], "strategy": ["buy"]},
        **{"gross_value": 0, "net_value": -1000},
    },
    "bay-bridge": {
        **{"car_time": 42, "choice_now": ["train"], "p_reports_jam": 0.48},
        **{"jam_if_reports_jam": 3 / 4, "jam_if_reports_clear": 1 / 13},
        **{"car_if_reports_jam": 52.5, "car_if_reports_clear": 420 / 13},
        **{"choice_if_reports_jam": ["train"], "choice_if_reports_clear": ["car"]},
        **{"total_time": 41, "gross_value": 4, "net_value": -1, "strategy": ["train"]},
    },
    "three-state": {
        **{"expected_tries": 10, "six_failures": 0.531441, "guess": [["b"], ["a"]]},
        **{"first_values": [-10, -20], "first_q": [-19, -10, -14, -20], "improved": [["b"], ["a"]]},
        **{"second_values": [-10, -12.5], "second_q": [-13, -10, -12.5, -13.25]},
        **{"endless_value": -np.inf, "discounted_improved": [["b"], ["b"]]},
        **{"discounted_best": [["b"], ["a"]], "discounted_values": [-100 / 19, -5500 / 779]},
    },
    "four-square": {
        **{"winner": ["A"], "line": [["(1,4)"], ["(2,4)"], ["(2,3)"], ["(4,3)"]], "reachable": 9},
        "endings": ["(4,3)", "(3,1)"],
        **{"row_1": [0, 0, 0, 0, -1, 0, -1], "row_2": [0, 0, 0, -1, 1, -1, 1], "last_row": 5},
        **{"row_3": [-1, 1, 1, -1, -1, -1, -1], "row_4": [1, 1, 1, -1, 1, -1, 1]},
    },
    "tiger": {
        **{"right_below": 0.1, "left_above": 0.9, "plan_count": 9},
        "values_at_x": [-1, 110 * 0.95 - 100, 10 - 110 * 0.95],
        **{"li_li_r": [7.35, -16.85], "li_l_r": [-7.5, -7.5]},
        "survivors": ["Li Li Li", "Li Li R", "Li L Li", "Li L L", "Li R R"],
        **{"first_crossing": 1 / 52, "second_crossing": 17 / 44, "open_now_below": 53 / 1716},
        **{"after_two": 289 / 298, "roars_by_rule": 2, "best_lead": 3},
        **{"lead_1": -15 / 2, "lead_2": 595 / 149, "lead_3": 2549 / 494, "lead_4": 175155 / 41801},
    },
    "beliefs": {
        **{"posterior": [0.9, 0.1], "break_even_cost": 8, "drifted_posterior": [0.3, 0.7]},
        **{"value_2": -1.95, "value_3": 2.3098, "threshold": 0.024336, "leads": [2, 3]},
        **{"returns": [16.5862, 13.8583], "better_agent": ["1"], "capacity": 0.3902},
        **{"listens": 4.2389, "surplus": [-0.95, 5.6335, -0.95]},
        **{"impatient_q": [-0.4163, -45.2225], "impatient_action": ["listen"]},
    },
}
CONCLUSIONS = {
    "used-car": {"strategy": 3, "action_if_pass": 2, "action_if_fail": 2},
    "bay-bridge": {"strategy": 3, "choice_now": 2},
    "three-state": {"improved": 3, "discounted_improved": 3},
    "four-square": {"winner": 2, "endings": 2},
    "tiger": {"best_lead": 3, "best_at_x": 3, "survivors": 2},
    "beliefs": {"better_agent": 3, "impatient_action": 3},
}


@cache
def solved_class(name):
    """Each student's variant, what the model solutions set, and the marks for that."""
    assignment = find_assignment(name)
    marker, solved = Marker(assignment, "course", "secret"), []
    code = {q.id: compile(q.solution("cs"), q.id, "exec") for q in assignment.questions if q.parts}
    for student in ["", *(f"s{n}" for n in range(SIZES[name]))]:
        namespace, answers = {"my": Sheet(name, student, "course").numbers}, {}
        for question in (each for each in assignment.questions if each.parts):
            exec(code[question.id], namespace)
            answers[question.id] = answer_data(
                question.names, namespace, marker.inputs[question.id]
            )
        marks = marker.mark(student, json.loads(json.dumps(answers, allow_nan=False)))
        solved.append((variant(assignment, "course", student), namespace, marks))
    return solved


def variants(name):
    return [drawn for drawn, _, _ in solved_class(name)[1:]]


@pytest.mark.parametrize("name", NAMES)
def test_the_original_numbers_give_the_published_answers(name):
    keys = variant(find_assignment(name), "any course", "").keys
    for part, answer in PUBLISHED[name].items():
        numeric = isinstance(keys[part], Number | Vector)
        assert keys[part].expected == (pytest.approx(answer, rel=2e-4) if numeric else answer), part


@pytest.mark.parametrize("name", NAMES)
def test_model_solutions_earn_full_marks(name):
    for drawn, _, marks in solved_class(name):
        for mark in marks.values():
            assert mark.points == mark.max_points, (drawn.numbers, mark.feedback)


@pytest.mark.parametrize("name", NAMES)
def test_starters_earn_nothing(name):
    assignment = find_assignment(name)
    marker = Marker(assignment, "course", "secret")
    for language in LANGUAGES:
        for question in (each for each in assignment.questions if each.parts):
            exec(question.starter(language), namespace := {})
            data = answer_data(question.names, namespace, marker.inputs[question.id])
            parts = marker.mark_question("s0", question, data).parts
            assert {(part.points, part.feedback[:9]) for part in parts} == {(0, "No answer")}


@pytest.mark.parametrize("name", NAMES)
def test_numbers_are_round_and_varied(name):
    drawn = variants(name)
    for each in drawn:
        for value in each.numbers.values():
            assert isinstance(value, int | str) or value == round(value, 2)
    for part, kinds in CONCLUSIONS[name].items():
        counts = Counter(repr(each.keys[part].expected) for each in drawn)
        assert len(counts) >= kinds
        assert max(counts.values()) < (0.95 if part.startswith("action") else 0.8) * len(drawn)


@pytest.mark.parametrize("name", NAMES)
def test_few_in_a_class_of_300_share_their_numbers(name):
    """On each student's first candidate, which is cheap to draw and is usually the one kept."""
    recipe = find_assignment(name).recipes[0]
    drawn = Counter(repr(next(iter(recipe.candidates(Dice(str(n)))))) for n in range(300))
    assert sum(count for count in drawn.values() if count > 1) <= 6


@pytest.mark.parametrize("name", NAMES)
def test_answers_that_are_the_same_for_everyone_weigh_little(name):
    points = {part.name: part.points for q in find_assignment(name).questions for part in q.parts}
    drawn = variants(name)
    fixed = [
        part
        for part in drawn[0].keys
        if len({repr(each.keys[part].expected) for each in drawn}) < 2
    ]
    assert sum(points[part] for part in fixed) <= 0.5


def test_decisions_are_not_close_calls():
    for _, solved, _ in solved_class("used-car")[1:]:
        for part in ("profit_untested", "profit_if_pass", "profit_if_fail", "net_value"):
            assert abs(solved[part]) > 199
    for _, solved, _ in solved_class("bay-bridge")[1:]:
        assert abs(solved["net_value"]) > 0.5
        for part in ("car_time", "car_if_reports_jam", "car_if_reports_clear"):
            assert abs(solved[part] - solved["my"].train) > 0.5
    for _, solved, _ in solved_class("three-state")[1:]:
        assert abs(np.diff([*solved["first_q"], *solved["second_q"]])[::2]).min() > 0.1
    for _, solved, _ in solved_class("tiger")[1:]:
        assert np.diff(sorted(solved["lead_values"]))[-1] > 0.3


@pytest.mark.parametrize("name", NAMES)
def test_three_digits_are_enough_and_a_plain_error_is_not(name):
    for drawn in variants(name):
        for part, key in drawn.keys.items():
            if isinstance(key, Number | Vector):
                rounded = np.vectorize(lambda x: float(f"{x:.3g}"))(key.expected)
                assert key.judge(rounded.tolist()).credit == 1, (drawn.numbers, part)
                assert not key.judge(
                    (-0.5 * rounded + 999 * (abs(rounded) <= key.slack + 1e-9)).tolist()
                ).credit


@pytest.mark.parametrize("name", NAMES)
def test_each_mistake_is_named_and_earns_nothing(name):
    seen, listed = set(), set()
    for n, drawn in enumerate(variants(name)):
        for part, key in drawn.keys.items():
            for label, value in key.mistakes.items() if n < 5 or type(key) is not Model else ():
                listed.add((part, label))
                verdict = key.judge(plain(value))
                if isinstance(key, Number | Vector):
                    harmless = np.allclose(value, key.expected, rtol=1e-9, atol=1e-9)
                else:
                    harmless = value == key.expected
                if not harmless:
                    # A model keeps the points for its other tables.
                    assert verdict.credit < 1 if isinstance(key, Model) else verdict.credit == 0
                    assert verdict.mistake in shipped("phrases.toml")["mistakes"]
                    seen.add((part, verdict.mistake))
            if isinstance(key, Choice):
                assert key.judge(key.options.names).credit == 0
    assert seen == listed


@pytest.mark.parametrize("secret", ["one", "two"])
@pytest.mark.parametrize("name", NAMES)
def test_each_mistake_in_a_function_is_named(name, secret):
    assignment = find_assignment(name)
    marker = Marker(assignment, "course", secret)
    for part, task in assignment.tasks.items():
        question = next(each for each in assignment.questions if part in each.names)
        calls = [
            [np.array(each["array"]) if isinstance(each, dict) else each for each in call]
            for call in marker.inputs[question.id][part]
        ]
        for label, function in task.mistakes.items():
            data = {part: {"results": [np.asarray(function(*call)).tolist() for call in calls]}}
            mark = marker.mark_question("", question, data)
            assert (mark.points, mark.mistakes) == (0, [label])
            assert label in shipped("phrases.toml")["mistakes"]


@pytest.mark.parametrize("name", NAMES)
def test_the_story_shows_every_number_in_both_languages(name):
    recipe = find_assignment(name).recipes[0]
    for language in LANGUAGES:
        assert set(re.findall(r"\{(\w+)\}", recipe.story[language])) == set(vars(recipe.original))
        assert "{" not in repr(Sheet(name, "s0", "course", language))
    for question in find_assignment(name).questions:
        assert question.prompt["en"] != question.prompt["cs"]


@pytest.mark.parametrize(
    ("name", "question", "answer", "hint"),
    [
        ("used-car", "b", {"p_pass": 66.5}, "percentage"),
        ("beliefs", "a", {"posterior": [90, 10]}, "percentage"),
        ("four-square", "a", {"line": [1, 4, 2, 4]}, "as the question shows"),
    ],
)
def test_a_slip_of_notation_shows_before_handing_in(name, question, answer, hint):
    assert hint in repr(Sheet(name, "ann", "course").check(question, answer))


def test_feedback_gives_every_mistake_that_fits():
    said = repr(check(4, 1, {"Added?": 2 + 2, "Subtracted?": 2 - 2, "Multiplied?": 2 * 2}))
    assert re.findall(r"\w+\?", said) == ["Added?", "Multiplied?"]


def test_numbers_follow_from_the_id_and_the_course():
    def numbers(student, course):
        return vars(Sheet("used-car", student, course).numbers)

    assert numbers(" Novák7 ", "AI") == numbers("nova\N{COMBINING ACUTE ACCENT}k7", "AI")
    assert numbers(123, "AI") == numbers("123", "AI") != numbers("123", "AI 2")
    assert "<script>" not in repr(Sheet("used-car", "<script>", "AI"))


def test_numbers_are_the_same_on_every_machine():
    """A change here would mark work that is already handed out against other numbers."""
    drawn = {name: [*vars(Sheet(name, "ann", "course").numbers).values()] for name in NAMES}
    assert drawn == {
        "used-car": [25000, 37000, 21000, 0.8, 0.85, 0.3, 1000],
        "bay-bridge": [35, 30, 45, 0.2, 0.85, 0.25, 5],
        "three-state": [-15, -3, 0.75, 0.1, 0.6],
        "four-square": [3, 4, "B", 43, -31, 0.25],
        "tiger": [0.9, -115, 11, -4, 0.02],
        "beliefs": [0.6, 10, 0.6, 0.5, 0.6, 0.7, 0.7, 0.81, -40, 12, -1, 0.85, 0.6, 0.3],
    }
