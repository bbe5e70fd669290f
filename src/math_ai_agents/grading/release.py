"""Write an assignment's source notebook, and have nbgrader make the students' copy."""

import json
import logging
from contextlib import suppress
from copy import deepcopy
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from nbgrader.api import MissingEntry
from nbgrader.coursedir import CourseDirectory
lazy from nbgrader.converters import GenerateAssignment, NbGraderException  # slow: nbconvert

from math_ai_agents.exercises import Assignment
from math_ai_agents.grading.course import Course, save
from math_ai_agents.grading.gradebook import Gradebook
from math_ai_agents.grading.notebooks import Cell, grade_id, notebook_of, points_cell, source_cells
from math_ai_agents.grading.submission import Held, read_cells
from math_ai_agents.inputs.errors import Fault, InputError

_STAMP = "math_ai_agents"


def release(
    course: Course, book: Gradebook, name: str, due: datetime | None = None, *, force: bool = False
) -> Path:
    """Returns the notebook to hand out. A source edited by hand is kept, unless `force`."""
    assignment = course.assignment(name)
    source = course.notebook("source", name)
    if force or not source.exists() or not _edited(source):
        cells = source_cells(assignment, course.name, course.language)
        _refuse_new_questions(book, name, cells)
        stamp = {"cells": _digest(cells)}
        save(
            source, json.dumps(notebook_of(cells, **{_STAMP: stamp}), ensure_ascii=False, indent=1)
        )
    _generate(course, name)
    if due:
        book.nbgrader.update_or_create_assignment(name, duedate=due)
    released_cells(course, assignment)
    return course.notebook("release", name)


def released_cells(course: Course, assignment: Assignment) -> list[Cell]:
    """The cells that nbgrader tracks, if they still are the assignment's questions."""
    name = assignment.name
    cells = _tracked(course.notebook("release", name))
    points = {cell["id"]: cell["metadata"]["nbgrader"].get("points") for cell in cells}
    setup = assignment.setup_code(course.name, course.language)
    if not any(cell["source"] == setup for cell in cells) or any(
        points.get(points_cell(assignment, question)) != question.points
        for question in assignment.questions
    ):
        found = "its questions, or the course's name or language, differ from the released notebook"
        remedy = f"Undo the change, or release it again with: maa course release {name} --force"
        raise InputError(Fault(name, found, remedy))
    return cells


def _tracked(path: Path) -> list[Cell]:
    cells = _cells(path)
    return [cell | {"id": name} for cell in cells if (name := grade_id(cell))]


def _cells(path: Path) -> list[Cell]:
    try:
        return read_cells(path.read_bytes())
    except Held:
        remedy = "Delete it, and release the assignment again."
        raise InputError(Fault(str(path), "is not a notebook", remedy)) from None


def _digest(cells: list[Cell]) -> str:
    return sha256(json.dumps([cell["source"] for cell in cells]).encode()).hexdigest()


def _edited(source: Path) -> bool:
    digest = _digest(_cells(source))
    return bool(json.loads(source.read_bytes())["metadata"].get(_STAMP) != {"cells": digest})


def _refuse_new_questions(book: Gradebook, name: str, cells: list[Cell]) -> None:
    """nbgrader would refuse too, but only after deleting the released notebook."""
    with suppress(MissingEntry):
        notebook = book.nbgrader.find_notebook(name, name)
        known = {cell.name for cell in notebook.source_cells}
        if notebook.num_submissions and known != {cell["id"] for cell in cells}:
            remedy = "Questions cannot be added or removed now. Put new ones in another assignment."
            raise InputError(Fault(name, "has marks in the gradebook", remedy))


def _generate(course: Course, name: str) -> None:
    config = deepcopy(course.config)
    config.ClearSolutions.code_stub = {"python": ""}  # the starter stands above the solution
    config.ClearSolutions.text_stub = ""
    folders = CourseDirectory(config=config, root=str(course.root), assignment_id=name)
    log = logging.getLogger(__name__)
    log.setLevel(logging.ERROR)
    released = course.notebook("release", name)
    earlier = released.read_bytes() if released.exists() else None
    try:
        GenerateAssignment(folders, config=config, force=True, log=log).start()
    except NbGraderException:
        if earlier:
            save(released, earlier)
        found = "was refused by nbgrader, for the reason above"
        remedy = "Mend it, or add --force to write it anew."
        raise InputError(Fault(str(course.notebook("source", name)), found, remedy)) from None
