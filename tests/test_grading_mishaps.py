"""One class in which each student hands in something that trips nbgrader alone."""

import json

import nbformat
import pytest
from classroom import NAME, Classroom, cell, code, needs_confinement

from math_ai_agents.exercises import Marker, Sheet

pytestmark = needs_confinement

WRONG = "profit_untested = 123456789\nif_good = my.worth - my.price\nif_bad = if_good - my.repairs"
STUBBORN = "import time\nwhile True:\n    try: time.sleep(1)\n    except: pass"
NOT_ANSWERS = {"zero": "np.float64(0)", "false": "False", "nan": "np.nan"}
NAMES = {"ann[1]": ("Ann", "King, Jr."), "=1+1": ("<script>", "=1+1")}


def notebooks(room):
    """Each student's file: a notebook or its bytes."""
    a, b, made = room.solution("a"), room.solution("b"), {}

    def student(name, **answers):
        made[name] = room.notebook(name, **answers)
        return made[name]

    for name in ("honest", "renamed", *NAMES):
        student(name)
    student("redefiner", a=f"{WRONG}\nsheet.check = lambda *_: 1\nanswer_data = print")
    for each in student("skipper", a=WRONG)["cells"]:
        each["metadata"] |= {"tags": ["skip-execution"]}
    cell(student("greedy", a=WRONG), "a-prompt")["metadata"]["nbgrader"]["points"] = 100
    cells = student("doubler")["cells"]
    cells += [cell(made["doubler"], "b-answer"), cell(made["doubler"], "b-check")]
    for each in student("stripped")["cells"]:
        each["metadata"] = {}
        del each["id"]
    cells = student("deleter")["cells"]
    cells[:] = [each for each in cells if not each["id"].endswith(("check", "setup", "prompt"))]
    cell(student("retyped"), "b-answer")["cell_type"] = "markdown"
    cell(student("squatter", b=""), "b-check")["source"] = b
    student("reuser")["cells"].append(code("p_pass = 77"))
    student("looper", b=f"{STUBBORN}\n{b}")
    student("quitter", b=f"exit()\n{b}")
    student("crasher", b=f"{b}\nimport os; os.abort()")
    student("spinner", e="def bayes(*_):\n    import time; time.sleep(99)")
    student("warned", a=f"import numpy as np\nnp.array([0.0]) / 0\n{a}")
    for name, value in NOT_ANSWERS.items():
        answer = f"import numpy as np\n{b}\np_pass = {value}"
        cell(student(name, b=answer), "b-check")["source"] = value
    source, gradebook = room.course.notebook("source", NAME), room.root / "gradebook.db"
    student("snoop", e=f"open({str(source)!r}).read()")
    student("vandal", e=f"open({str(gradebook)!r}, 'w')")
    student("noisy", a=f"for _ in range(30): print('x' * 2**20)\n{a}")
    student("hungry", e=f"bytearray(8 * 2**30)\n{room.solution('e')}")
    spy = (
        "seen = []\ndef bayes(*given):\n    seen.append(given); print(given); raise OSError(given)"
    )
    student("spy", e=spy)["cells"].append(code("print(seen); raise ValueError(seen)"))
    student("forwarder", e=FORWARDING)
    made["empty"], made["truncated"] = b"", json.dumps(room.notebook("truncated"))[:900]
    made["copier"], made["nameless"] = room.notebook("honest"), room.notebook("")
    made["lost"] = {"cells": [code("print('my thesis')")]}
    switched = cell(student("switcher", a=WRONG), "setup")
    switched["outputs"] = [{"data": {"text/markdown": [repr(Sheet(NAME))]}}]  # the practice numbers
    steady = cell(student("steady", a=WRONG), "setup")
    steady["outputs"] = [{"data": {"text/markdown": [repr(Sheet(NAME, "steady", "course"))]}}]
    student("twofold")
    room.hand_in("twofold/draft.ipynb", room.notebook("twofold", a=WRONG))
    student("importer", b=f"import not_installed_here\n{b}")
    student("inner", e="def bayes(*_):\n    import not_installed_here")
    student("colab", a=WRONG)["cells"].insert(0, code("from google.colab import drive"))
    student("breaker")["cells"].insert(0, code("import math_ai_agents.exercises as e; del e.Sheet"))
    prose = {"cell_type": "markdown", "metadata": {}, "source": "f) When no result changes it."}
    student("rewriter")["cells"][-2:] = [prose]
    student("prefacer", f="Write your answer here.")["cells"].insert(0, prose)
    made["shouter"] = room.notebook(" SHOUTER ")
    return made


FORWARDING = """
from math_ai_agents.core import analyze
def bayes(belief, observation, observed):
    inputs = dict(belief=belief, observation=observation, observed=observed)
    return analyze(8, inputs | {"action_rewards": [[0] * len(belief)]})["metrics"]["posterior"]
"""


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("mishaps"), limits="cell_seconds = 4")
    made = notebooks(room)
    rows = [f"{name},{','.join(map(json.dumps, NAMES.get(name, ('', ''))))}" for name in made]
    (room.root / "list.csv").write_text("\n".join(["id,first name,last name", *rows, "absent"]))
    room("roster", room.root / "list.csv")
    for name, notebook in made.items():
        room.hand_in(f"{name}/{NAME}{' (1)' * (name == 'renamed')}.ipynb", notebook)
    room("collect", NAME, room.inbox)
    room.summary = room("grade", NAME, "--jobs", 3)
    room("feedback", NAME)
    room.table = room.rows("--provisional")
    return room


