"""Where each student stands in an assignment. Feedback, export and the summary all read this."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from math_ai_agents.grading.course import Course
from math_ai_agents.grading.gradebook import Entry, Gradebook
from math_ai_agents.grading.result import Result
from math_ai_agents.grading.roster import Student
from math_ai_agents.grading.submission import read_submission

type Status = Literal["final", "to mark", "held", "not graded", "not submitted", "no file matched"]


@dataclass(frozen=True)
class Standing:
    student: Student
    status: Status
    entry: Entry | None = None
    result: Result | None = None

    def score(self, *, provisional: bool = False) -> float | None:
        """None unless it is settled. `provisional` counts unmarked written answers as 0."""
        if self.entry and (self.status == "final" or (provisional and self.status == "to mark")):
            return self.entry.score
        return 0 if self.status == "not submitted" else None


def standings(course: Course, book: Gradebook, name: str) -> Iterator[Standing]:
    """Those in the gradebook in order of id, and then the others."""
    book.apply_late_penalties(name)
    students, submitters = book.students(), set(course.submitters(name))
    for entry in book.entries(name):
        result = Result.load(course, name, entry.student)
        status = _status(entry, result)
        if entry.student in submitters:
            submitters.remove(entry.student)
            submission = read_submission(course, name, entry.student)
            graded = result and result.digest == submission.receipt.digest
            status = status if graded and submission.timestamp == entry.timestamp else "not graded"
        yield Standing(students.pop(entry.student), status, entry, result)
    # While a file has no owner, nobody is known to have handed in nothing.
    absent: Status = "no file matched" if course.unmatched_files(name) else "not submitted"
    for student in sorted(students.keys() | submitters):
        status = "not graded" if student in submitters else absent
        yield Standing(students.get(student, Student(student)), status)


def _status(entry: Entry, result: Result | None) -> Status:
    """A hold ends when a person has given every mark that it left open."""
    if result and result.unreviewed(entry.manual_scores):
        return "held"
    undecided = {cell for cell, score in entry.scores.items() if score is None}
    if not undecided:
        return "final"
    if result is None or result.hold:
        return "held"
    doubtful = {result.questions[question]["cell"] for question in result.doubts}
    return "held" if doubtful & undecided else "to mark"
