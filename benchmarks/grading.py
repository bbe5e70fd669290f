"""Time grading beside stock nbgrader, and every `maa course` command at several class sizes.

python benchmarks/grading.py stock --students 24
python benchmarks/grading.py commands --students 30 300 3000
python benchmarks/grading.py assignments --students 300
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
from nbgrader.api import Gradebook

from math_ai_agents.exercises import NAMES
from math_ai_agents.grading.course import Course, save_json
from math_ai_agents.grading.demo import mistaken_answers, solved_notebook
from math_ai_agents.grading.notebooks import cell_id

# nbgrader runs `alembic` by name, so the environment need not be active.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
MAA = [sys.executable, "-m", "math_ai_agents", "course"]
NBGRADER = [sys.executable, "-m", "nbgrader"]
# What an instructor would write for stock nbgrader: a test cell that returns its partial credit.
STOCK_TEST = """\
from math_ai_agents.exercises import Marker, answer_data
if "marker" not in globals():
    marker = Marker(sheet.assignment, {course!r}, {secret!r})
question = next(each for each in sheet.assignment.questions if each.id == {question!r})
data = answer_data(question.names, globals(), marker.inputs[question.id])
float(marker.mark_question(STUDENT_ID, question, data).points)"""


def measure(folder, *command):
    """Seconds, and the peak megabytes of the command and all its children (proportional size)."""
    peak, done = 0, threading.Event()

    def sample():
        nonlocal peak
        while not done.wait(0.25):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))

    started = time.perf_counter()
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    threading.Thread(target=sample, daemon=True).start()
    said, _ = process.communicate()
    seconds = time.perf_counter() - started
    done.set()
    if process.returncode:
        sys.exit(said.decode())
    return seconds, peak / 2**20


def set_up(folder, name, size):
    """A released assignment and a Moodle zip. A third of the class is right throughout."""
    students = [f"s{number:04}" for number in range(size)]
    rows = [f"{student},Student,{student}" for student in students]
    (folder / "roster.csv").write_text("\n".join(["id,first name,last name", *rows]))
    root = folder / "course"
    times = {"init": measure(folder, *MAA, "init", "course", "--roster", "roster.csv")}
    times["release"] = measure(root, *MAA, "release", name)
    course = Course(root)
    assignment = course.assignment(name)
    with zipfile.ZipFile(folder / "moodle.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, student in enumerate(students):
            answers = mistaken_answers(course, assignment, student, number) if number % 3 else {}
            if number % 3 == 2:
                skipped = assignment.questions[number % len(assignment.questions)]
                answers[skipped.id] = skipped.starter("en") + "\n"  # as released
            notebook = json.dumps(solved_notebook(course, assignment, student, answers), indent=1)
            path = f"Student {student}_{number}_assignsubmission_file/{name}.ipynb"
            archive.writestr(path, notebook)
    times["collect"] = measure(root, *MAA, "collect", name, "../moodle.zip")
    return course, times


def with_test_cells(course, name, path):
    """The same notebook with its points moved from each prompt to an ordinary test cell."""
    notebook, assignment = json.loads(path.read_bytes()), course.assignment(name)
    cells = {cell["id"]: cell for cell in notebook["cells"]}
    for question in assignment.questions:
        if not question.manual:
            prompt, check = (cells[cell_id(assignment, r, question)] for r in ("prompt", "check"))
            points = prompt["metadata"]["nbgrader"].pop("points")
            prompt["metadata"]["nbgrader"]["task"] = False
            check["metadata"]["nbgrader"] |= {"grade": True, "points": points}
            details = {"course": course.name, "secret": course.secret, "question": question.id}
            check["source"] = STOCK_TEST.format(**details)
    return notebook


def marks(root, name):
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        return {
            (notebook.student.id, grade.name.rpartition("-")[0]): grade.auto_score
            for notebook in book.notebook_submissions(name, name)
            for grade in notebook.grades
        }


def stock(folder, name, size):
    course, _ = set_up(folder, name, size)
    plain = folder / "plain"
    for path in [course.notebook("source", name), *course.root.glob("submitted/*/*/*.ipynb")]:
        save_json(plain / path.relative_to(course.root), with_test_cells(course, name, path))
    (plain / "nbgrader_config.py").write_text('get_config().ClearSolutions.text_stub = ""')
    measure(plain, *NBGRADER, "generate_assignment", name)
    theirs = measure(plain, *NBGRADER, "autograde", name)
    report("stock nbgrader autograde", *theirs)
    for label, command in (
        ("maa course grade", [*MAA, "grade", name]),
        ("maa course grade --jobs 1", [*MAA, "grade", name, "--force", "--jobs", "1"]),
        ("nbgrader autograde, our course", [*NBGRADER, "autograde", name, "--force"]),
    ):
        ours = measure(course.root, *command)
        report(label, *ours, f"{theirs[0] / ours[0]:.1f} times")
    expected, found = marks(plain, name), marks(course.root, name)
    if expected != found:
        sys.exit(f"The marks differ: {sorted(expected.items() ^ found.items(), key=str)}")
    print(f"All {len(found)} marks are equal; {sum(x == 0 for x in found.values())} of them are 0.")


def commands(folder, name, size):
    course, times = set_up(folder, name, size)
    for label in ("grade", "grade again", "summary", "feedback", "export"):
        times[label] = measure(course.root, *MAA, label.split()[0], name)
    for label, figures in times.items():
        report(label, *figures)


def assignments(folder, name, size):
    course, _ = set_up(folder, name, size)
    report("grade", *measure(course.root, *MAA, "grade", name))


def report(label, seconds, megabytes, remark=""):
    print(f"  {label:32}{seconds:8.1f} s{megabytes:7.0f} MB  {remark}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("case", choices=["stock", "commands", "assignments"])
    parser.add_argument("--students", type=int, nargs="+", default=[24])
    parser.add_argument("--assignment", choices=NAMES, nargs="+")
    arguments = parser.parse_args()
    for name in arguments.assignment or (NAMES if arguments.case == "assignments" else NAMES[:1]):
        for size in arguments.students:
            print(f"{name}, {size} students", flush=True)
            with tempfile.TemporaryDirectory() as folder:
                globals()[arguments.case](Path(folder), name, size)
