"""Marks as CSV. A mark that is not settled is left empty, which an LMS does not import as 0."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from math_ai_agents.grading.course import Course, save
from math_ai_agents.grading.gradebook import Gradebook
from math_ai_agents.grading.roster import Student
from math_ai_agents.grading.standings import Standing, Status, standings

# The columns of `nbgrader export`, and two more.
_TABLE = """
    assignment duedate timestamp student_id last_name first_name email raw_score
    late_submission_penalty score max_score status notes
"""
_MOODLE = ["Username", "Email address", "First name", "Last name"]
_CANVAS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]


def export(
    course: Course,
    book: Gradebook,
    names: Sequence[str],
    layout: str = "table",
    *,
    provisional: bool = False,
) -> tuple[str, Counter[Status]]:
    """The CSV in the layout table, moodle or canvas, and the empty scores counted by status."""
    unsettled: Counter[Status] = Counter()

    def marks(name: str) -> Iterator[tuple[Standing, float | None]]:
        for standing in standings(course, book, name):
            score = standing.score(provisional=provisional)
            unsettled.update([standing.status] * (score is None))
            yield standing, score

    file = io.StringIO()
    writer = csv.writer(file)

    def write(*row: object) -> None:
        writer.writerow(map(_cell, row))

    most = {name: book.nbgrader.find_assignment(name).max_score for name in names}
    if layout == "table":
        write(*_TABLE.split())
        for name in names:
            due = book.due(name)
            for standing, score in marks(name):
                write(name, due, *_details(standing, score, most[name]))
        return file.getvalue(), unsettled
    columns = [{each.student: score for each, score in marks(name)} for name in names]
    write(*(_CANVAS if layout == "canvas" else _MOODLE), *names)
    if layout == "canvas":
        write("Points Possible", "", "", "", "", *most.values())
    for student in sorted(set().union(*columns), key=lambda student: student.id):
        write(*_identity(student, layout), *(column.get(student) for column in columns))
    return file.getvalue(), unsettled


def save_csv(path: Path, text: str) -> None:
    save(path, text.encode("utf-8-sig", errors="replace"))  # the mark by which Excel knows UTF-8


def _details(standing: Standing, score: float | None, most: float) -> list[object]:
    student, entry = standing.student, standing.entry
    counted = standing.status in ("final", "to mark")
    return [
        entry and entry.timestamp,
        *(student.id, student.last_name, student.first_name, student.email),
        *((entry.raw_score, entry.penalty) if entry and counted else (score, score)),
        *(score, most, standing.status),
        " ".join(standing.result.remarks()) if standing.result else None,
    ]


def _identity(student: Student, layout: str) -> list[str]:
    if layout == "moodle":
        return [student.id, student.email, student.first_name, student.last_name]
    name = ", ".join(filter(None, [student.last_name, student.first_name]))
    return [name, student.lms_user_id, "", student.id, ""]


def _cell(value: object) -> str:
    """An apostrophe keeps a spreadsheet from running text such as =1+1."""
    if isinstance(value, float | int):
        return f"{round(value, 4):.12g}"
    text = "" if value is None else str(value)
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
