"""The class at a glance: by question, by mistake, and what waits for the instructor."""

import shlex
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean

from math_ai_agents.exercises import Assignment
from math_ai_agents.grading.course import Course
from math_ai_agents.grading.gradebook import Gradebook
from math_ai_agents.grading.notebooks import points_cell
from math_ai_agents.grading.standings import Standing, standings
from math_ai_agents.report.text import WIDTH, columns
from math_ai_agents.report.wording import counted

_MOST_NOTED = 15
_STOPS = {"time", "disk", "crash", "stopped-early"}


def summary(course: Course, book: Gradebook, name: str) -> str:
    assignment = course.released(name)
    statuses: Counter[str] = Counter()
    scores: dict[str, list[float | None]] = defaultdict(list)
    mistakes: Counter[tuple[str, str]] = Counter()
    held, stopped, noted = [], [], []
    for standing in standings(course, book, name):
        statuses[standing.status] += 1
        entry, result = standing.entry, standing.result
        if not entry or not result or standing.status == "not graded":
            continue
        if standing.status == "held":
            held.append(_item(standing, _reasons(standing)))
        elif any(note["code"] in _STOPS for note in result.notes):  # these may have cost points
            stopped.append(_item(standing, result.remarks()))
        elif result.notes:
            noted.append(_item(standing, result.remarks()))
        if not result.hold or standing.status != "held":
            for cell, score in entry.scores.items():
                scores[cell].append(score)
        mistakes.update(
            {
                (part["mistake"], question)
                for question, found in result.questions.items()
                for part in found["parts"]
                if part["mistake"]
            }
        )
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    if len(noted) > _MOST_NOTED:
        noted[_MOST_NOTED:] = [f"  ... and {len(noted) - _MOST_NOTED} more, in `maa course export`"]
    sections = {
        "By question": list(_by_question(assignment, scores)),
        "By mistake": list(_by_mistake(mistakes)),
        "Marked, with a note": stopped + noted,
        "Held for review": held + _how_to_review(name) * bool(held),
        "Files with no owner": [f"  {printable(path)}" for path in course.unmatched_files(name)],
    }
    shown = ["\n".join([title, *lines]) for title, lines in sections.items() if lines]
    return "\n\n".join([f"{name}: {counted(statuses.total(), 'student')} ({counts})", *shown])


def printable(text: object) -> str:
    """Students choose their files' names, and a terminal would obey an escape code in one."""
    return "".join(letter if letter.isprintable() else "?" for letter in str(text))


def _by_question(assignment: Assignment, scores: dict[str, list[float | None]]) -> Iterator[str]:
    rows = [["question", "out of", "mean", "full", "partial", "zero", "to mark"]]
    for question in assignment.questions:
        everyone = scores.get(points_cell(assignment, question), [])
        given = [score for score in everyone if score is not None]
        full, zero = sum(score >= question.points for score in given), given.count(0)
        counts = (full, len(given) - full - zero, zero, len(everyone) - len(given))
        # Blank written answers are marked at once, so their mean alone would mislead.
        unfinished = question.manual and len(given) < len(everyone)
        mean = f"{fmean(given):.2f}" if given and not unfinished else "-"
        rows.append([question.id, f"{question.points:g}", mean, *map(str, counts)])
    yield from columns(rows) if scores else ()


def _by_mistake(mistakes: Counter[tuple[str, str]]) -> Iterator[str]:
    rows = [
        [textwrap.shorten(label, 70), question, str(count)]
        for (label, question), count in sorted(mistakes.items(), key=lambda x: (-x[1], x[0]))
    ]
    yield from columns([["likely mistake", "question", "students"], *rows]) if rows else ()


def _reasons(standing: Standing) -> list[str]:
    assert standing.result
    result = standing.result
    reasons = result.remarks()
    reasons += [f"An answer to question {each} has two readings." for each in result.doubts]
    if result.outdated:
        reasons.append("Change those marks, or keep them with --accept own.")
    if result.trials:
        own, typed = result.trials["own"], result.trials["typed"]
        reasons.append(f"Points on their own numbers: {own:g}; on the numbers shown: {typed:g}.")
    return reasons


def _item(standing: Standing, remarks: list[str]) -> str:
    text = printable(f"{standing.student.id}: {' '.join(remarks)}")
    return textwrap.fill(text, WIDTH, initial_indent="  ", subsequent_indent="    ")


def _how_to_review(name: str) -> list[str]:
    name = shlex.quote(name)
    return [
        "Give the points in formgrader, or:",
        f"  maa course collect {name} FILE --student ID        takes another file",
        f"  maa course grade {name} --student ID --accept own  marks it as it is (or: typed)",
    ]
