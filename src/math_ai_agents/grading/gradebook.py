"""nbgrader's gradebook, written by one thread with one transaction for each student.

nbgrader's own methods commit after every cell, which costs more than running the notebook.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import Any
from unittest.mock import patch

from nbgrader import api
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import Row, bindparam, insert, select, update
from sqlalchemy.schema import CreateIndex, Index
lazy from alembic.script import ScriptDirectory
lazy from nbgrader.preprocessors import AssignLatePenalties  # slow: nbconvert

from math_ai_agents.grading.course import Course
from math_ai_agents.grading.roster import Student

_STUDENT, _SUBMISSION, _NOTEBOOK, _GRADE, _COMMENT, _CELL = (
    each.__table__
    for each in (
        api.Student,
        api.SubmittedAssignment,
        api.SubmittedNotebook,
        api.Grade,
        api.Comment,
        api.BaseCell,
    )
)
# Without these, each student's total is a scan of the whole class's marks, in formgrader too.
_INDEXES = [
    Index(f"maa_{column.table.name}_{column.name}", column)
    for column in (_GRADE.c.notebook_id, _COMMENT.c.notebook_id, _NOTEBOOK.c.assignment_id)
]


@dataclass(frozen=True)
class Entry:
    """One student's marks for one assignment, manual marks included."""

    student: str
    scores: dict[str, float | None]
    """By cell. None where a person has yet to decide."""
    by_hand: set[str]
    comments: dict[str, str]
    """Those written by hand."""
    timestamp: datetime | None
    seconds_late: float
    penalty: float
    notebook_key: str

    @property
    def raw_score(self) -> float:
        return sum(score or 0 for score in self.scores.values())

    @property
    def manual_scores(self) -> dict[str, float | None]:
        return {cell: self.scores[cell] for cell in self.by_hand}

    @property
    def score(self) -> float:
        return max(self.raw_score - self.penalty, 0)


