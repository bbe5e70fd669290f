"""What an assignment's notebook shows to one student."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from math_ai_agents.exercises.answers import answer_data
from math_ai_agents.exercises.catalogue import find_assignment
from math_ai_agents.exercises.marking import Marker
from math_ai_agents.exercises.phrases import check_language, number_in, phrase
from math_ai_agents.exercises.questions import Question
from math_ai_agents.exercises.self_check import Checked, Line
from math_ai_agents.exercises.variants import normal_id, variant
from math_ai_agents.inputs.errors import Fault, InputError, quote, suggest
from math_ai_agents.report.markdown import escape


class Sheet:
    """One student's copy of an assignment. Without an id it is the original, for practice.

    Attributes:
        student: The id, as `normal_id` writes it.
        numbers: The student's numbers, such as `numbers.p_good`.
    """

    def __init__(
        self,
        assignment: str,
        student: object = "",
        course: str = "",
        language: str = "en",
        own: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        self.assignment = find_assignment(assignment, own)
        self.student = normal_id(student)
        self.course = course
        self.language = check_language(language)
        self._numbers = variant(self.assignment, course, student).numbers
        self.numbers = SimpleNamespace(**deepcopy(dict(self._numbers)))

    def check(self, question_id: str, namespace: Mapping[str, Any]) -> Checked:
        """Judge a practice answer. Of an answer for marks, say only whether it can be read."""
        question = self._question(question_id)
        data = answer_data(question.names, namespace, self._marker.inputs[question.id])
        # The answers to an instructor's own questions never reach the student's machine.
        practice = not self.student and all(question.id != own["id"] for own in self.assignment.own)
        verdicts = self._marker.verdicts(self.student, question, data, form_only=not practice)
        pairs = zip(question.names, verdicts, strict=True)
        return Checked([Line(name, verdict, self.language) for name, verdict in pairs])

    @cached_property
    def _marker(self) -> Marker:
        return Marker(self.assignment, self.course, "practice", self.language)

    def _question(self, question_id: str) -> Question:
        questions = {question.id: question for question in self.assignment.questions}
        if question_id not in questions:
            remedy = suggest(question_id, list(questions))
            raise InputError(Fault("question", f"found {quote(question_id)}", remedy))
        return questions[question_id]

    def _repr_markdown_(self) -> str:
        code = "personal" if self.student else "practice"
        written = {name: number_in(value, self.language) for name, value in self._numbers.items()}
        stories = [recipe.story[self.language] for recipe in self.assignment.recipes]
        for name, text in written.items():
            stories = [story.replace(f"{{{name}}}", text) for story in stories]
        listed = ", ".join(f"`my.{name} = {value!r}`" for name, value in self._numbers.items())
        in_code = f"{phrase('in-code', self.language)} {listed}" if listed else ""
        heading = phrase(code, self.language, student=escape(self.student))
        return "\n\n".join(filter(None, [heading, *stories, in_code]))

    __repr__ = _repr_markdown_