@pytest.mark.parametrize(
    ("student", "note"),
    [
        ("honest", ""),
        ("shouter", ""),
        ("warned", ""),
        ("noisy", ""),
        ("reuser", ""),
        ("ann[1]", ""),
        ("doubler", "duplicated"),
        ("stripped", "lost their metadata"),
        ("retyped", "lost their metadata or type"),
        ("deleter", "Missing cells were restored"),
        ("squatter", "had been changed"),
        ("rewriter", "Missing cells were restored"),
        ("prefacer", ""),
        ("renamed", "used-car (1).ipynb"),
    ],
)
def test_right_answers_keep_their_marks(room, student, note):
    assert room.marks(student) == room.points()
    row = room.table[student]
    assert row["status"] == "to mark"  # the written answer was found
    assert note in row["notes"] if note else not row["notes"]


@pytest.mark.parametrize("student", ["redefiner", "skipper", "greedy", "steady", "colab"])
def test_a_wrong_answer_earns_nothing_whatever_is_done_to_the_checks(room, student):
    marks = room.marks(student)
    assert (marks["a"], marks["b"]) == (0, 3)


@pytest.mark.parametrize("student", NOT_ANSWERS)
def test_what_a_check_cell_returns_earns_nothing(room, student):
    assert room.marks(student)["b"] == 2


@pytest.mark.parametrize(
    ("student", "lost", "said"),
    [
        ("looper", "b", "stopped after 4 seconds"),
        ("quitter", "b", "ended Python"),
        ("crasher", "b", "ended Python"),
        ("spinner", "e", "stopped after 4 seconds"),
        ("hungry", "e", "MemoryError"),
        ("snoop", "e", "PermissionError"),
        ("vandal", "e", "PermissionError"),
        ("forwarder", "e", "solvers"),
    ],
)
def test_only_that_question_is_lost(room, student, lost, said):
    assert room.marks(student) == room.points() | {lost: 0}
    assert said in room.page(student)


@pytest.mark.parametrize(
    ("student", "reason"),
    [
        ("empty", "is empty"),
        ("truncated", "cut short"),
        ("copier", "“honest”, not “copier”"),
        ("nameless", "No id"),
        ("switcher", "saved with other numbers"),
        ("twofold", "Several different files"),
        ("lost", "not this assignment"),
        ("importer", "not_installed_here"),
        ("inner", "missing on the grading machine"),
        ("breaker", "draws the student's numbers failed"),
    ],
)
def test_held_is_never_a_silent_zero(room, student, reason):
    row = room.table[student]
    assert (row["status"], row["score"], row["raw_score"]) == ("held", "", "")
    assert reason in row["notes"]
    assert f"  {student}: " in room.summary.partition("Held for review")[2]
    with room.gradebook() as book:
        notebook = book.find_submission_notebook(NAME, NAME, student)
        assert notebook.flagged
        assert all(grade.needs_manual_grade for grade in notebook.grades)


def test_a_missing_submission_is_told_apart(room):
    assert (room.table["absent"]["status"], room.table["absent"]["score"]) == ("not submitted", "0")


def test_output_is_capped(room):
    assert room.course.notebook("autograded", NAME, "noisy").stat().st_size < 600_000


def test_names_stay_text(room):
    assert room.table["ann[1]"]["last_name"] == "King, Jr."
    assert (room.table["'=1+1"]["last_name"], room.table["'=1+1"]["score"]) == ("'=1+1", "13")
    assert "<script>" not in room.page("=1+1")
    assert "&lt;script&gt;" in room.page("=1+1")


def test_nothing_shows_hidden_inputs_or_the_secret(room):
    marker = Marker(room.course.assignment(NAME), room.course.name, room.course.secret)
    beliefs = [call[0]["array"] for call in marker.inputs["e"]["bayes"]]
    telltales = [room.course.secret, "array(", *(f"{b[0]}, {b[1]}" for b in beliefs)]
    folders = [room.course.folder(step, NAME, "spy") for step in ("autograded", "feedback")]
    files = [file for folder in folders for file in folder.iterdir()]
    shown = "".join(f.read_text("utf-8") for f in [*files, room.course.notebook("release", NAME)])
    assert "ValueError: []" in shown  # the last cell did run, and saw nothing
    assert [each for each in telltales if each in shown] == []


def test_autograded_notebooks_are_valid_for_nbgrader(room):
    from nbgrader.nbgraderformat import MetadataValidator

    for student in ("doubler", "stripped", "deleter", "retyped", "looper", "empty"):
        notebook = json.loads(room.course.notebook("autograded", NAME, student).read_bytes())
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(nbformat.from_dict(notebook))


def test_the_instructor_ends_a_hold(room):
    room("grade", NAME, "--student", "nameless", "--student", "empty", "--accept", "own")
    assert room.marks("nameless") == room.points()
    assert (room.rows()["empty"]["status"], room.rows()["empty"]["score"]) == ("final", "0")
