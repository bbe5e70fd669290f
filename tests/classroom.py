"""A course in a temporary folder, driven through `maa course` as an instructor would."""

import csv
import io
import json
from contextlib import contextmanager, redirect_stderr, redirect_stdout

import pytest

from math_ai_agents.cli import main
from math_ai_agents.grading.sandbox.confinement import obstacle
from math_ai_agents.inputs.validation import import_jsonschema

import_jsonschema()  # before nbgrader does, the slow way

from math_ai_agents.grading.course import Course, save  # noqa: E402
from math_ai_agents.grading.demo import solved_notebook  # noqa: E402
from math_ai_agents.grading.gradebook import open_gradebook  # noqa: E402

NAME = "used-car"
needs_confinement = pytest.mark.skipif(bool(obstacle()), reason=str(obstacle()))


def maa(*words, status=0):
    """What the command printed, on both streams if it failed."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        assert main(["course", *map(str, words)]) == status, err.getvalue()
    return out.getvalue() + (err.getvalue() if status else "")


class Classroom:
    def __init__(self, folder, roster=None, *options, limits="", release=(NAME,)):
        self.root, self.inbox = folder / "course", folder / "inbox"
        if roster:
            save(folder / "roster.csv", roster)
            options = (*options, "--roster", folder / "roster.csv")
        maa("init", self.root, *options)
        settings = self.root / "course.toml"
        settings.write_text(settings.read_text().partition("[limits]")[0] + f"[limits]\n{limits}")
        self.course = Course(self.root)
        if release:
            self("release", *release)

    def __call__(self, *words, status=0):
        return maa(*words, "--course", self.root, status=status)

    def solution(self, question):
        questions = self.course.assignment(NAME).questions
        return next(each for each in questions if each.id == question).solution("en")

    def points(self, name=NAME):
        """Full marks on each question that is marked automatically."""
        return {q.id: q.points for q in self.course.assignment(name).questions if not q.manual}

    def notebook(self, student, name=NAME, **answers):
        return solved_notebook(self.course, self.course.assignment(name), student, answers)

    def hand_in(self, path, notebook):
        save(self.inbox / path, json.dumps(notebook) if isinstance(notebook, dict) else notebook)

    def rows(self, *options):
        table = csv.DictReader(io.StringIO(self("export", *options)))
        return {row["student_id"]: row for row in table}

    @contextmanager
    def gradebook(self):
        """nbgrader's own view of it."""
        with open_gradebook(self.course) as book:
            yield book.nbgrader

    def marks(self, student, name=NAME):
        with self.gradebook() as book:
            grades = book.find_submission_notebook(name, name, student).grades
            found = {grade.name: grade.auto_score for grade in grades}
        return {question: found[f"{name}-{question}-prompt"] for question in self.points(name)}

    def page(self, student):
        return (self.course.folder("feedback", NAME, student) / f"{NAME}.html").read_text("utf-8")


def cell(notebook, suffix):
    return next(each for each in notebook["cells"] if each["id"] == f"{NAME}-{suffix}")


def code(source):
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": [], "id": "mine"}
