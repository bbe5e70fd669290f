"""Run a repaired notebook, and bring back its answers as data. Nothing is marked here.

A statement that hangs or crashes the shell is left out, and the notebook starts again in a new
one. Functions meet their hidden inputs only after the last cell has run, so no output shows them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from math_ai_agents.exercises import Assignment
from math_ai_agents.grading.notebooks import ID_VARIABLE
from math_ai_agents.grading.repair import Placed
from math_ai_agents.grading.sandbox.outputs import Output, Outputs
from math_ai_agents.grading.sandbox.runner import Connection, Runner, Stopped
from math_ai_agents.grading.submission import Held

_IDENTITY = ""  # stands in place of a question's id when the student's id is read


@dataclass(frozen=True)
class Step:
    """One request. `cell` is a position in the notebook, if the request is to run one."""

    request: dict[str, Any]
    question: str | None = None
    cell: int | None = None


@dataclass
class Run:
    """`stops` says why each step that had to be stopped was."""

    answers: dict[str, dict[str, Any]] = field(default_factory=dict)
    outputs: dict[int, list[Output]] = field(default_factory=dict)
    stops: list[tuple[Step, str]] = field(default_factory=list)

    @property
    def typed_id(self) -> str:
        typed = self.answers.get(_IDENTITY, {}).get(ID_VARIABLE)
        return str(typed)[:100] if isinstance(typed, str | int) else ""


def run_notebook(
    runner: Runner,
    assignment: Assignment,
    cells: list[Placed],
    inputs: Mapping[str, Mapping[str, Any]],
    student: str | None = None,
) -> Run:
    """`student`, if given, takes the place of the id that was typed in."""
    steps = list(_steps(assignment, cells, inputs, student))
    deadline = monotonic() + runner.limits.notebook_seconds
    stops: dict[int, list[Stopped]] = {}
    code = "\n".join(step.request.get("cell", "") for step in steps)
    while True:
        run = Run(stops=[(steps[n], found[0].cause) for n, found in sorted(stops.items())])
        outputs = Outputs(int(runner.limits.output_kilobytes * 1024))
        with runner.shell(code) as shell:
            for n, step in enumerate(steps):
                if monotonic() > deadline:
                    raise Held("too-slow", seconds=runner.limits.notebook_seconds)
                try:
                    _take(step, stops.get(n, []), shell, run, outputs)
                except Stopped as stop:
                    stops.setdefault(n, []).append(stop)
                    break
            else:
                return run


def _take(step: Step, stops: list[Stopped], shell: Connection, run: Run, outputs: Outputs) -> None:
    if "cell" in step.request:
        if len(stops) < 2:  # the second time, the whole cell goes
            left_out = stops[0].statement if stops else None
            outputs.replay(shell.ask(step.request | {"left_out": left_out}).get("outputs"))
            shown = outputs.take()
            if step.cell is not None:
                run.outputs[step.cell] = shown
    elif not stops and isinstance(found := shell.ask(step.request).get("answers"), dict):
        answers = run.answers.setdefault(step.request["question"], {})
        for name in step.request.get("names") or step.request.get("inputs", ()):
            if answers.get(name) is None:
                answers[name] = found.get(name)


def _steps(
    assignment: Assignment,
    cells: list[Placed],
    inputs: Mapping[str, Mapping[str, Any]],
    student: str | None,
) -> Iterator[Step]:
    """An answer is read where its question's cells end, so a later question may reuse a name."""
    readings = {}
    for question in assignment.questions:
        names = [name for name in question.names if name not in inputs[question.id]]
        readings[question.id] = Step({"question": question.id, "names": names}, question.id)
    last = {placed.question: n for n, placed in enumerate(cells)}
    for n, placed in enumerate(cells):
        if placed.role == "setup":
            if student is not None:
                yield Step({"cell": f"{ID_VARIABLE} = {student!r}"})
            yield Step({"question": _IDENTITY, "names": [ID_VARIABLE]})
        # An untouched answer cell could only blank what the student wrote elsewhere.
        idle = placed.untouched and placed.role in ("answer", "check")
        if placed.cell["cell_type"] == "code" and not idle:
            yield Step({"cell": placed.cell["source"]}, placed.question, n)
        if placed.question and last[placed.question] == n:
            yield readings[placed.question]
    yield from readings.values()  # for what was answered further down
    for question_id, calls in inputs.items():
        if calls:
            yield Step({"question": question_id, "inputs": calls}, question_id)
