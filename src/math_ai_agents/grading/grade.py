"""Grade a class: a shell for each core runs the notebooks, and one thread marks and records."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from itertools import islice
from pathlib import Path

from math_ai_agents import __version__
from math_ai_agents.chapters.progress import progress
from math_ai_agents.exercises import Marker
from math_ai_agents.grading.assessing import Assessor, Attempt
from math_ai_agents.grading.course import Course, save, save_json
from math_ai_agents.grading.gradebook import Gradebook
from math_ai_agents.grading.notebooks import notebook_of, plain_cell
from math_ai_agents.grading.release import released_cells
from math_ai_agents.grading.repair import Release
from math_ai_agents.grading.result import Result
from math_ai_agents.grading.roster import Student
from math_ai_agents.grading.sandbox.runner import Runner
from math_ai_agents.grading.submission import TIMESTAMP, Submission, read_submission
from math_ai_agents.inputs.errors import Fault, InputError, quote, suggest


@dataclass(frozen=True)
class Graded:
    """How many were graded now, and how many had not changed since an earlier run."""

    now: int
    earlier: int


def grade(
    course: Course,
    book: Gradebook,
    name: str,
    students: Sequence[str] | None = None,
    *,
    force: bool = False,
    unconfined: bool = False,
    jobs: int | None = None,
) -> Graded:
    """Grade what is new or changed, or with `force` everything. Manual marks are never touched."""
    assignment = course.released(name)
    runner = Runner(course.limits, [course.root], assignment=name, unconfined=unconfined)
    release = Release(assignment, released_cells(course, assignment))
    students = _chosen(course, name, students)
    basis, recorded = _basis(course, name), book.submitters(name)

    def stale(student: str) -> bool:
        result = Result.load(course, name, student)
        if force or student not in recorded or not result:
            return True
        if result.hold and result.hold["code"] == "no-module":  # it may be installed by now
            return True
        return result.fingerprint != _fingerprint(basis, read_submission(course, name, student))

    waiting = list(filter(stale, students))
    if waiting:
        book.enrol(map(Student, set(waiting) - book.students().keys()))
        by_hand = {each.student: each.manual_scores for each in book.entries(name) if each.by_hand}
        jobs = jobs or _cores()
        with ThreadPoolExecutor(jobs) as pool, runner:
            marker = Marker(assignment, course.name, course.secret, course.language)
            assessor = Assessor(release, marker, runner)
            assessor.rehearse()
            attempts = _as_done(
                pool,
                lambda student: assessor.attempt(read_submission(course, name, student)),
                waiting,
                2 * jobs,
            )
            for attempt in progress(attempts, " students", len(waiting)):
                marked = by_hand.get(attempt.submission.student, {})
                _record(course, book, name, assessor, attempt, basis, marked)
    book.apply_late_penalties(name)
    return Graded(len(waiting), len(students) - len(waiting))


def accept(course: Course, name: str, students: Sequence[str], numbers: str) -> None:
    """Let these files be marked although they were held, on the "own" or the "typed" numbers."""
    for student in _chosen(course, name, students):
        receipt = read_submission(course, name, student).receipt
        receipt.accepted = numbers
        receipt.save(course, name, student)


def _chosen(course: Course, name: str, students: Sequence[str] | None) -> Sequence[str]:
    submitters = course.submitters(name)
    if not submitters:
        raise InputError(Fault(name, "has no submissions", f"Run: maa course collect {name} FILE"))
    for student in set(students or ()) - set(submitters):
        found = f"{quote(student)} has handed nothing in"
        raise InputError(Fault("--student", found, suggest(student, submitters)))
    return submitters if students is None else list(dict.fromkeys(students))


def _record(
    course: Course,
    book: Gradebook,
    name: str,
    assessor: Assessor,
    attempt: Attempt,
    basis: bytes,
    manual_scores: dict[str, float | None],
) -> None:
    """The result is saved last, so a run that is killed does this student again."""
    submission, student = attempt.submission, attempt.submission.student
    earlier = Result.load(course, name, student)
    result, cells = assessor.assess(attempt, _fingerprint(basis, submission))
    if earlier and not submission.receipt.accepted:
        result.succeed(earlier, manual_scores)
    if remarks := result.remarks(course.language):
        # Fenced, so that a file's name or a typed id stays text.
        text = "\n".join(remarks).replace("`", "'")
        cells.insert(0, plain_cell("markdown", f"```\n{text}\n```", "grading-notes"))
    save_json(course.notebook("autograded", name, student), notebook_of(cells))
    stamp = course.folder("autograded", name, student) / TIMESTAMP
    if submission.timestamp:  # copied to the letter: nbgrader's exchange finds feedback by it
        save(stamp, (course.folder("submitted", name, student) / TIMESTAMP).read_bytes())
    else:
        stamp.unlink(missing_ok=True)
    marks = {each["cell"]: (each["points"], each["feedback"]) for each in result.questions.values()}
    flagged = bool(result.hold or result.doubts or result.outdated)
    book.record(name, student, submission.timestamp, marks, flagged=flagged)
    result.save(course, name, student)


def _basis(course: Course, name: str) -> bytes:
    """All that decides marks and is the same for the whole class, the marker's code included."""
    exercises = Path(str(files("math_ai_agents.exercises")))
    sources = [*exercises.rglob("*.py"), *exercises.rglob("*.toml")]
    paths = [
        course.notebook("release", name),
        *(course.root / "questions").glob("*.[tT][oO][mM][lL]"),
        *sources,
    ]
    digest = sha256(repr((__version__, course.secret, course.limits)).encode())
    for path in sorted(paths):
        digest.update(path.read_bytes())
    return digest.digest()


def _fingerprint(basis: bytes, submission: Submission) -> str:
    own = json.dumps([vars(submission.receipt), str(submission.timestamp)])
    return sha256(basis + own.encode()).hexdigest()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _as_done[T](
    pool: ThreadPoolExecutor, work: Callable[[str], T], students: Iterable[str], most: int
) -> Iterator[T]:
    """Results as they come. Only `most` are in memory, and a slow one holds up no other."""
    rest = iter(students)
    running: set[Future[T]] = set()
    while running := running | {pool.submit(work, s) for s in islice(rest, most - len(running))}:
        done, running = wait(running, return_when=FIRST_COMPLETED)
        yield from (future.result() for future in done)
