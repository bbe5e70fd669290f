"""What each `maa course` command does and says."""

import shlex
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime, time
from typing import Any

from math_ai_agents.exercises import normal_id
from math_ai_agents.grading import demo
from math_ai_agents.grading.collect import collect
from math_ai_agents.grading.course import Course
from math_ai_agents.grading.creating import create_course
from math_ai_agents.grading.export import export, save_csv
from math_ai_agents.grading.grade import accept, grade
from math_ai_agents.grading.gradebook import Gradebook, open_gradebook
from math_ai_agents.grading.release import release
from math_ai_agents.grading.roster import read_roster
from math_ai_agents.grading.summary import printable, summary
from math_ai_agents.inputs.errors import Fault, InputError, quote
from math_ai_agents.report.wording import counted, listing
lazy from math_ai_agents.grading.feedback import write_feedback  # its libraries are slow to import


def run_init(arguments: Namespace) -> None:
    students = read_roster(arguments.roster, arguments.encoding) if arguments.roster else []
    course = create_course(arguments.course, arguments.name, arguments.language)
    steps = ["release"]
    with open_gradebook(course) as book:
        book.enrol(students)
        if arguments.demo:
            demo.add_demo_class(course, book)
            steps = [f"{step} {demo.ASSIGNMENT}" for step in ("collect", "grade", "feedback")]
            steps = [f"{steps[0]} {demo.HAND_INS}", *steps[1:], "export"]
        size = counted(len(book.students()), "student")
    print(f"Started the course {quote(course.name)} with {size}. Next:")
    print(f"  cd {shlex.quote(str(arguments.course))}")
    print(*(f"  maa course {step}" for step in steps), sep="\n")


def run_roster(arguments: Namespace) -> None:
    students = read_roster(arguments.roster, arguments.encoding)
    with _opened(arguments) as (_, book):
        known = {normal_id(each): each for each in book.students()}
        book.enrol(replace(each, id=known.get(normal_id(each.id), each.id)) for each in students)
        new = len(book.students()) - len(known)
    print(f"Read {counted(len(students), 'student')}, {new} of them new.")


def run_release(arguments: Namespace) -> None:
    due = _time(arguments.due, "--due") if arguments.due else None
    with _opened(arguments) as (course, book):
        if not arguments.assignments:
            for name in course.names:
                each = course.assignment(name)
                state = ", released" * course.notebook("release", name).exists()
                print(f"{name:20}{each.title[course.language]} ({each.points:g} points{state})")
        for name in arguments.assignments:
            print(f"Hand out {release(course, book, name, due, force=arguments.force)}")
            if due:
                print(f"It is due at {due} UTC.")


def run_collect(arguments: Namespace) -> None:
    when = arguments.at if arguments.at in (None, "file") else _time(arguments.at, "--at")
    name = arguments.assignment
    with _opened(arguments) as (course, book):
        found = collect(course, book, name, arguments.source, student=arguments.student, when=when)
    print(
        f"{len(found.new)} new, {len(found.replaced)} replaced, {len(found.unchanged)} unchanged."
    )
    if found.replaced:
        print(f"The earlier files of {listing(found.replaced)} are kept in replaced/.")
    if found.superseded:
        print(
            f"Left out, because a later file has replaced it: {listing(found.superseded)}. "
            "To go back to one, collect it with --student ID."
        )
    if found.undated:
        size = counted(len(found.undated), "submission")
        print(f"{size} had no time of handing in, so nobody was made late. See --at.")
    if found.unmatched:
        print(f"{counted(len(found.unmatched), 'file')} matched no one student on the roster:")
        print(*(f"  {printable(path)}" for path in found.unmatched), sep="\n")
        print(
            "Update the roster and collect again, collect a file with --student ID, or delete it."
        )


def run_grade(arguments: Namespace) -> None:
    name, students = arguments.assignment, arguments.student
    if arguments.accept and not students:
        raise InputError(Fault("--accept", "is a decision about one student", "Add --student ID."))
    options = {key: getattr(arguments, key) for key in ("force", "unconfined", "jobs")}
    with _opened(arguments) as (course, book):
        if arguments.accept:
            accept(course, course.released(name).name, students, arguments.accept)
        graded = grade(course, book, name, students, **options)
        print(f"Graded {graded.now}; {graded.earlier} unchanged since the last run.\n")
        print(summary(course, book, name))


def run_summary(arguments: Namespace) -> None:
    with _opened(arguments) as (course, book):
        print(summary(course, book, arguments.assignment))


def run_feedback(arguments: Namespace) -> None:
    name = arguments.assignment
    with _opened(arguments) as (course, book):
        pages = write_feedback(course, book, name)
    if not pages:
        raise InputError(Fault(name, "has no marks", f"Run: maa course grade {name}"))
    place = course.folder("feedback", name, "ID") / f"{name}.html"
    print(f"Wrote {counted(pages.total(), 'page')} ({_tally(pages)}) as {place}")


def run_export(arguments: Namespace) -> None:
    with _opened(arguments) as (course, book):
        names = [course.released(name).name for name in arguments.assignments]
        names = names or [name for name in course.names if course.submitters(name)]
        if not names:
            raise InputError(Fault("export", "nothing was collected", "Run: maa course collect"))
        table, empty = export(
            course, book, names, arguments.format, provisional=arguments.provisional
        )
    if arguments.to:
        save_csv(arguments.to, table)
    else:
        print(table.replace("\r\n", "\n"), end="")
    if empty:
        advice = " Mark written answers in formgrader, or add --provisional." * ("to mark" in empty)
        print(
            f"Left {counted(empty.total(), 'score')} empty: {_tally(empty)}.{advice}",
            file=sys.stderr,
        )


@contextmanager
def _opened(arguments: Namespace) -> Iterator[tuple[Course, Gradebook]]:
    course = Course(arguments.course)
    with open_gradebook(course) as book:
        yield course, book


def _tally(counts: Counter[Any]) -> str:
    return ", ".join(f"{count} {status}" for status, count in counts.most_common())


def _time(text: str, option: str) -> datetime:
    """In UTC, as nbgrader keeps it. A date alone means the end of that day."""
    try:
        if len(text) <= len("2027-03-01"):
            moment = datetime.combine(date.fromisoformat(text), time(23, 59, 59))
        else:
            moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC).replace(tzinfo=None)
    except ValueError, OverflowError:
        remedy = 'Write it like "2027-03-01 23:59" or "2027-03-01 23:59+01:00".'
        raise InputError(Fault(option, f"found {quote(text)}", remedy)) from None
