"""An assignment as nbgrader's source notebook, and the part that each cell plays in it.

A question's points hang on its prompt, which is what nbgrader calls a task cell, and not on the
check cell. Left to itself nbgrader gives a test cell full marks unless it fails, even if it was
skipped, but never scores a task. So without our marker these notebooks earn nothing.
"""

from typing import Any, Literal

from math_ai_agents.exercises import Assignment, Question
from math_ai_agents.exercises.phrases import number_in
from math_ai_agents.grading.words import say

type Cell = dict[str, Any]
type Role = Literal["title", "student", "setup", "prompt", "answer", "check"]

ID_VARIABLE = "STUDENT_ID"
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def cell_id(assignment: Assignment, role: Role, question: Question | None = None) -> str:
    return "-".join([assignment.name, *([question.id] if question else []), role])


def grade_id(cell: Cell) -> str | None:
    match cell["metadata"]:
        case {"nbgrader": {"grade_id": str(name)}}:
            return name
    return None


def points_cell(assignment: Assignment, question: Question) -> str:
    """The cell under which the gradebook keeps the question's marks."""
    return cell_id(assignment, "answer" if question.manual else "prompt", question)


def source_cells(assignment: Assignment, course: str, language: str) -> list[Cell]:
    title = f"# {assignment.title[language]}\n\n{assignment.introduction[language]}"
    student = _with_solution(f'{ID_VARIABLE} = ""  # {say("your-id", language)}', "")
    cells = [
        _cell("markdown", title, cell_id(assignment, "title")),
        _cell("code", student, cell_id(assignment, "student"), solution=True),
        _cell("code", assignment.setup_code(course, language), cell_id(assignment, "setup")),
    ]
    for question in assignment.questions:
        cells += _question_cells(assignment, question, language)
    return cells


def notebook_of(cells: list[Cell], **metadata: object) -> dict[str, Any]:
    metadata |= {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def plain_cell(kind: str, source: str, identity: str) -> Cell:
    cell: Cell = {"cell_type": kind, "id": identity, "metadata": {}, "source": source}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def _question_cells(assignment: Assignment, question: Question, language: str) -> list[Cell]:
    points = number_in(question.points, language)
    heading = say("heading", language, question=question.id, points=points)
    prompt = f"## {heading}\n\n{question.prompt[language]}"
    answer = _with_solution(question.starter(language), question.solution(language))
    prompt_id, answer_id = (cell_id(assignment, role, question) for role in ("prompt", "answer"))
    if question.manual:
        return [
            _cell("markdown", prompt, prompt_id),
            _cell("markdown", answer, answer_id, solution=True, grade=True, points=question.points),
        ]
    return [
        _cell("markdown", prompt, prompt_id, task=True, points=question.points),
        _cell("code", answer, answer_id, solution=True),
        _cell("code", question.check_code, cell_id(assignment, "check", question)),
    ]


def _with_solution(starter: str, solution: str) -> str:
    return f"{starter}\n### BEGIN SOLUTION\n{solution}\n### END SOLUTION"


def _cell(kind: str, source: str, identity: str, **flags: float) -> Cell:
    plain = {"grade": False, "solution": False, "task": False, "locked": "solution" not in flags}
    cell = plain_cell(kind, source, identity)
    cell["metadata"]["nbgrader"] = plain | flags | {"grade_id": identity, "schema_version": 3}
    return cell
