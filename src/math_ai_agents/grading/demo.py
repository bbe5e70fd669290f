"""A made-up class that has handed in its work, with the mishaps of a real one."""

import json
import zipfile
from pathlib import Path
from typing import Any

from math_ai_agents.exercises import Assignment, variant
from math_ai_agents.grading.course import Course
from math_ai_agents.grading.gradebook import Gradebook
from math_ai_agents.grading.notebooks import ID_VARIABLE, cell_id
from math_ai_agents.grading.release import release
from math_ai_agents.grading.roster import Student

ASSIGNMENT = "used-car"
HAND_INS = "demo-moodle.zip"
_CLASS = (
    "Careful Cat, Diligent Duck, Mistaken Mole, Muddled Moose, Hurried Hare, Comma Crab, "
    "Doubling Deer, Renaming Raven, Quitting Quail, Copying Cuckoo, Truncated Trout, Absent Ant"
)


def solved_notebook(
    course: Course, assignment: Assignment, student: str, answers: dict[str, str] | None = None
) -> dict[str, Any]:
    """The release with the model solutions filled in, or with `answers`, by question."""
    notebook: dict[str, Any] = json.loads(course.notebook("release", assignment.name).read_bytes())
    sources = {cell_id(assignment, "student"): f"{ID_VARIABLE} = {student!r}"}
    for question in assignment.questions:
        answer = (answers or {}).get(question.id, question.solution(course.language))
        sources[cell_id(assignment, "answer", question)] = answer
    for cell in notebook["cells"]:
        cell["source"] = sources.get(cell["id"], cell["source"])
    return notebook


def mistaken_answers(
    course: Course, assignment: Assignment, student: str, choice: int
) -> dict[str, str]:
    """Model solutions, but for one question whose numbers come from a known mistake."""
    keys = variant(assignment, course.name, student).keys
    slips = [
        (question, f"{name} = {value:.4g}")
        for question in assignment.questions
        for name in question.names
        for value in (keys[name].mistakes.values() if name in keys else ())
        if isinstance(value, float) and not keys[name].judge(value).credit
    ]
    return {
        question.id: f"{question.solution(course.language)}\n{slip}"
        for question, slip in slips[choice % max(len(slips), 1) :][:1]
    }


def add_demo_class(course: Course, book: Gradebook) -> Path:
    """Enrol the class, release one assignment, and return its hand-ins as a Moodle zip."""
    students = []
    for first, last in map(str.split, _CLASS.split(", ")):
        students.append(Student(last.lower(), first, last, f"{last.lower()}@example.org"))
    book.enrol(students)
    release(course, book, ASSIGNMENT)
    with zipfile.ZipFile(course.root / HAND_INS, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, student in enumerate(students[:-1], 101):
            file = ASSIGNMENT + (" (1)" if student.id == "raven" else "")
            folder = f"{student.name}_{number}_assignsubmission_file"
            archive.writestr(f"{folder}/{file}.ipynb", _hand_in(course, student.id))
    return course.root / HAND_INS


def _hand_in(course: Course, student: str) -> str:
    assignment = course.assignment(ASSIGNMENT)
    first, *_, last = questions = assignment.questions
    typed, answers = student, {}
    match student:
        case "mole" | "moose":
            answers = mistaken_answers(course, assignment, student, len(student) - 3)
        case "hare":
            answers = {each.id: each.starter(course.language) for each in questions[2:]}
        case "crab":
            profit = variant(assignment, course.name, student).keys[first.names[0]].expected
            line = f'{first.names[0]} = "{profit:,.0f}"'
            answers = {first.id: f"{first.solution(course.language)}\n{line}"}
        case "quail":
            answers = {first.id: f"{first.solution(course.language)}\nexit()"}
        case "cuckoo":
            typed = "cat"
    if student not in ("cat", "duck"):  # so that most marks are final without formgrader
        answers[last.id] = last.starter(course.language)
    notebook = solved_notebook(course, assignment, typed, answers)
    if student == "deer":
        notebook["cells"].insert(5, notebook["cells"][4] | {"id": "copy"})
    text = json.dumps(notebook, ensure_ascii=False, indent=1)
    return text[: len(text) // 2] if student == "trout" else text
