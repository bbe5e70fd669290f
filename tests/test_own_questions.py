"""An instructor's question files, from the example in the manual to damaged ones."""

import re
from pathlib import Path

import pytest

from math_ai_agents.core import InputError
from math_ai_agents.exercises import Marker, answer_data, load_assignments, variant

MANUAL = (Path(__file__).parents[1] / "docs" / "exercises.md").read_text("utf-8")
PICNIC = re.search(r"```toml\n(.*?)```", MANUAL, re.S)[1]
POLICY = """
assignment = "used-car"
chapter = 6
prompt = "Which policy is best?"
inputs.model = { builtin = "three-state", discount = 1 }
parts.best = { metric = "policy", options = ["a", "b"] }
parts.worths = { metric = "values" }
"""


def load(folder, text, name="picnic.toml", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return load_assignments(folder)


def notebook(assignment, student):
    namespace = {"STUDENT_ID": student}
    exec(assignment.setup_code("course", "en"), namespace)
    return namespace


def mark(assignment, student, namespace):
    question = assignment.questions[-1]
    data = answer_data(question.names, namespace)
    return Marker(assignment, "course", "secret").mark_question(student, question, data)


@pytest.mark.parametrize("home", ["weather", "used-car"])
def test_student_and_marker_agree_on_the_numbers(tmp_path, home):
    assignment = load(tmp_path, PICNIC.replace('"weather"', f'"{home}"').replace("0.7]", '"0,7"]'))[
        home
    ]
    places = set()
    for student in map(str, range(25)):
        namespace = notebook(assignment, student)
        my = namespace["my"]
        assert vars(my) == variant(assignment, "course", student).numbers
        assert f"earns {my.sunny} if" in repr(namespace["sheet"])
        earnings = (1 - my.p_rain) * my.sunny - 20 * my.p_rain
        place, worse = ["outdoors", "indoors"][:: 1 if earnings > 25 else -1]
        places.add(place)
        assert mark(assignment, student, {"earnings": earnings, "place": place}).points == 3
        wrong = mark(assignment, student, {"earnings": (my.sunny - 20) / 2, "place": worse})
        assert (wrong.points, wrong.mistakes) == (0, ["unweighted-average", "More is better here."])
        exec(assignment.questions[-1].solution("en"), namespace)
        assert mark(assignment, student, namespace).points == 3
    assert len(places) == 2


def test_the_notebook_holds_no_answers_and_checks_only_the_form(tmp_path):
    assignment = load(tmp_path, PICNIC)["weather"]
    assert not re.search("expected_values|action_rewards|36", assignment.setup_code("course", "en"))
    sheet = notebook(assignment, "")["sheet"]
    right, wrong, unreadable = (
        repr(sheet.check("picnic", {"earnings": earnings, "place": place}))
        for earnings, place in [(36, "outdoors"), (0, "indoors"), ("1,000", "roof")]
    )
    assert right == wrong
    assert "1 or 1000" in unreadable
    assert "not one of the options" in unreadable


def test_a_policy_and_a_vector(tmp_path):
    assignment = load(tmp_path, POLICY)["used-car"]
    answers = {"best": "(b,a)", "worths": [-10, -12.5, 0]}
    assert mark(assignment, "ann", answers).points == 2
    assert "?" not in repr(notebook(assignment, "ann")["sheet"].check("picnic", answers))
    namespace = notebook(assignment, "ann")
    exec(assignment.questions[-1].solution("en"), namespace)
    assert mark(assignment, "ann", namespace).points == 2


def drawn(assignment, name):
    return {variant(assignment, "course", n).numbers[name] for n in range(60)}


CHOICE = """
assignment = "near"
prompt = "Which?"
numbers.x = [90, 99.5, 100, 100.5, 110]
parts.best = {{ metric = "{metric}", options = ["0", "1", "2", "observe", "act now", "either"] }}
chapter = {chapter}
[inputs]
{inputs}
"""
ONE_STEP = 'model.discount = 0\nmodel.transition = [[[1]], [[1]]]\nmodel.reward = ["=x", 100]'
SIGNAL = "belief = [0.5, 0.5]\nobservation = [[1, 0], [0, 1]]\nobservation_cost = 0\n"


@pytest.mark.parametrize(
    ("chapter", "metric", "inputs"),
    [
        (2, "best_actions", 'belief = [1]\naction_rewards = ["=x", 100, 0]'),
        (
            2,
            "best_actions",
            'belief = [1]\naction_rewards = ["=x", 100, 500]\nobjective = "minimize"',
        ),
        (5, "policy", ONE_STEP),
        (6, "policy[0]", ONE_STEP),
        (8, "act_now_actions", SIGNAL + 'action_rewards = ["=x", 100]'),
        (8, "best_actions", SIGNAL + 'observed = 1\naction_rewards = [[7, "=x"], [7.01, 100]]'),
        (
            8,
            "decision",
            SIGNAL.replace("cost = 0", 'cost = "=x"') + "action_rewards = [[300, 100], [100, 300]]",
        ),
    ],
)
def test_near_ties_are_left_out_and_exact_ties_stay(tmp_path, chapter, metric, inputs):
    text = CHOICE.format(chapter=chapter, metric=metric, inputs=inputs)
    assert drawn(load(tmp_path, text)["near"], "x") == {90, 100, 110}
    lenient = text.replace("options =", "tolerance = 0.1, options =")
    assert len(drawn(load(tmp_path, lenient)["near"], "x")) == 5
    with pytest.raises(InputError, match=r"parts\.best: the next best option"):
        load(tmp_path, text.replace("90, 99.5, 100, 100.5, 110", "99.5"))


def test_an_answer_of_zero_survives_floating_point(tmp_path):
    text = PICNIC.replace("[0.3, 0.2, 0.6, 0.7]", "[0.7]").replace("[60, 80, 100]", "[700000]")
    assignment = load(tmp_path, text.replace("[-20,", "[-300000,"))["weather"]
    assert mark(assignment, "ann", {"earnings": 0}).points == 2
    assert mark(assignment, "ann", {"earnings": 0.001}).points == 0


def test_a_written_question_as_notepad_saves_it(tmp_path):
    text = 'assignment = "Tiger"\r\nprompt.cs = "Proč?"\r\npoints = 4\r\nsolution = "Protože."\r\n'
    assignment = load(tmp_path, text, "why.TOML", "utf-8-sig")["tiger"]
    question = assignment.questions[-1]
    assert (question.id, question.manual, question.prompt["en"]) == ("why", True, "Proč?")
    assert assignment.points == load_assignments()["tiger"].points + 4
    assert notebook(assignment, "ann")["my"].accuracy


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("chapter = 2", "chapter = ", "line 2"),
        ("chapter = 2", "", "chapter: is missing"),
        ("chapter = 2", "chapter = 99", "chapter"),
        ("points = 2", "point = 2", 'Did you mean "points"'),
        ("points = 2", "points = -2", "greater than 0"),
        ("prompt.cs", "prompt.cz", "prompt.cz"),
        ("=1 - p_rain", "=1 - prain", 'Did you mean "p_rain"'),
        ("=1 - p_rain", "=open('x')", "A formula may use"),
        ("=1 - p_rain", "=9**9**9", "A formula may use"),
        ("=1 - p_rain", "=1 / 0", "divides by 0"),
        ("0.6, 0.7]", "0.6, 1.7]", "with p_rain = 1.7"),
        ("0.6, 0.7]", '0.6, "often"]', "numbers.p_rain"),
        ("0.6, 0.7]", "0.6, nan]", "p_rain"),
        ("[60, 80, 100]", str(list(range(200))), "800 combinations"),
        ("{sunny}", "{suny}", 'Did you mean "sunny"'),
        ("on average?", "at {sunny}?", "same for everyone"),
        ("expected_values[0]", "expected_value[0]", 'Did you mean "expected_values"'),
        ("expected_values[0]", "expected_values[7]", "is not there"),
        ('"=(sunny - 20) / 2"', "[1, 2]", "same shape"),
        ('options = ["outdoors", "indoors"]', "", "options: lacks"),
        ("parts.place", "parts.my", "another name"),
        ("points = 2", "tolerance = 1000", "cannot be told"),
        ('"weather"', '"../x"', "assignment"),
    ],
)
def test_a_fault_names_the_file_and_the_cause(tmp_path, old, new, message):
    assert old in PICNIC
    with pytest.raises(InputError, match=rf"(?s)picnic\.toml.*{re.escape(message)}"):
        load(tmp_path, PICNIC.replace(old, new))


def test_other_encodings_and_clashing_names_are_refused(tmp_path):
    with pytest.raises(InputError, match="UTF-8"):
        load(tmp_path, PICNIC, encoding="cp1250")
    with pytest.raises(InputError, match='"strategy" is already used in used-car'):
        load(tmp_path, POLICY.replace("parts.best", "parts.strategy"))
