"""From one submission to its result and its autograded notebook."""

from dataclasses import asdict, dataclass, field
from typing import Any

from math_ai_agents.exercises import Marker, Question, QuestionMark, Sheet, normal_id
from math_ai_agents.grading.notebooks import Cell, points_cell
from math_ai_agents.grading.repair import Placed, Release
from math_ai_agents.grading.result import Result
from math_ai_agents.grading.running import Run, run_notebook
from math_ai_agents.grading.sandbox.outputs import Output, error_output
from math_ai_agents.grading.sandbox.runner import Runner
from math_ai_agents.grading.submission import Held, Submission, numbers_in
from math_ai_agents.grading.words import Note, say
from math_ai_agents.inputs.errors import Fault, InputError

_LONGEST_ANSWER_SHOWN = 10_000
_NO_MODULE = "ModuleNotFoundError"
_NOT_ACCEPTABLE = ("several", "too-slow")  # marking these as they are would give 0 for real work


@dataclass
class Attempt:
    """A submission once its code has run. `own` is a second run, if another id was typed in."""

    submission: Submission
    cells: list[Placed]
    notes: list[Note]
    run: Run = field(default_factory=Run)
    own: Run | None = None
    hold: Note | None = None
    numbers_seen: dict[str, str] = field(default_factory=dict)


class Assessor:
    """`attempt` waits on a student's code, in any thread. `assess` marks, in one thread."""

    def __init__(self, release: Release, marker: Marker, runner: Runner) -> None:
        self._release, self._marker, self._runner = release, marker, runner
        self._assignment, self._language = release.assignment, marker.language
        self._seconds = f"{runner.limits.cell_seconds:g}"

    def attempt(self, submission: Submission) -> Attempt:
        attempt = Attempt(submission, self._release.blank(), [*submission.receipt.notes])
        try:
            cells, notes = submission.cells(self._assignment.name)
            attempt.notes += notes
            attempt.numbers_seen = next((c["numbers"] for c in cells if "numbers" in c), {})
            attempt.cells, notes = self._release.repair(cells)
            attempt.notes += notes
            arguments = (self._runner, self._assignment, attempt.cells, self._marker.inputs)
            attempt.run = run_notebook(*arguments)
            if normal_id(attempt.run.typed_id) != normal_id(submission.student):
                attempt.own = run_notebook(*arguments, submission.student)
        except Held as held:
            attempt.hold = held.note
        return attempt

    def rehearse(self) -> None:
        """Run the model solution, so that a fault of this machine is never a student's 0."""
        solved = self._release.blank()
        solutions = {each.id: each.solution(self._language) for each in self._assignment.questions}
        for placed in solved:
            if placed.role == "answer" and placed.question:
                placed.cell["source"], placed.untouched = solutions[placed.question], False
            elif placed.role == "student":
                placed.cell["source"] = ""  # nbgrader's own release puts a `raise` here
        try:
            run = run_notebook(
                self._runner, self._assignment, solved, self._marker.inputs, "nobody"
            )
            result = Result("", "")
            self._note_stops(run, result)
            faults = result.remarks() + [
                e for shown in run.outputs.values() for e in _errors(shown)
            ]
        except Held as held:
            faults = [say(**held.note)]
        if faults:
            found = f"its model solution fails here ({faults[0]})"
            remedy = "Nothing was graded. Check your own questions, and the limits in course.toml."
            raise InputError(Fault(self._assignment.name, found, remedy))

    def assess(self, attempt: Attempt, fingerprint: str) -> tuple[Result, list[Cell]]:
        receipt = attempt.submission.receipt
        result = Result(fingerprint, receipt.digest, attempt.hold, attempt.notes)
        student, run = self._whose_numbers(attempt, result)
        if result.hold and receipt.accepted and result.hold["code"] not in _NOT_ACCEPTABLE:
            result.notes.insert(0, result.hold)
            result.hold = None
        marks = {}
        if not result.hold:
            marks, story = self._mark(student, run, attempt.cells), self._story(student)
            lost = {name for name, mark in marks.items() if mark.points < mark.max_points}
            if lost and not receipt.accepted and (excuse := _excuse(attempt, run, story, lost)):
                marks, result.hold = {}, excuse
            else:
                result.story = story
        self._note_stops(run, result)
        for question in self._assignment.questions:
            entry = self._entry(question, marks.get(question.id), attempt, run)
            result.questions[question.id] = entry | ({"points": None} if result.hold else {})
        return result, self._autograded(attempt.cells, run, marks, result)

    def _whose_numbers(self, attempt: Attempt, result: Result) -> tuple[str, Run]:
        """The id and the run to mark. Another id in the notebook is a hold until it is accepted."""
        student, typed = attempt.submission.student, attempt.run.typed_id
        if not attempt.own:
            return student, attempt.run
        trials = {"own": (student, attempt.own), "typed": (typed, attempt.run)}
        if accepted := attempt.submission.receipt.accepted:
            result.notes.append({"code": "accepted", "student": trials[accepted][0]})
            return trials[accepted]
        code = "other-id" if normal_id(typed) else "no-id"
        result.hold = {"code": code, "typed": typed, "student": student}
        for numbers, trial in trials.items():
            marks = self._mark(*trial, attempt.cells)
            result.trials[numbers] = round(sum(mark.points for mark in marks.values()), 6)
        return student, attempt.run

    def _story(self, student: str) -> str:
        """The sheet without its first paragraph, which asks whether the id is right."""
        assignment = self._assignment
        sheet = Sheet(assignment.name, student, self._marker.course, self._language, assignment.own)
        return repr(sheet).partition("\n\n")[2]

    def _mark(self, student: str, run: Run, cells: list[Placed]) -> dict[str, QuestionMark]:
        lost = {
            step.question
            for step, _ in run.stops
            if step.cell is not None and cells[step.cell].role == "answer"
        }
        answers = {name: data for name, data in run.answers.items() if name not in lost}
        return self._marker.mark(student, answers)

    def _note_stops(self, run: Run, result: Result) -> None:
        for step, cause in run.stops:
            code = cause if step.question else "stopped-early"
            note: Note = {"code": code, "place": step.question, "seconds": self._seconds}
            if note not in result.notes:
                result.notes.append(note)
            if step.cell is not None:
                error = error_output("Stopped", say(language=self._language, **note))
                run.outputs.setdefault(step.cell, []).append(error)

    def _entry(
        self, question: Question, mark: QuestionMark | None, attempt: Attempt, run: Run
    ) -> dict[str, Any]:
        written = {
            n: placed.cell["source"].strip()
            for n, placed in enumerate(attempt.cells)
            if placed.question == question.id and not placed.untouched
        }
        answer = "\n\n".join(filter(None, written.values()))
        shown = [output for n in written for output in run.outputs.get(n, ())]
        points: float | None = None if answer or _may_have_written_elsewhere(attempt) else 0
        if mark:
            points = None if mark.held else mark.points
        return {
            "cell": points_cell(self._assignment, question),
            "points": points,
            "feedback": mark.feedback if mark else None,
            "parts": [asdict(part) for part in mark.parts] if mark else [],
            "answer": answer[:_LONGEST_ANSWER_SHOWN],
            "errors": _errors(shown),
        }

    def _autograded(
        self, cells: list[Placed], run: Run, marks: dict[str, QuestionMark], result: Result
    ) -> list[Cell]:
        """The notebook for formgrader: the student's outputs, and each check's verdict."""
        finished = []
        for n, placed in enumerate(cells):
            outputs = run.outputs.get(n, [])
            if placed.role == "setup" and result.story:
                outputs = [_display({"text/markdown": result.story, "text/plain": result.story})]
            elif placed.role == "check" and placed.question in marks:
                outputs = [_display({"text/plain": marks[placed.question].feedback})]
            is_code = placed.cell["cell_type"] == "code"
            finished.append(placed.cell | {"outputs": outputs} if is_code else placed.cell)
        return finished


