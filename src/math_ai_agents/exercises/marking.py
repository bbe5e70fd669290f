"""From answer data to points and feedback. No student's code runs here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from math_ai_agents.exercises.data import decode
from math_ai_agents.exercises.dice import Dice
from math_ai_agents.exercises.keys.function import Trial
from math_ai_agents.exercises.keys.key import Verdict
from math_ai_agents.exercises.phrases import check_language, feedback
from math_ai_agents.exercises.questions import Assignment, Part, Question
from math_ai_agents.exercises.variants import variant


@dataclass(frozen=True)
class PartMark:
    """`mistake` labels the likely mistake. A part that is `held` has no points until reviewed."""

    name: str
    points: float
    max_points: float
    feedback: str
    mistake: str | None
    held: bool


@dataclass(frozen=True)
class QuestionMark:
    id: str
    parts: Sequence[PartMark]

    @property
    def points(self) -> float:
        return round(sum(part.points for part in self.parts), 6)

    @property
    def max_points(self) -> float:
        return round(sum(part.max_points for part in self.parts), 6)

    @property
    def held(self) -> bool:
        return any(part.held for part in self.parts)

    @property
    def mistakes(self) -> list[str]:
        return list(dict.fromkeys(part.mistake for part in self.parts if part.mistake))

    @property
    def feedback(self) -> str:
        """Plain text, a line for each part. It quotes neither answers nor hidden inputs."""
        return "\n".join(
            f"{part.name} ({part.points:g}/{part.max_points:g}): {part.feedback}"
            for part in self.parts
        )


class Marker:
    """Marks one assignment for a whole course.

    Attributes:
        inputs: For each question's id, the hidden inputs to hand to `answer_data`, as plain JSON.
            They follow from `secret` and are the same for all students.
    """

    def __init__(
        self, assignment: Assignment, course: str, secret: str, language: str = "en"
    ) -> None:
        self.assignment = assignment
        self.course = course
        self.language = check_language(language)
        self._trials = {
            name: Trial(task, Dice("inputs", secret, assignment.name, name))
            for name, task in assignment.tasks.items()
        }
        self.inputs: dict[str, dict[str, Any]] = {
            question.id: {
                name: self._trials[name].inputs for name in question.names if name in self._trials
            }
            for question in assignment.questions
        }

    def mark(self, student: object, answers: object) -> dict[str, QuestionMark]:
        """`answers` maps each question's id to its `answer_data`. What is missing earns nothing."""
        return {
            question.id: self.mark_question(student, question, _entry(answers, question.id))
            for question in self.assignment.questions
            if not question.manual
        }

    def mark_question(self, student: object, question: Question, data: object) -> QuestionMark:
        pairs = zip(question.parts, self.verdicts(student, question, data), strict=True)
        return QuestionMark(question.id, [self._mark(part, verdict) for part, verdict in pairs])

    def verdicts(
        self, student: object, question: Question, data: object, form_only: bool = False
    ) -> list[Verdict]:
        """With `form_only`, a readable answer is just "received", whether right or wrong."""
        keys = variant(self.assignment, self.course, student).keys
        verdicts = [
            self._trials[name].judge(_entry(data, name), form_only)
            if name in self._trials
            else keys[name].judge(decode(_entry(data, name)))
            for name in question.names
        ]
        return [verdict.of_form() for verdict in verdicts] if form_only else verdicts

    def _mark(self, part: Part, verdict: Verdict) -> PartMark:
        points = round(part.points * verdict.credit, 6)
        words = feedback(verdict, self.language, marked=True)
        return PartMark(part.name, points, part.points, words, verdict.mistake, verdict.held)


def _entry(data: object, name: str) -> object:
    return data.get(name) if isinstance(data, dict) else None