class Gradebook:
    def __init__(self, book: api.Gradebook, course: Course) -> None:
        self.nbgrader, self._db, self._course = book, book.db, course
        self._layouts: dict[str, tuple[str, str, dict[str, str], dict[str, str]]] = {}

    def students(self) -> dict[str, Student]:
        rows = self._db.execute(select(_STUDENT).order_by(_STUDENT.c.id)).mappings()
        return {row["id"]: Student(**{key: row[key] or "" for key in row}) for row in rows}

    def enrol(self, students: Iterable[Student]) -> None:
        """Add or update. A field that the new list lacks keeps what it had."""
        for student in students:
            fields = {key: value for key, value in asdict(student).items() if value}
            change = update(_STUDENT).where(_STUDENT.c.id == student.id)
            if not self._db.execute(change, fields).rowcount:
                self._db.execute(insert(_STUDENT), fields)
        self._db.commit()

    def due(self, assignment: str) -> datetime | None:
        due: datetime | None = self.nbgrader.find_assignment(assignment).duedate
        return due

    def submitters(self, assignment: str) -> set[str]:
        mine = _SUBMISSION.c.assignment_id == self._layout(assignment)[0]
        return set(self._db.scalars(select(_SUBMISSION.c.student_id).where(mine)))

    def record(
        self,
        assignment: str,
        student: str,
        timestamp: datetime | None,
        marks: Mapping[str, tuple[float | None, str | None]],
        *,
        flagged: bool,
    ) -> None:
        """Write each cell's automatic score and comment, and nothing that a person wrote."""
        _, _, grade_cells, comment_cells = self._layout(assignment)
        submission, notebook = self._submission(assignment, student)
        run = self._db.execute
        run(update(_SUBMISSION).where(_SUBMISSION.c.id == submission), {"timestamp": timestamp})
        if flagged:
            run(update(_NOTEBOOK).where(_NOTEBOOK.c.id == notebook), {"flagged": True})
        for table, cells, field, position in (
            (_GRADE, grade_cells, "auto_score", 0),
            (_COMMENT, comment_cells, "auto_comment", 1),
        ):
            where = (table.c.notebook_id == notebook) & (table.c.cell_id == bindparam("cell"))
            rows = [{"cell": cells[name], field: mark[position]} for name, mark in marks.items()]
            run(update(table).where(where), rows)
        undecided = _GRADE.c.auto_score.is_(None) & _GRADE.c.manual_score.is_(None)
        theirs = _GRADE.c.notebook_id == notebook
        run(update(_GRADE).where(theirs).values(needs_manual_grade=undecided))
        self._db.commit()

    def entries(self, assignment: str) -> Iterator[Entry]:
        """In order of id, one student in memory at a time."""
        due = self.due(assignment)
        query = (
            select(
                _SUBMISSION.c["student_id", "timestamp", "extension"],
                _NOTEBOOK.c["id", "late_submission_penalty"],
                _GRADE.c["auto_score", "manual_score", "extra_credit"],
                _CELL.c.name,
            )
            .select_from(_SUBMISSION.join(_NOTEBOOK).join(_GRADE).join(_CELL))
            .where(_SUBMISSION.c.assignment_id == self._layout(assignment)[0])
            .order_by(_SUBMISSION.c.student_id)
        )
        comments = (
            select(_CELL.c.name, _COMMENT.c.manual_comment)
            .join_from(_COMMENT, _CELL)
            .where(_COMMENT.c.notebook_id == bindparam("key"), _COMMENT.c.manual_comment != "")
        )
        rows = self._db.execute(query, execution_options={"yield_per": 1000})
        for key, group in groupby(rows, lambda row: row.id):
            written = dict(self._db.execute(comments, {"key": key}).all())
            yield _entry(list(group), written, due)

    def apply_late_penalties(self, assignment: str) -> None:
        """Ask nbgrader's plugin afresh, since marks, due dates and extensions change."""
        changes = []
        for entry in self.entries(assignment):
            penalty = 0.0
            if entry.seconds_late:
                asked = (entry.student, entry.raw_score, entry.seconds_late)
                penalty = self._late_plugin.late_submission_penalty(*asked) or 0
            if (penalty := min(max(penalty, 0), entry.raw_score)) != entry.penalty:
                changes.append({"key": entry.notebook_key, "late_submission_penalty": penalty})
        if changes:
            self._db.execute(update(_NOTEBOOK).where(_NOTEBOOK.c.id == bindparam("key")), changes)
        self._db.commit()

    @cached_property
    def _late_plugin(self) -> Any:
        step = AssignLatePenalties(config=self._course.config)
        step.init_plugin()
        return step.plugin_inst

    def _layout(self, name: str) -> tuple[str, str, dict[str, str], dict[str, str]]:
        """The keys of an assignment, its notebook, its graded cells and its commented cells."""
        if name not in self._layouts:
            notebook = self.nbgrader.find_notebook(name, name)
            self._layouts[name] = (
                notebook.assignment_id,
                notebook.id,
                {cell.name: cell.id for cell in notebook.grade_cells + notebook.task_cells},
                {cell.name: cell.id for cell in notebook.solution_cells + notebook.task_cells},
            )
        return self._layouts[name]

    def _submission(self, assignment: str, student: str) -> tuple[str, str]:
        """The keys of a submission and its notebook, with the rows of `add_submission` if new."""
        assignment_key, notebook_key, grade_cells, comment_cells = self._layout(assignment)
        owner = {"assignment_id": assignment_key, "student_id": student}
        keys = select(_SUBMISSION.c.id).filter_by(**owner).add_columns(_NOTEBOOK.c.id)
        if found := self._db.execute(keys.join_from(_SUBMISSION, _NOTEBOOK)).first():
            return found[0], found[1]
        submission, notebook = api.new_uuid(), api.new_uuid()
        self._db.execute(insert(_SUBMISSION), owner | {"id": submission})
        link = {"id": notebook, "assignment_id": submission, "notebook_id": notebook_key}
        self._db.execute(insert(_NOTEBOOK), link)
        for table, cells in ((_GRADE, grade_cells), (_COMMENT, comment_cells)):
            rows = [{"notebook_id": notebook, "cell_id": key} for key in cells.values()]
            self._db.execute(insert(table), rows)
        return submission, notebook


@contextmanager
def open_gradebook(course: Course) -> Iterator[Gradebook]:
    with patch.object(api, "get_alembic_version", _schema_version):
        book = api.Gradebook(course.folders.db_url, course.folders.course_id)
    with book:
        for index in _INDEXES:
            book.db.execute(CreateIndex(index, if_not_exists=True))
        book.db.commit()
        yield Gradebook(book, course)


def _schema_version() -> str | None:
    """nbgrader would run `alembic`, which takes seconds and is found only in an active venv."""
    return ScriptDirectory(ALEMBIC_DIR).get_current_head()


def _entry(rows: list[Row[Any]], comments: dict[str, str], due: datetime | None) -> Entry:
    first = rows[0]
    late = 0.0
    if due and first.timestamp:
        deadline = due + first.extension if first.extension else due
        late = max((first.timestamp - deadline).total_seconds(), 0)
    scores = {}
    for row in rows:
        score = row.auto_score if row.manual_score is None else row.manual_score
        scores[row.name] = None if score is None else score + (row.extra_credit or 0)
    return Entry(
        student=first.student_id,
        scores=scores,
        by_hand={row.name for row in rows if row.manual_score is not None},
        comments=comments,
        timestamp=first.timestamp,
        seconds_late=late,
        penalty=first.late_submission_penalty or 0,
        notebook_key=first.id,
    )