def _excuse(attempt: Attempt, run: Run, story: str, lost: set[str]) -> Note | None:
    """A cause of the `lost` points that need not be a wrong answer."""
    ours = numbers_in(story)
    if any(ours.get(name, value) != value for name, value in attempt.numbers_seen.items()):
        return {"code": "other-numbers"}
    errors = {n: found[0] for n, shown in run.outputs.items() if (found := _errors(shown))}
    failed = [attempt.cells[n] for n in errors]
    stopped = [attempt.cells[step.cell] for step, _ in run.stops if step.cell is not None]
    if any(placed.role == "setup" for placed in failed + stopped):
        return {"code": "no-setup"}
    answers = [data for name in lost for data in run.answers.get(name, {}).values()]
    missing = [error for error in errors.values() if error.startswith(_NO_MODULE)]
    if {"raised": _NO_MODULE} in answers:
        return {"code": "no-module", "error": _NO_MODULE}
    # Colab's own modules are always missing, which matters only if more fails than their import.
    if missing and ({"raised": "NameError"} in answers or any(p.question in lost for p in failed)):
        return {"code": "no-module", "error": missing[-1]}
    return None


def _may_have_written_elsewhere(attempt: Attempt) -> bool:
    """Then an empty cell for a written answer is for a person to judge, and is not simply 0."""
    return any(note["code"] == "missing" for note in attempt.notes) or any(
        placed.role is None and placed.cell["cell_type"] != "code" and placed.cell["source"].strip()
        for placed in attempt.cells
    )


def _errors(outputs: list[Output]) -> list[str]:
    return [output["traceback"][0] for output in outputs if "traceback" in output]


def _display(data: dict[str, str]) -> Output:
    return {"output_type": "display_data", "data": data, "metadata": {}}
