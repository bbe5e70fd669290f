"""The instructor's path from end to end, and nbgrader's own commands beside it."""

import csv
import io
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from classroom import NAME, Classroom, maa, needs_confinement

import math_ai_agents
from math_ai_agents.chapters import METHODS
from math_ai_agents.exercises import NAMES

pytestmark = needs_confinement

ROSTER = 'id,first name,last name,canvas id\nann[1],Ann,"King, Jr.",71\nbo,Bo,Li,72\n'
OWN_QUESTION = """
assignment = "weather"
chapter = 2
story = "It rains with probability {p}."
prompt = "What does the stall earn on average?"
numbers.p = [0.3, 0.2, 0.7]
inputs = { belief = ["=p", "=1 - p"], action_rewards = [[-20, 60]] }
parts.earnings = { metric = "expected_values[0]", points = 2, mistakes.unweighted-average = 20 }
"""
QUICK_START = "import math_ai_agents.inputs.validation as v; v.import_jsonschema()\n"


def nbgrader(folder, *words):
    program = f"{QUICK_START}from nbgrader.apps.nbgraderapp import main; main()"
    done = subprocess.run([sys.executable, "-c", program, *words], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.fixture
def room(tmp_path):
    room = Classroom(tmp_path, ROSTER)
    room.hand_in("ann[1].ipynb", room.notebook("ann[1]"))
    room.hand_in("bo.ipynb", room.notebook("bo", e="def bayes(belief, *_): return belief"))
    return room


def test_the_demo(tmp_path):
    root = tmp_path / "demo"
    maa("init", root, "--demo")
    maa("collect", NAME, root / "demo-moodle.zip", "--course", root)
    summary = maa("grade", NAME, "--course", root)
    assert "12 students (6 final, 3 held, 2 to mark, 1 not submitted)" in summary
    assert "crab: An answer to question a has two readings." in summary
    assert "likely mistake" in summary


def test_model_solutions_earn_full_marks_in_every_assignment(tmp_path):
    room = Classroom(tmp_path, ROSTER, "--language", "cs", release=NAMES)
    for name in NAMES:
        room.hand_in(f"bo/{name}/{name}.ipynb", room.notebook("bo", name))
    for name in NAMES:
        room("collect", name, room.inbox)
        room("grade", name)
        assert room.marks("bo", name) == room.points(name), name
    room("feedback", NAME)
    assert "Správně" in room.page("bo")
    room("feedback", "tiger")
    page = (room.course.folder("feedback", "tiger", "bo") / "tiger.html").read_text("utf-8")
    assert "<math" in page
    assert "$" not in page


def test_a_question_of_ones_own(tmp_path):
    room = Classroom(tmp_path, ROSTER, release=())
    (room.root / "questions" / "picnic.toml").write_text(OWN_QUESTION)
    room("release", "weather")
    assert "-20" not in room.course.notebook("release", "weather").read_text("utf-8")
    for student, answer in (("bo", "-20 * my.p + 60 * (1 - my.p)"), ("ann[1]", "20")):
        notebook = room.notebook(student, "weather", picnic=f"earnings = {answer}")
        room.hand_in(f"{student}.ipynb", notebook)
    room("collect", "weather", room.inbox)
    assert "unweighted-average" in room("grade", "weather")
    assert [row["score"] for row in room.rows().values()] == ["0", "2"]


def test_manual_marks_and_late_penalties_survive_regrading(room):
    with (room.root / "nbgrader_config.py").open("a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    room("release", NAME, "--due", "2027-03-01 12:00Z")
    room("collect", NAME, room.inbox / "ann[1].ipynb", "--at", "2027-03-01 12:30+01:00")
    room("collect", NAME, room.inbox, "--at", "2027-03-02 12:00Z")
    assert "prior-for-posterior" in room("grade", NAME)
    assert {row["score"] for row in room.rows().values()} == {""}
    with room.gradebook() as book:
        for student in ("ann[1]", "bo"):
            book.find_grade(f"{NAME}-f-answer", NAME, NAME, student).manual_score = 1.5
        book.find_grade(f"{NAME}-a-prompt", NAME, NAME, "ann[1]").manual_score = 0
        book.find_comment(f"{NAME}-a-answer", NAME, NAME, "ann[1]").manual_comment = "Units?"
        book.find_comment(f"{NAME}-student", NAME, NAME, "bo").manual_comment = "See me."
        book.db.commit()
    assert room("grade", NAME).startswith("Graded 0; 2 unchanged")
    room.hand_in("ann[1].ipynb", room.notebook("ann[1]", f="Second thoughts."))
    room("collect", NAME, room.inbox)
    assert room("grade", NAME, "--force").startswith("Graded 2;")
    ann, bo = room.rows().values()
    assert (ann["score"], ann["status"]) == ("", "held")
    assert "marked by hand (f)" in ann["notes"]
    with room.gradebook() as book:  # a new mark ends the hold, and the old one brings it back
        grade = book.find_grade(f"{NAME}-f-answer", NAME, NAME, "ann[1]")
        for score, exported in ((2, "14"), (1.5, "")):
            grade.manual_score = score
            book.db.commit()
            assert room.rows()["ann[1]"]["score"] == exported
    room("grade", NAME, "--student", "ann[1]", "--accept", "own")
    assert room.rows()["ann[1]"]["score"] == "13.5"
    assert (bo["raw_score"], bo["late_submission_penalty"], bo["score"]) == ("11.5", "11.5", "0")
    with room.gradebook() as book:
        assert book.find_submission(NAME, "ann[1]").score == 13.5
        book.grant_extension(NAME, "bo", days=2)
    room("feedback", NAME)
    assert "Units?" in room.page("ann[1]")
    assert "See me." in room.page("bo")
    assert list(csv.reader(io.StringIO(room("export", "--format", "canvas")))) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", NAME],
        ["Points Possible", "", "", "", "", "15"],
        ["King, Jr., Ann", "71", "", "ann[1]", "", "13.5"],
        ["Li, Bo", "72", "", "bo", "", "11.5"],
    ]


def test_limits_too_tight_for_the_model_solution_give_nobody_a_zero(tmp_path):
    room = Classroom(tmp_path, ROSTER, limits="notebook_seconds = 1e-6")
    room.hand_in("bo.ipynb", room.notebook("bo"))
    room("collect", NAME, room.inbox)
    assert "model solution fails here" in room("grade", NAME, status=2)
    assert room.rows()["bo"]["status"] == "not graded"


def test_only_the_assignments_own_chapters_must_import(room, tmp_path):
    package = tmp_path / "copy" / "math_ai_agents"
    shutil.copytree(Path(math_ai_agents.__file__).parent, package)
    for chapter in METHODS.keys() - {8}:
        folder = package / "chapters" / METHODS[chapter].replace("-", "_")
        (folder / "__init__.py").write_text("raise ImportError")
    room("collect", NAME, room.inbox)
    command = [sys.executable, "-m", "math_ai_agents", "course", "grade", NAME]
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    subprocess.run(command, cwd=room.root, env=environment, check=True)
    assert room.marks("ann[1]") == room.points()


def test_an_empty_secret_is_refused(room):
    (room.root / "secret.txt").write_text("\n")
    room("collect", NAME, room.inbox)
    assert "secret.txt: is empty" in room("grade", NAME, status=2)


def test_a_killed_run_resumes(room):
    room("collect", NAME, room.inbox)
    program = f"""{QUICK_START}
import os, sys
from math_ai_agents.cli import main
from math_ai_agents.grading.result import Result
save, saved = Result.save, []
def save_once(*arguments):
    if saved:
        os.kill(os.getpid(), 9)
    saved.append(save(*arguments))
Result.save = save_once
main(["course", "grade", "{NAME}"])
"""
    killed = subprocess.run([sys.executable, "-c", program], cwd=room.root)
    assert killed.returncode == -signal.SIGKILL
    assert sorted(row["status"] for row in room.rows().values()) == ["not graded", "to mark"]
    assert room("grade", NAME).startswith("Graded 1; 1 unchanged")
    assert [room.marks("ann[1]"), room.marks("bo")] == [room.points(), room.points() | {"e": 0}]


def test_nbgraders_commands_use_our_runner_and_marker(room):
    nbgrader(room.root, "generate_assignment", NAME, "--force")
    room("collect", NAME, room.inbox)
    submitted = room.course.notebook("submitted", NAME, "bo")
    submitted.rename(submitted.with_stem(f"{NAME} (1)"))
    nbgrader(room.root, "autograde", NAME)
    assert [room.marks("ann[1]"), room.marks("bo")] == [room.points(), room.points() | {"e": 0}]
    nbgrader(room.root, "generate_feedback", NAME, "--student", "bo")
    assert "kept the prior" in room.page("bo")
    nbgrader(room.root, "export")
    with (room.root / "grades.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["last_name"] == "King, Jr."


def test_a_plain_nbgrader_course_gives_no_marks(room):
    notebook = room.notebook("bo", a="profit_untested = 1")
    for each in notebook["cells"]:
        each["metadata"]["tags"] = ["skip-execution"]
    room.hand_in("bo.ipynb", notebook)
    room("collect", NAME, room.inbox / "bo.ipynb")
    plain = room.root.parent / "plain"
    shutil.copytree(room.root, plain, ignore=shutil.ignore_patterns("*.py", "*.toml"))
    nbgrader(plain, "autograde", NAME)
    shutil.copy(plain / "gradebook.db", room.root)
    with room.gradebook() as book:
        submission = book.find_submission(NAME, "bo")
        assert (submission.score, submission.needs_manual_grade) == (0, True)
